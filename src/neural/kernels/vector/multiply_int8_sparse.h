/* The int8 product that passes over inputs of zero, one row at a time. The including file gives v_dot. */
#ifndef SL_NEURAL_KERNELS_VECTOR_MULTIPLY_INT8_SPARSE_H
#define SL_NEURAL_KERNELS_VECTOR_MULTIPLY_INT8_SPARSE_H

#include "neural/kernels/vector/tiles.h"

INLINE const char *line_of(const sl_panel_product *product, int32_t input) {
    return (const char *)product->panel + (size_t)(uint32_t)input * SL_PANEL;
}

/* The inputs are v_dot's unsigned side here. With `fetching`, each line brings in its like in the next panel.
 */
INLINE void sum_nonzeros(const sl_panel_product *product, sl_sparse_row in, int first, int end, bool fetching,
                         ivec (*sums)[4]) {
    for (int i = first; i < end; i += 4) {
        int32_t four;
        memcpy(&four, in.values + i, sizeof four);
        const char *lines[4];
        UNROLLED
        for (int k = 0; k < 4; k++) {
            lines[k] = line_of(product, in.inputs[i + k]);
            __builtin_prefetch(line_of(product, in.inputs[i + k + SL_NONZEROS_AHEAD]), 0, 3);
            if (fetching)
                __builtin_prefetch(lines[k] + product->panel_bytes, 0, 2);
        }
        UNROLLED
        for (int v = 0; v < LINE_VECTORS; v++) {
            bvec weights[4];
            UNROLLED
            for (int k = 0; k < 4; k++)
                weights[k] = (bvec)v_load(lines[k] + v * sizeof(vec));
            v_interleave(weights);
            UNROLLED
            for (int k = 0; k < 4; k++)
                sums[v][k] = v_dot(sums[v][k], (ivec){0} + four, (ivec)weights[k]);
        }
    }
}

INLINE void sparse_int8_row(const sl_panel_product *product, int row, bool fetching) {
    const sl_sparse_row in = product->sparse[row];
    vec totals[LINE_VECTORS][4] = {0};
    for (int first = 0; first < in.count; first += SL_NONZERO_GROUP) {
        ivec sums[LINE_VECTORS][4] = {0};
        sum_nonzeros(product, in, first,
                     first + SL_NONZERO_GROUP < in.count ? first + SL_NONZERO_GROUP : in.count, fetching,
                     sums);
        vec scale = v_all(in.scales[first / SL_NONZERO_GROUP]);
        UNROLLED
        for (int i = 0; i < PANEL_VECTORS; i++)
            totals[i / 4][i % 4] =
                v_fma(__builtin_convertvector(sums[i / 4][i % 4], vec), scale, totals[i / 4][i % 4]);
    }
    UNROLLED
    for (int i = 0; i < PANEL_VECTORS; i++) {
        int at = i % 4 * (SL_PANEL / 4) + i / 4 * LANES;
        finish_vector(product, row, at, totals[i / 4][i % 4] * v_load(product->scales + at));
    }
}

/* The first few rows between them touch most of the lines that the rest will. */
static void sparse_int8(const sl_panel_product *shared) {
    const sl_panel_product product = *shared;
    for (int row = 0; row < product.rows; row++)
        if (row < TILE_ROWS)
            sparse_int8_row(&product, row, true);
        else
            sparse_int8_row(&product, row, false);
}

#endif
