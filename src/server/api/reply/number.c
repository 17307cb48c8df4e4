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

#define INLINE static inline __attribute__((always_inline))

enum {
    LANES = 4
};

typedef double lanes __attribute__((vector_size(8 * LANES)));
typedef int64_t lane_bits __attribute__((vector_size(sizeof(lanes))));
typedef uint64_t lane_words __attribute__((vector_size(sizeof(lanes))));
typedef uint16_t lane_shorts __attribute__((vector_size(sizeof(lanes))));
typedef float lane_floats __attribute__((vector_size(4 * LANES)));
typedef int32_t lane_ints __attribute__((vector_size(sizeof(lane_floats))));

/* Numbers go through each stage together: one alone is a long chain, on which the processor would wait.
 * Each is d.dddddddd times ten to the `exponent`. */
typedef struct {
    lanes digits[BLOCK / LANES]; /* 0, or from 10^8 to 10^9, both included */
    lanes slack[BLOCK / LANES];  /* by which the digits may be moved */
    lane_bits exponent[BLOCK / LANES], negative[BLOCK / LANES];
    /* The digits once rounded; a byte for each of the rest, from the lowest. */
    lane_bits first[BLOCK / LANES], rest[BLOCK / LANES];
} block;

/* For magnitudes under 2^51; a tie goes to the even neighbour. */
#define NEAREST(value) ((value) + 0x1.8p52 - 0x1.8p52)
#define AS_INTEGERS(whole) ((lane_bits)((whole) + 0x1.8p52) - (lane_bits)((lanes){0} + 0x1.8p52))
#define SELECT(mask, yes, no) ((lanes)(((lane_bits)(yes) & (mask)) | ((lane_bits)(no) & ~(mask))))

/* Sizes, in units of the last decimal when that leaves fewer than ten digits. */
INLINE void read_sizes(block *numbers, int at, const float *values, int decimals) {
    lane_ints bits;
    memcpy(&bits, values, sizeof bits);
    lane_ints size_bits = bits & INT32_MAX;
    size_bits &= size_bits < 0x7f800000;
    lanes size = __builtin_convertvector((lane_floats)size_bits, lanes);
    /* The gap below is never wider than the gap above. */
    lanes below = __builtin_convertvector((lane_floats)(size_bits + (size_bits > 0)), lanes);
    numbers->digits[at] = size;
    numbers->slack[at] = (size - below) * 0.49999;
    numbers->exponent[at] = (lane_bits){0};
    numbers->negative[at] = __builtin_convertvector(bits >> 31, lane_bits);
    if (decimals == SL_EXACT)
        return;
    lanes whole = NEAREST(size * powers[decimals - LOWEST_POWER]);
    lane_bits rounded = whole < 1e9;
    numbers->digits[at] = SELECT(rounded, whole, size);
    numbers->slack[at] = (lanes)((lane_bits)numbers->slack[at] & ~rounded);
    numbers->exponent[at] = -decimals & rounded;
    numbers->negative[at] &= whole != 0;
}

INLINE void scale(block *numbers, int at) {
    lanes size = numbers->digits[at], factors, tenths;
    lane_bits given = size > 0;
    /* floor(log10(size)) or one less, from the binary exponent. */
    lanes binary = (lanes)((lane_words)size >> 52 | (lane_words)((lanes){0} + 0x1p52)) - (0x1p52 + 1023);
    lane_bits exponent = AS_INTEGERS(binary * 0.30103 - 0.4999) & given;
    _Pragma("GCC unroll 4") for (int lane = 0; lane < LANES; lane++) {
        factors[lane] = powers[8 - LOWEST_POWER - exponent[lane]];
        tenths[lane] = powers[7 - LOWEST_POWER - exponent[lane]];
    }
    lane_bits longer = size * factors >= 1e9;
    factors = SELECT(longer, tenths, factors);
    numbers->digits[at] *= factors;
    numbers->slack[at] *= factors;
    numbers->exponent[at] = (numbers->exponent[at] + exponent - longer) & given;
}

INLINE void shorten(block *numbers, int at) {
    lanes scaled = numbers->digits[at], digits = NEAREST(scaled);
    _Pragma("GCC unroll 3") for (int unit = 10; unit <= 1000; unit *= 10) {
        lanes rounded = NEAREST(scaled * (1.0 / unit)) * (double)unit;
        digits =
            SELECT((lanes)((lane_bits)(rounded - scaled) & INT64_MAX) < numbers->slack[at], rounded, digits);
    }
    numbers->digits[at] = digits;
}

/* Leaves the remainders of whole numbers. */
INLINE void divide(lanes *numbers, double divisor, lane_bits *quotients) {
    lanes whole = (*numbers - (divisor - 1) / 2) * (1 / divisor);
    *numbers -= NEAREST(whole) * divisor;
    *quotients = AS_INTEGERS(whole);
}

INLINE void spread(block *numbers, int at) {
    lanes digits = numbers->digits[at];
    lane_bits high;
    divide(&digits, 1e8, &numbers->first[at]);
    divide(&digits, 1e4, &high);
    lane_shorts fours = (lane_shorts)(high | AS_INTEGERS(digits) << 32), hundreds = fours / 100;
    lane_shorts twos = hundreds | (lane_shorts)((lane_bits)(fours - hundreds * 100) << 16), tens = twos / 10;
    numbers->rest[at] = (lane_bits)(tens | (twos - tens * 10) << 8);
}

INLINE char *print_exponent(char *out, int exponent) {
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
INLINE char *print_plain(char *out, char first, uint64_t rest, int count, int exponent) {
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

INLINE int64_t lane_at(const lane_bits *vectors, int at) {
    int64_t value;
    memcpy(&value, (const char *)vectors + at * sizeof value, sizeof value);
    return value;
}

INLINE char *print_decimal(char *out, const block *numbers, int at) {
    const uint64_t zeros = 0x3030303030303030;
    uint64_t digits = (uint64_t)lane_at(numbers->rest, at), rest = digits | zeros;
    char first = (char)('0' + lane_at(numbers->first, at));
    int count = ((63 ^ __builtin_clzll(2 * digits + 1)) + 7) >> 3,
        exponent = (int)lane_at(numbers->exponent, at);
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

INLINE char *print_block(char *out, const float *values, int count, int decimals) {
    block numbers;
    int whole = count / LANES, vectors = SL_DIVIDE_UP(count, LANES);
    float last[LANES] = {0};
    for (int at = whole * LANES; at < count; at++)
        last[at % LANES] = values[at];
    for (int at = 0; at < vectors; at++)
        read_sizes(&numbers, at, at < whole ? values + at * LANES : last, decimals);
    for (int at = 0; at < vectors; at++)
        scale(&numbers, at);
    for (int at = 0; at < vectors; at++)
        shorten(&numbers, at);
    for (int at = 0; at < vectors; at++)
        spread(&numbers, at);
    for (int at = 0; at < count; at++) {
        *out = '-';
        out = isfinite(values[at]) ? print_decimal(out - lane_at(numbers.negative, at), &numbers, at)
                                   : stpcpy(out, "null");
        *out++ = ',';
    }
    return out;
}

INLINE char *print_blocks(char *out, const float *values, size_t count, int decimals) {
    for (size_t first = 0; first < count; first += BLOCK)
        out = print_block(out, values + first, (int)SL_MIN(count - first, (size_t)BLOCK), decimals);
    return out;
}

#if defined(__x86_64__)
__attribute__((target("avx2,bmi2"))) static char *print_with_avx2(char *out, const float *values,
                                                                  size_t count, int decimals) {
    return print_blocks(out, values, count, decimals);
}
#endif

char *sl_print_numbers(char *out, const float *values, size_t count, int decimals) {
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2"))
        return print_with_avx2(out, values, count, decimals);
#endif
    return print_blocks(out, values, count, decimals);
}

char *sl_print_number(char *out, float value, int decimals) {
    return sl_print_numbers(out, &value, 1, decimals) - 1;
}
