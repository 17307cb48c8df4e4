/* The operations of vector/simd.h in AVX2 with FMA. */
#ifndef SL_NEURAL_KERNELS_VECTOR_SIMD_AVX2_H
#define SL_NEURAL_KERNELS_VECTOR_SIMD_AVX2_H

#include <immintrin.h>

typedef float vec __attribute__((vector_size(32)));
enum {
    LANES = 8,
    ACCUMULATORS = 12
};

INLINE vec v_all(float value) {
    return _mm256_set1_ps(value);
}

INLINE vec v_fma(vec a, vec b, vec c) {
    return _mm256_fmadd_ps(a, b, c);
}

/* NaN in `b` comes through. */
INLINE vec v_max(vec a, vec b) {
    return _mm256_max_ps(a, b);
}

INLINE float v_sum(vec x) {
    __m128 four = _mm256_castps256_ps128(x) + _mm256_extractf128_ps(x, 1);
    __m128 two = four + _mm_movehl_ps(four, four);
    return two[0] + two[1];
}

INLINE float v_largest(vec x) {
    __m128 four = _mm_max_ps(_mm256_castps256_ps128(x), _mm256_extractf128_ps(x, 1));
    __m128 two = _mm_max_ps(four, _mm_movehl_ps(four, four));
    return _mm_max_ss(two, _mm_movehdup_ps(two))[0];
}

INLINE void v_sum_four(const vec *x, float scale, float *sums) {
    vec all = _mm256_hadd_ps(_mm256_hadd_ps(x[0], x[1]), _mm256_hadd_ps(x[2], x[3]));
    _mm_storeu_ps(sums, (_mm256_castps256_ps128(all) + _mm256_extractf128_ps(all, 1)) * scale);
}

INLINE vec v_load_f16(const void *from) {
    return _mm256_cvtph_ps(_mm_loadu_si128(from));
}

INLINE __m256i first_lanes(int count) {
    return _mm256_cmpgt_epi32(_mm256_set1_epi32(count), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
}

INLINE vec v_load_first(const float *from, int count, float fill) {
    __m256i mask = first_lanes(count);
    return _mm256_blendv_ps(v_all(fill), _mm256_maskload_ps(from, mask), _mm256_castsi256_ps(mask));
}

/* AMD's masked store is slower than this loop. */
INLINE void v_store_first(float *to, int count, vec value) {
    UNROLLED
    for (int i = 0; i < LANES - 1; i++)
        if (i < count)
            to[i] = value[i];
}

/* Of whole numbers within ±127. */
INLINE void v_store_bytes(int8_t *to, vec value) {
    __m256i words = _mm256_cvtps_epi32(value);
    __m128i halves = _mm_packs_epi32(_mm256_castsi256_si128(words), _mm256_extracti128_si256(words, 1));
    _mm_storel_epi64((void *)to, _mm_packs_epi16(halves, halves));
}

#endif
