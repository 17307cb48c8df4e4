/* One vector type and its few operations, for the instruction set that the including file is compiled
 * for. The kernels in this folder are written once over it. */
#ifndef SL_NEURAL_KERNELS_VECTOR_SIMD_H
#define SL_NEURAL_KERNELS_VECTOR_SIMD_H

#include "neural/kernels/tables.h"

#define INLINE static inline __attribute__((always_inline))
/* A loop of constant length over registers. */
#define UNROLLED _Pragma("GCC unroll 16")

/* For v_keep. Nibble i is the place of the ith bit that is set, among the lowest eight. */
#define PLACE_OF(bits, bit)                                                                                  \
    (((bits) >> (bit)&1) * (bit##U) << 4 * __builtin_popcount((bits) & ((1 << (bit)) - 1)))
#define PLACES_OF(b)                                                                                         \
    (PLACE_OF(b, 1) | PLACE_OF(b, 2) | PLACE_OF(b, 3) | PLACE_OF(b, 4) | PLACE_OF(b, 5) | PLACE_OF(b, 6) |   \
     PLACE_OF(b, 7))
#define PLACES_4(b) PLACES_OF(b), PLACES_OF((b) + 1), PLACES_OF((b) + 2), PLACES_OF((b) + 3)
#define PLACES_16(b) PLACES_4(b), PLACES_4((b) + 4), PLACES_4((b) + 8), PLACES_4((b) + 12)
#define PLACES_64(b) PLACES_16(b), PLACES_16((b) + 16), PLACES_16((b) + 32), PLACES_16((b) + 48)

#if defined(__AVX512F__)
#include "neural/kernels/vector/simd_avx512.h"
#elif defined(__AVX2__)
#include "neural/kernels/vector/simd_avx2.h"
#else
#include "neural/kernels/vector/simd_neon.h"
#endif

typedef int32_t ivec __attribute__((vector_size(sizeof(vec))));
typedef uint32_t uvec __attribute__((vector_size(sizeof(vec))));
typedef float loose_vec __attribute__((vector_size(sizeof(vec)), aligned(1), may_alias));

INLINE vec v_load(const void *from) {
    return *(const loose_vec *)from;
}

INLINE void v_store(void *to, vec value) {
    *(loose_vec *)to = value;
}

/* Of the `left` values at `from`, as many as fit; the other lanes hold `fill`. */
INLINE vec v_load_some(const float *from, int left, float fill) {
    return left >= LANES ? v_load(from) : v_load_first(from, left, fill);
}

INLINE void v_store_some(float *to, int left, vec value) {
    if (left >= LANES)
        v_store(to, value);
    else
        v_store_first(to, left, value);
}

INLINE vec v_select(ivec mask, vec yes, vec no) {
    return (vec)((mask & (ivec)yes) | (~mask & (ivec)no));
}

INLINE vec v_abs(vec x) {
    return (vec)((ivec)x & INT32_MAX);
}

/* For x <= 0, within two units in the last place; exactly 0 below -87. NaN stays NaN. */
INLINE vec v_exp(vec x) {
    /* Adding 1.5 * 2^23 rounds to an integer, and leaves the exponent of 2^n in the lowest bits. */
    const float rounder = 0x1.8p23F + 127;
    vec shifted = v_fma(x, v_all(1.44269504F), v_all(rounder)), n = shifted - rounder;
    vec r = v_fma(n, v_all(2.12194440e-4F), v_fma(n, v_all(-0.693359375F), x));
    vec series = v_fma(r, v_all(1.0F / 5040), v_all(1.0F / 720));
    series = v_fma(r, series, v_all(1.0F / 120));
    series = v_fma(r, series, v_all(1.0F / 24));
    series = v_fma(r, series, v_all(1.0F / 6));
    series = v_fma(r, series, v_all(0.5F));
    series = v_fma(r, v_fma(r, series, v_all(1)), v_all(1));
    return v_select(x < -87, v_all(0), series * (vec)((uvec)shifted << 23));
}

#endif
