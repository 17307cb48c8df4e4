#include "neural/kernels/vector/simd.h"

enum {
    DOT_ACCUMULATORS = 24,
    DOT_SHIFTS_WEIGHTS = true
};

/* In assembly, because GCC copies every sum to another register and back around the intrinsic. */
INLINE ivec v_dot(ivec sums, ivec weights, ivec inputs) {
    __asm__("vpdpbusd %2, %1, %0" : "+v"(sums) : "v"(weights), "v"(inputs));
    return sums;
}

#include "neural/kernels/vector/sum_group.h"

#include "neural/kernels/vector/multiply_int8.h"

void sl_kernels_avx512vnni(sl_kernels *table) {
    use_int8_kernels(table);
}
