/* The int8 product with weights that lie output by output. The including file gives v_dot. */
#ifndef SL_NEURAL_KERNELS_VECTOR_MULTIPLY_INT8_ROWS_H
#define SL_NEURAL_KERNELS_VECTOR_MULTIPLY_INT8_ROWS_H

#include "neural/kernels/vector/tiles.h"

/* Four outputs at a time. A group's sum is exact as a float, so the bits are those
 * that a panel gives. */
INLINE void int8_row_tile(const sl_row_product *product, int row, int first) {
    const size_t inputs = (size_t)product->inputs;
    const sl_quantised_group *group = product->groups + (size_t)row * (inputs / SL_GROUP);
    const int32_t *outputs = product->outputs + first;
    float totals[SL_ROW_OUTPUTS] = {0};
    for (size_t start = 0; start < inputs; start += SL_GROUP, group++) {
        vec sums[SL_ROW_OUTPUTS];
        UNROLLED
        for (int i = 0; i < SL_ROW_OUTPUTS; i++) {
            const char *weights = product->weights + (size_t)outputs[i] * inputs + start;
            const char *later = product->weights + (size_t)outputs[SL_ROW_AHEAD + i] * inputs + start;
            ivec sum = {0};
            UNROLLED
            for (size_t at = 0; at < SL_GROUP; at += sizeof(vec)) {
                if (at % LINE == 0)
                    __builtin_prefetch(later + at, 0, 3);
                uvec bytes = (uvec)v_load(weights + at) ^ (DOT_SHIFTS_WEIGHTS ? 0 : 0x80808080);
                sum = v_dot(sum, (ivec)bytes, (ivec)v_load(group->values + at));
            }
            sums[i] = __builtin_convertvector(sum, vec);
        }
        float four[SL_ROW_OUTPUTS], offset = DOT_SHIFTS_WEIGHTS ? (float)group->offset : 0;
        v_sum_four(sums, 1, four);
        for (int i = 0; i < SL_ROW_OUTPUTS; i++)
            totals[i] = __builtin_fmaf(four[i] + offset, group->scale, totals[i]);
    }
    UNROLLED
    for (int i = 0; i < SL_ROW_OUTPUTS; i++)
        product->out[(size_t)row * product->out_stride + first + i] = totals[i] * product->scales[outputs[i]];
}

static void by_rows_int8(const sl_row_product *shared) {
    const sl_row_product product = *shared; /* which no store can alias */
    for (int first = 0; first < product.count; first += SL_ROW_OUTPUTS)
        for (int row = 0; row < product.rows; row++)
            int8_row_tile(&product, row, first);
}

#endif
