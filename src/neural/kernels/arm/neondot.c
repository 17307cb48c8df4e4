#include "neural/kernels/vector/simd.h"

enum {
    DOT_ACCUMULATORS = 24,
    DOT_SHIFTS_WEIGHTS = false
};

INLINE ivec v_dot(ivec sums, ivec weights, ivec inputs) {
    return vdotq_s32(sums, (int8x16_t)weights, (int8x16_t)inputs);
}

#include "neural/kernels/vector/sum_group.h"

#include "neural/kernels/vector/multiply_int8.h"

void sl_kernels_neondot(sl_kernels *table) {
    use_int8_kernels(table);
}
