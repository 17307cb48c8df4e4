/* The operations of vector/simd.h in NEON. */
#ifndef SL_NEURAL_KERNELS_VECTOR_SIMD_NEON_H
#define SL_NEURAL_KERNELS_VECTOR_SIMD_NEON_H

#include <arm_neon.h>

typedef float vec __attribute__((vector_size(16)));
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

/* Of whole numbers within ±127. */
INLINE void v_store_bytes(int8_t *to, vec value) {
    int16x4_t halves = vmovn_s32(vcvtq_s32_f32(value));
    int8x8_t bytes = vmovn_s16(vcombine_s16(halves, halves));
    memcpy(to, &bytes, LANES);
}

#endif
