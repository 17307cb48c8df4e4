/* The product with weights that lie output by output: dot products, four outputs by up to three rows at a
 * time. */
#ifndef SL_NEURAL_KERNELS_VECTOR_MULTIPLY_ROWS_H
#define SL_NEURAL_KERNELS_VECTOR_MULTIPLY_ROWS_H

#include "neural/kernels/vector/multiply_float.h"

INLINE void row_tile(const sl_row_product *product, int row, int first, int rows, bool fetching,
                     sl_packing packing) {
    const int parts = sl_inputs_per_lane(packing), lanes = product->inputs / parts;
    const size_t row_bytes = (size_t)product->inputs * sl_weight_size(packing),
                 lane_bytes = row_bytes / (size_t)lanes;
    const float *in = product->in + (size_t)row * product->in_stride;
    const char *weights[SL_ROW_OUTPUTS], *later[SL_ROW_OUTPUTS];
    vec sums[3][SL_ROW_OUTPUTS] = {0};
    UNROLLED
    for (int i = 0; i < SL_ROW_OUTPUTS; i++) {
        weights[i] = product->weights + (size_t)product->outputs[first + i] * row_bytes;
        later[i] = product->weights + (size_t)product->outputs[first + SL_ROW_AHEAD + i] * row_bytes;
    }
    for (int lane = 0; lane < lanes; lane += LANES) {
        size_t at = (size_t)lane * lane_bytes;
        UNROLLED
        for (int i = 0; fetching && i < SL_ROW_OUTPUTS; i++)
            __builtin_prefetch(later[i] + at, 0, 3);
        UNROLLED
        for (int part = 0; part < parts; part++) {
            vec x[3];
            UNROLLED
            for (int r = 0; r < rows; r++)
                x[r] = v_load(in + r * product->in_stride + part * lanes + lane);
            UNROLLED
            for (int i = 0; i < SL_ROW_OUTPUTS; i++) {
                vec wide = widen(weights[i] + at, 0, part, packing);
                UNROLLED
                for (int r = 0; r < rows; r++)
                    sums[r][i] = accumulate(x[r], wide, sums[r][i]);
            }
            __asm__("" : "+r"(at)); /* load the weights again: to keep them would spill a sum */
        }
    }
    UNROLLED
    for (int r = 0; r < rows; r++)
        v_sum_four(sums[r], 1, product->out + (size_t)(row + r) * product->out_stride + first);
}

INLINE void by_rows(const sl_row_product *product, sl_packing packing) {
    for (int first = 0; first < product->count; first += SL_ROW_OUTPUTS) {
        int row = product->rows == 1 ? 1 : 2;
        if (row == 1)
            row_tile(product, 0, first, 1, true, packing);
        else
            row_tile(product, 0, first, 2, true, packing);
        for (; row + 3 <= product->rows && row + 4 != product->rows; row += 3)
            row_tile(product, row, first, 3, false, packing);
        for (; row + 2 <= product->rows; row += 2)
            row_tile(product, row, first, 2, false, packing);
        if (row < product->rows)
            row_tile(product, row, first, 1, false, packing);
    }
}

static void by_rows_f32(const sl_row_product *product) {
    by_rows(product, SL_PACK_F32);
}

static void by_rows_f16(const sl_row_product *product) {
    by_rows(product, SL_PACK_F16);
}

static void by_rows_bf16(const sl_row_product *product) {
    by_rows(product, SL_PACK_BF16);
}

#endif
