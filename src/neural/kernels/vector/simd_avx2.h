/* The operations of vector/simd.h in AVX2 with FMA. */
#ifndef SL_NEURAL_KERNELS_VECTOR_SIMD_AVX2_H
#define SL_NEURAL_KERNELS_VECTOR_SIMD_AVX2_H

#include <immintrin.h>

typedef float vec __attribute__((vector_size(32)));
typedef uint8_t bvec __attribute__((vector_size(32)));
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

/* Rounds numbers within ±127. */
INLINE void v_store_bytes(int8_t *to, vec value) {
    __m256i words = _mm256_cvtps_epi32(value);
    __m128i halves = _mm_packs_epi32(_mm256_castsi256_si128(words), _mm256_extracti128_si256(words, 1));
    _mm_storel_epi64((void *)to, _mm_packs_epi16(halves, halves));
}

/* The lanes whose bits are set, moved to the front. */
INLINE vec v_keep(vec x, uint32_t bits) {
    static const uint32_t places[] = {PLACES_64(0), PLACES_64(64), PLACES_64(128), PLACES_64(192)};
    __m256i shifts = _mm256_setr_epi32(0, 4, 8, 12, 16, 20, 24, 28);
    return _mm256_permutevar8x32_ps(x, _mm256_srlv_epi32(_mm256_set1_epi32((int)places[bits]), shifts));
}

/* A bit for each lane, set unless a < b. */
INLINE uint32_t v_not_below(vec a, vec b) {
    return (uint32_t)_mm256_movemask_ps(_mm256_cmp_ps(a, b, _CMP_NLT_UQ));
}

/* Adds table[place] to each of the sums of a line of 64 bytes. The table has sixteen. In assembly, or GCC
 * spills sums. */
INLINE void v_add_entries(bvec *sums, const void *table, const bvec *places) {
    bvec both = (bvec)_mm256_broadcastsi128_si256(_mm_loadu_si128(table)), entries;
    __asm__ volatile("vpshufb %4, %2, %3\n\t"
                     "vpshufb %5, %2, %2\n\t"
                     "vpaddb %3, %0, %0\n\t"
                     "vpaddb %2, %1, %1"
                     : "+x"(sums[0]), "+x"(sums[1]), "+x"(both), "=&x"(entries)
                     : "x"(places[0]), "x"(places[1]));
}

/* Within each sixteen bytes, lane j of vector i gets byte 4i + j of each of the four. */
INLINE void v_interleave(bvec *four) {
    __m256i a = (__m256i)four[0], b = (__m256i)four[1], c = (__m256i)four[2], d = (__m256i)four[3];
    __m256i low[] = {_mm256_unpacklo_epi8(a, b), _mm256_unpacklo_epi8(c, d)};
    __m256i high[] = {_mm256_unpackhi_epi8(a, b), _mm256_unpackhi_epi8(c, d)};
    four[0] = (bvec)_mm256_unpacklo_epi16(low[0], low[1]);
    four[1] = (bvec)_mm256_unpackhi_epi16(low[0], low[1]);
    four[2] = (bvec)_mm256_unpacklo_epi16(high[0], high[1]);
    four[3] = (bvec)_mm256_unpackhi_epi16(high[0], high[1]);
}

#endif
