#include "neural/kernels/vector/float_kernels.h"

enum {
    DOT_ACCUMULATORS = 12,
    DOT_ROWS = 3
};

/* maddubs wants one side unsigned and saturates at 16 bits. With the inputs' signs moved to the weights, a
 * pair is at most 2 * 127 * 128, so the sum is exact. The weights' bits are flipped, because vpsignb would
 * compete for the multipliers; that gives one less than negating, which `negatives` makes up for. */
INLINE ivec signed_dot(ivec sums, ivec weights, ivec signs, ivec sizes) {
    ivec term;
    __asm__ volatile("vpxor %2, %3, %1\n\t"
                     "vpmaddubsw %1, %4, %1\n\t"
                     "vpmaddwd %5, %1, %1\n\t"
                     "vpaddd %1, %0, %0"
                     : "+x"(sums), "=&x"(term)
                     : "xm"(weights), "x"(signs), "x"(sizes), "x"(_mm256_set1_epi16(1)));
    return sums;
}

INLINE void sum_group(const char *lanes, const sl_quantised_group *group, size_t stride, lookahead *ahead,
                      int rows, int vectors, ivec *sums) {
    int32_t signs[DOT_ROWS][SL_GROUP / 4], sizes[DOT_ROWS][SL_GROUP / 4];
    UNROLLED
    for (int r = 0; r < rows; r++) {
        UNROLLED
        for (int lane = 0; lane < SL_GROUP / 4; lane += LANES) {
            __m256i inputs = (__m256i)v_load(&group[r * stride].values[4 * lane]);
            v_store(&signs[r][lane], (vec)_mm256_cmpgt_epi8(_mm256_setzero_si256(), inputs));
            v_store(&sizes[r][lane], (vec)_mm256_abs_epi8(inputs));
        }
        UNROLLED
        for (int v = 0; v < vectors; v++)
            sums[r * vectors + v] = (ivec){0} + group[r * stride].negatives;
    }
    for (int lane = 0; lane < SL_GROUP / 4; lane++, lanes += SL_PANEL * 4) {
        fetch_ahead(ahead, lanes, vectors * (int)sizeof(vec));
        UNROLLED
        for (int r = 0; r < rows; r++) {
            UNROLLED
            for (int v = 0; v < vectors; v++)
                sums[r * vectors + v] =
                    signed_dot(sums[r * vectors + v], (ivec)v_load(lanes + v * sizeof(vec)),
                               (ivec){0} + signs[r][lane], (ivec){0} + sizes[r][lane]);
        }
    }
}

#include "neural/kernels/vector/multiply_int8.h"

void sl_kernels_avx2(sl_kernels *table) {
    use_float_kernels(table);
    table->multiply[SL_PACK_INT8] = multiply_int8;
}
