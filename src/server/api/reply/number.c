/* A float is scaled in double precision to a nine-digit integer. Nine digits always name a float with room to
 * spare, so the scaling need not be exact; fewer are taken when they lie well inside its rounding interval.
 */
#include "server/api/reply/number.h"

#include "base/elements.h"
#include "base/numbers.h"

#include <math.h>
#include <stdbool.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "eight digits are stored as one word");

enum {
    LOWEST_POWER = -39,
    BLOCK = 64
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

typedef double pair __attribute__((vector_size(16)));
typedef int64_t pair_bits __attribute__((vector_size(16)));
typedef uint16_t eight_shorts __attribute__((vector_size(16)));

/* Numbers go through each stage together: one alone is a long chain, on which the processor would wait.
 * Each is d.dddddddd times ten to the `exponent`. */
typedef struct {
    double digits[BLOCK]; /* 0, or from 10^8 to 10^9, both included */
    double slack[BLOCK];  /* by which the digits may be moved */
    uint64_t first[BLOCK],
        rest[BLOCK]; /* the digits once rounded; a byte for each of the rest, from the lowest */
    int exponent[BLOCK];
    bool negative[BLOCK];
} block;

/* For magnitudes under 2^51; a tie goes to the even neighbour. */
#define NEAREST(value) ((value) + 0x1p52 - 0x1p52)

/* floor(log10(value)) or one less, from the binary exponent. */
static inline int exponent_at_least(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return (((int)(bits >> 52) - 1023) * 78913) >> 18;
}

static inline void scale_exactly(block *numbers, int at, float size) {
    int exponent = exponent_at_least(size);
    exponent += size * ten_to(8 - exponent) >= 1e9;
    double scale = ten_to(8 - exponent);
    numbers->digits[at] = size * scale;
    /* The gap below is never wider than the gap above. */
    numbers->slack[at] = ((double)size - sl_float_from_bits(sl_float_bits(size) - 1)) * scale * 0.49999;
    numbers->exponent[at] = exponent;
}

/* `whole` is an integer below 10^9. */
static inline void scale_rounded(block *numbers, int at, double whole, int decimals) {
    int exponent = exponent_at_least(whole + 0.5);
    exponent += whole >= ten_to(exponent + 1);
    numbers->digits[at] = whole * ten_to(8 - exponent);
    numbers->slack[at] = 0;
    numbers->exponent[at] = (exponent - decimals) * (whole > 0);
}

static inline void scale(block *numbers, int at, float value, int decimals) {
    float size = isfinite(value) ? fabsf(value) : 0;
    double whole = decimals == SL_EXACT ? INFINITY : NEAREST(size * ten_to(decimals));
    numbers->negative[at] = (whole != 0) & sl_float_bits(value) >> 31;
    if (size == 0)
        scale_rounded(numbers, at, 0, 0);
    else if (whole < 1e9)
        scale_rounded(numbers, at, whole, decimals);
    else
        scale_exactly(numbers, at, size);
}

static inline pair fewer_digits(pair digits, pair scaled, pair slack, double unit) {
    pair rounded = NEAREST(scaled * (1 / unit)) * unit;
    pair_bits close = (pair)((pair_bits)(rounded - scaled) & INT64_MAX) < slack;
    return (pair)(((pair_bits)rounded & close) | ((pair_bits)digits & ~close));
}

/* Gives the quotients of whole numbers, and leaves the remainders. */
static inline pair divide(pair *numbers, double divisor) {
    pair quotients = (*numbers - (divisor - 1) / 2) * (1 / divisor) + 0x1.8p52 - 0x1.8p52;
    *numbers -= quotients * divisor;
    return quotients;
}

static inline pair_bits as_integers(pair whole) {
    return (pair_bits)(whole + 0x1p52) & UINT32_MAX;
}

static inline void round_pair(block *numbers, int at) {
    pair scaled, slack;
    memcpy(&scaled, numbers->digits + at, sizeof scaled);
    memcpy(&slack, numbers->slack + at, sizeof slack);
    pair digits = fewer_digits(NEAREST(scaled), scaled, slack, 10);
    digits = fewer_digits(digits, scaled, slack, 100);
    digits = fewer_digits(digits, scaled, slack, 1000);
    memcpy(numbers->digits + at, &digits, sizeof digits);
}

static inline void spread_pair(block *numbers, int at) {
    pair digits;
    memcpy(&digits, numbers->digits + at, sizeof digits);
    pair_bits first = as_integers(divide(&digits, 1e8)), high = as_integers(divide(&digits, 1e4));
    eight_shorts fours = (eight_shorts)(high | as_integers(digits) << 32), hundreds = fours / 100;
    eight_shorts twos = hundreds | (eight_shorts)((pair_bits)(fours - hundreds * 100) << 16),
                 tens = twos / 10;
    eight_shorts rest = tens | (twos - tens * 10) << 8;
    memcpy(numbers->first + at, &first, sizeof first);
    memcpy(numbers->rest + at, &rest, sizeof rest);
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

/* With no exponent. Whether the number is below 1 is a coin toss, so it decides no branch. */
static inline char *print_plain(char *out, char first, uint64_t rest, int count, int exponent) {
    const uint64_t point_and_zeros = 0x3030303030302e30;
    int small = -(exponent < 0), lead = small & (1 - exponent), whole = ~small & exponent;
    int point = (small & 20) + 1 + whole; /* a small number has its point; this one falls past its end */
    uint64_t fraction = rest >> 8 * whole;
    memcpy(out, &point_and_zeros, 8);
    out[lead] = first;
    memcpy(out + lead + 1, &rest, 8);
    out[point] = '.';
    memcpy(out + point + 1, &fraction, 8);
    return out + lead + 2 + small + SL_MAX(count, exponent + 1);
}

static inline char *print_decimal(char *out, const block *numbers, int at) {
    const uint64_t zeros = 0x3030303030303030;
    uint64_t spread = numbers->rest[at], rest = spread | zeros;
    char first = (char)('0' + numbers->first[at]);
    int count = ((63 ^ __builtin_clzll(2 * spread + 1)) + 7) >> 3, exponent = numbers->exponent[at];
    if (first > '9') {
        first = '1';
        exponent++;
    }
    if (exponent >= -6 && exponent < 8)
        return print_plain(out, first, rest, count, exponent);
    out[0] = first;
    out[1] = '.';
    memcpy(out + 2, &rest, 8);
    return print_exponent(out + (count ? 2 + count : 1), exponent);
}

static char *print_block(char *out, const float *values, int count, int decimals) {
    block numbers;
    for (int at = 0; at < count; at++)
        scale(&numbers, at, values[at], decimals);
    if (count % 2)
        scale_rounded(&numbers, count, 0, 0);
    for (int at = 0; at < count; at += 2)
        round_pair(&numbers, at);
    for (int at = 0; at < count; at += 2)
        spread_pair(&numbers, at);
    for (int at = 0; at < count; at++) {
        *out = '-';
        out = isfinite(values[at]) ? print_decimal(out + numbers.negative[at], &numbers, at)
                                   : stpcpy(out, "null");
        *out++ = ',';
    }
    return out;
}

char *sl_print_numbers(char *out, const float *values, size_t count, int decimals) {
    for (size_t first = 0; first < count; first += BLOCK)
        out = print_block(out, values + first, (int)SL_MIN(count - first, (size_t)BLOCK), decimals);
    return out;
}

char *sl_print_number(char *out, float value, int decimals) {
    return sl_print_numbers(out, &value, 1, decimals) - 1;
}
