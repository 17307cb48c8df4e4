/* The operations of vector/simd.h in AVX-512. */
#ifndef SL_NEURAL_KERNELS_VECTOR_SIMD_AVX512_H
#define SL_NEURAL_KERNELS_VECTOR_SIMD_AVX512_H

#include <immintrin.h>

typedef float vec __attribute__((vector_size(64)));
typedef uint8_t bvec __attribute__((vector_size(64)));
enum {
    LANES = 16,
    ACCUMULATORS = 24
};

INLINE vec v_all(float value) {
    return _mm512_set1_ps(value);
}

INLINE vec v_fma(vec a, vec b, vec c) {
    return _mm512_fmadd_ps(a, b, c);
}

/* NaN in `b` comes through. */
INLINE vec v_max(vec a, vec b) {
    return _mm512_max_ps(a, b);
}

INLINE float v_sum(vec x) {
    return _mm512_reduce_add_ps(x);
}

INLINE float v_largest(vec x) {
    return _mm512_reduce_max_ps(x);
}

/* Folding the four together takes fewer shuffles than folding each alone. */
INLINE void v_sum_four(const vec *x, float scale, float *sums) {
    vec ab = _mm512_unpacklo_ps(x[0], x[1]) + _mm512_unpackhi_ps(x[0], x[1]);
    vec cd = _mm512_unpacklo_ps(x[2], x[3]) + _mm512_unpackhi_ps(x[2], x[3]);
    vec all = _mm512_shuffle_ps(ab, cd, 0x44) + _mm512_shuffle_ps(ab, cd, 0xee);
    __m256 half = _mm512_castps512_ps256(all) + _mm512_extractf32x8_ps(all, 1);
    _mm_storeu_ps(sums, (_mm256_castps256_ps128(half) + _mm256_extractf128_ps(half, 1)) * scale);
}

INLINE vec v_load_f16(const void *from) {
    return _mm512_cvtph_ps(_mm256_loadu_si256(from));
}

INLINE vec v_load_first(const float *from, int count, float fill) {
    return _mm512_mask_loadu_ps(v_all(fill), (__mmask16)((1U << count) - 1), from);
}

INLINE void v_store_first(float *to, int count, vec value) {
    _mm512_mask_storeu_ps(to, (__mmask16)((1U << count) - 1), value);
}

/* Rounds numbers within ±127. */
INLINE void v_store_bytes(int8_t *to, vec value) {
    _mm_storeu_si128((void *)to, _mm512_cvtepi32_epi8(_mm512_cvtps_epi32(value)));
}

/* The lanes whose bits are set, moved to the front. */
INLINE vec v_keep(vec x, uint32_t bits) {
    return _mm512_maskz_compress_ps((__mmask16)bits, x);
}

/* A bit for each lane, set unless a < b. */
INLINE uint32_t v_not_below(vec a, vec b) {
    return _mm512_cmp_ps_mask(a, b, _CMP_NLT_UQ);
}

/* Adds table[place] to each of the sums of a line of 64 bytes. The table has sixteen. */
INLINE void v_add_entries(bvec *sums, const void *table, const bvec *places) {
    *sums += (bvec)_mm512_shuffle_epi8(_mm512_broadcast_i32x4(_mm_loadu_si128(table)), (__m512i)*places);
}

/* Within each sixteen bytes, lane j of vector i gets byte 4i + j of each of the four. */
INLINE void v_interleave(bvec *four) {
    __m512i a = (__m512i)four[0], b = (__m512i)four[1], c = (__m512i)four[2], d = (__m512i)four[3];
    __m512i low[] = {_mm512_unpacklo_epi8(a, b), _mm512_unpacklo_epi8(c, d)};
    __m512i high[] = {_mm512_unpackhi_epi8(a, b), _mm512_unpackhi_epi8(c, d)};
    four[0] = (bvec)_mm512_unpacklo_epi16(low[0], low[1]);
    four[1] = (bvec)_mm512_unpackhi_epi16(low[0], low[1]);
    four[2] = (bvec)_mm512_unpacklo_epi16(high[0], high[1]);
    four[3] = (bvec)_mm512_unpackhi_epi16(high[0], high[1]);
}

#endif
