/* A float is scaled in double precision to a nine-digit integer. Nine digits always name a float with room to
 * spare, so the scaling need not be exact; fewer are taken when they lie well inside its rounding interval.
 */
#include "server/api/reply/number.h"

#include "base/elements.h"

#include <math.h>
#include <stdbool.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "eight digits are stored as one word");

enum {
    LOWEST_POWER = -39
};

static const double powers[] = {
    1e-39, 1e-38, 1e-37, 1e-36, 1e-35, 1e-34, 1e-33, 1e-32, 1e-31, 1e-30, 1e-29, 1e-28, 1e-27, 1e-26,
    1e-25, 1e-24, 1e-23, 1e-22, 1e-21, 1e-20, 1e-19, 1e-18, 1e-17, 1e-16, 1e-15, 1e-14, 1e-13, 1e-12,
    1e-11, 1e-10, 1e-9,  1e-8,  1e-7,  1e-6,  1e-5,  1e-4,  1e-3,  1e-2,  1e-1,  1e0,   1e1,   1e2,
    1e3,   1e4,   1e5,   1e6,   1e7,   1e8,   1e9,   1e10,  1e11,  1e12,  1e13,  1e14,  1e15,  1e16,
    1e17,  1e18,  1e19,  1e20,  1e21,  1e22,  1e23,  1e24,  1e25,  1e26,  1e27,  1e28,  1e29,  1e30,
    1e31,  1e32,  1e33,  1e34,  1e35,  1e36,  1e37,  1e38,  1e39,  1e40,  1e41,  1e42,  1e43,  1e44,
    1e45,  1e46,  1e47,  1e48,  1e49,  1e50,  1e51,  1e52,  1e53};

static inline double ten_to(int exponent) {
    return powers[exponent - LOWEST_POWER];
}

/* d.dddddddd times ten to the `exponent`. `digits` is from 10^8 to 10^9, both included. */
typedef struct {
    uint32_t digits;
    int exponent;
} decimal;

/* For magnitudes under 2^51; a tie goes to the even neighbour. */
static inline double nearest(double value) {
    return (value + 0x1p52) - 0x1p52;
}

/* floor(log10(value)) or one less, from the binary exponent. */
static inline int exponent_at_least(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return (((int)(bits >> 52) - 1023) * 78913) >> 18;
}

static inline uint32_t fewer_digits(uint32_t digits, double scaled, double slack, double unit) {
    double rounded = nearest(scaled * (1 / unit)) * unit;
    uint32_t close = -(uint32_t)(fabs(rounded - scaled) < slack); /* a branch here would be a coin toss */
    return ((uint32_t)rounded & close) | (digits & ~close);
}

static inline decimal exact_decimal(float value) {
    int exponent = exponent_at_least(value);
    exponent += value * ten_to(8 - exponent) >= 1e9;
    double scale = ten_to(8 - exponent), scaled = value * scale;
    /* The gap below is never wider than the gap above. */
    double slack = ((double)value - sl_float_from_bits(sl_float_bits(value) - 1)) * scale * 0.49999;
    uint32_t digits = (uint32_t)nearest(scaled);
    digits = fewer_digits(digits, scaled, slack, 10);
    digits = fewer_digits(digits, scaled, slack, 100);
    digits = fewer_digits(digits, scaled, slack, 1000);
    return (decimal){digits, exponent};
}

/* `whole` is an integer from 1 to 10^9 - 1. */
static inline decimal rounded_decimal(double whole, int decimals) {
    int exponent = exponent_at_least(whole);
    exponent += whole >= ten_to(exponent + 1);
    return (decimal){(uint32_t)(whole * ten_to(8 - exponent)), exponent - decimals};
}

/* One digit in each byte, the first in the lowest. */
static inline uint64_t spread_digits(uint32_t eight) {
    uint64_t fours = eight / 10000 | (uint64_t)(eight % 10000) << 32;
    uint64_t high = (fours * 10486 >> 20) & 0x0000007f0000007f;
    uint64_t twos = high | (fours - high * 100) << 16;
    uint64_t tens = (twos * 103 >> 10) & 0x000f000f000f000f;
    return tens | (twos - tens * 10) << 8;
}

static inline char *print_exponent(char *out, int exponent) {
    unsigned size = (unsigned)(exponent < 0 ? -exponent : exponent);
    out[0] = 'e';
    out[1] = '-';
    out += 1 + (exponent < 0);
    *out = (char)('0' + size / 10);
    out += size >= 10;
    *out = (char)('0' + size % 10);
    return out + 1;
}

static inline char *print_decimal(char *out, decimal number) {
    if (number.digits == 1000000000)
        number = (decimal){100000000, number.exponent + 1};
    const uint64_t zeros = 0x3030303030303030;
    char first = (char)('0' + number.digits / 100000000);
    uint64_t spread = spread_digits(number.digits % 100000000), rest = spread | zeros;
    int count = spread ? 8 - __builtin_clzll(spread) / 8 : 0, exponent = number.exponent;
    if (exponent < 0 && exponent >= -6) {
        const uint64_t point_and_zeros = 0x3030303030302e30;
        memcpy(out, &point_and_zeros, 8);
        out += 1 - exponent;
        *out = first;
        memcpy(out + 1, &rest, 8);
        return out + 1 + count;
    }
    *out = first;
    if (exponent >= 0 && exponent < 8) {
        uint64_t fraction = rest >> 8 * exponent;
        memcpy(out + 1, &rest, 8);
        out[1 + exponent] = '.';
        memcpy(out + 2 + exponent, &fraction, 8);
        return out + 2 + (count > exponent ? count : exponent + 1);
    }
    out[1] = '.';
    memcpy(out + 2, &rest, 8);
    return print_exponent(out + (count ? 2 + count : 1), exponent);
}

static inline char *print_word(char *out, const char *word, size_t length) {
    memcpy(out, word, length);
    return out + length;
}

char *sl_print_number(char *out, float value, int decimals) {
    if (!isfinite(value))
        return print_word(out, "null", 4);
    float size = fabsf(value);
    double whole = decimals == SL_EXACT ? INFINITY : nearest(size * ten_to(decimals));
    if (whole == 0)
        return print_word(out, "0.0", 3);
    *out = '-';
    out += sl_float_bits(value) >> 31;
    if (size == 0)
        return print_word(out, "0.0", 3);
    return print_decimal(out, whole < 1e9 ? rounded_decimal(whole, decimals) : exact_decimal(size));
}
