#include "neural/kernels/vector/float_kernels.h"

enum {
    DOT_ACCUMULATORS = 16,
    DOT_SHIFTS_WEIGHTS = false
};

/* A pair of products is at most 2 * 127 * 127, so it fits 16 bits. */
INLINE ivec v_dot(ivec sums, ivec weights, ivec inputs) {
    int8x16_t w = (int8x16_t)weights, x = (int8x16_t)inputs;
    int16x8_t pairs = vpaddq_s16(vmull_s8(vget_low_s8(w), vget_low_s8(x)), vmull_high_s8(w, x));
    return vpadalq_s16(sums, pairs);
}

#include "neural/kernels/vector/sum_group.h"

#include "neural/kernels/vector/multiply_int8.h"

void sl_kernels_neon(sl_kernels *table) {
    use_float_kernels(table);
    use_int8_kernels(table);
}
