#include "kernels/vector/float_kernels.h"

enum {
    DOT_ACCUMULATORS = 8,
    DOT_SHIFTS_WEIGHTS = false
};

/* maddubs saturates at 16 bits. With the inputs' signs moved to the weights, a pair is at most
 * 2 * 127 * 127, so the sum is exact. */
INLINE ivec v_dot(ivec sums, ivec weights, ivec inputs) {
    __m256i pairs = _mm256_maddubs_epi16(_mm256_abs_epi8((__m256i)inputs),
                                         _mm256_sign_epi8((__m256i)weights, (__m256i)inputs));
    return sums + (ivec)_mm256_madd_epi16(pairs, _mm256_set1_epi16(1));
}

#include "kernels/vector/multiply_int8.h"

void sl_kernels_avx2(sl_kernels *table) {
    use_float_kernels(table);
    table->multiply[SL_PACK_INT8] = multiply_int8;
}
