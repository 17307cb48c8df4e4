/* The operations of vector/simd.h in NEON. */
#ifndef SL_NEURAL_KERNELS_VECTOR_SIMD_NEON_H
#define SL_NEURAL_KERNELS_VECTOR_SIMD_NEON_H

#include <arm_neon.h>

typedef float vec __attribute__((vector_size(16)));
typedef uint8_t bvec __attribute__((vector_size(16)));
enum {
    LANES = 4,
    ACCUMULATORS = 24
};

INLINE vec v_all(float value) {
    return vdupq_n_f32(value);
}

INLINE vec v_fma(vec a, vec b, vec c) {
    return vfmaq_f32(c, a, b);
}

/* NaN in `b` comes through. */
INLINE vec v_max(vec a, vec b) {
    return vmaxq_f32(a, b);
}

INLINE float v_sum(vec x) {
    return vaddvq_f32(x);
}

INLINE float v_largest(vec x) {
    return vmaxvq_f32(x);
}

INLINE void v_sum_four(const vec *x, float scale, float *sums) {
    vst1q_f32(sums, vmulq_n_f32(vpaddq_f32(vpaddq_f32(x[0], x[1]), vpaddq_f32(x[2], x[3])), scale));
}

INLINE vec v_load_f16(const void *from) {
    return vcvt_f32_f16(vreinterpret_f16_u16(vld1_u16(from)));
}

INLINE vec v_load_first(const float *from, int count, float fill) {
    return (vec){count > 0 ? from[0] : fill, count > 1 ? from[1] : fill, count > 2 ? from[2] : fill, fill};
}

INLINE void v_store_first(float *to, int count, vec value) {
    for (int i = 0; i < count; i++)
        to[i] = value[i];
}

/* Rounds numbers within ±127. */
INLINE void v_store_bytes(int8_t *to, vec value) {
    int16x4_t halves = vmovn_s32(vcvtnq_s32_f32(value));
    int8x8_t bytes = vmovn_s16(vcombine_s16(halves, halves));
    memcpy(to, &bytes, LANES);
}

/* The lanes whose bits are set, moved to the front. */
INLINE vec v_keep(vec x, uint32_t bits) {
    static const uint32_t places[] = {PLACES_16(0)};
    uint32x4_t lanes = vshlq_u32(vdupq_n_u32(places[bits]), (int32x4_t){0, -4, -8, -12}) & 3;
    return (vec)vqtbl1q_u8((uint8x16_t)x, (uint8x16_t)(lanes * 0x04040404 + 0x03020100));
}

/* A bit for each lane, set unless a < b. */
INLINE uint32_t v_not_below(vec a, vec b) {
    return vaddvq_u32(vbicq_u32((uint32x4_t){1, 2, 4, 8}, vcltq_f32(a, b)));
}

/* Adds table[place] to each of the sums of a line of 64 bytes. The table has sixteen. */
INLINE void v_add_entries(bvec *sums, const void *table, const bvec *places) {
    UNROLLED
    for (int v = 0; v < 4; v++)
        sums[v] += (bvec)vqtbl1q_u8(vld1q_u8(table), (uint8x16_t)places[v]);
}

/* Within each sixteen bytes, lane j of vector i gets byte 4i + j of each of the four. */
INLINE void v_interleave(bvec *four) {
    uint8x16x2_t ab = vzipq_u8((uint8x16_t)four[0], (uint8x16_t)four[1]);
    uint8x16x2_t cd = vzipq_u8((uint8x16_t)four[2], (uint8x16_t)four[3]);
    UNROLLED
    for (int half = 0; half < 2; half++) {
        uint16x8x2_t all = vzipq_u16((uint16x8_t)ab.val[half], (uint16x8_t)cd.val[half]);
        four[2 * half] = (bvec)all.val[0];
        four[2 * half + 1] = (bvec)all.val[1];
    }
}

#endif
