/* The int8 product: exact integer sums within a group, float between groups. The including file gives
 * what quantise.h needs, v_dot, sum_group, and the most sums (DOT_ACCUMULATORS) and rows (DOT_ROWS) that it
 * takes at once. */
#ifndef SL_NEURAL_KERNELS_VECTOR_MULTIPLY_INT8_H
#define SL_NEURAL_KERNELS_VECTOR_MULTIPLY_INT8_H

#include "neural/kernels/vector/multiply_int8_rows.h"
#include "neural/kernels/vector/multiply_int8_sparse.h"
#include "neural/kernels/vector/quantise.h"
#include "neural/kernels/vector/tiles.h"

INLINE void int8_tile(const sl_panel_product *product, int row, int column, lookahead ahead, int rows,
                      int vectors, sl_packing packing) {
    (void)packing;
    const size_t group_count = (size_t)product->inputs / SL_GROUP;
    const sl_quantised_group *groups = product->groups + (size_t)row * group_count;
    vec totals[DOT_ACCUMULATORS];
    UNROLLED
    for (int r = 0; r < rows; r++) {
        UNROLLED
        for (int v = 0; v < vectors; v++)
            totals[r * vectors + v] = v_all(0);
    }
    for (size_t g = 0; g < group_count; g++) {
        const char *lanes = (const char *)product->panel + g * SL_GROUP * SL_PANEL + column * 4;
        ivec sums[DOT_ACCUMULATORS];
        sum_group(lanes, groups + g, group_count, &ahead, rows, vectors, sums);
        UNROLLED
        for (int r = 0; r < rows; r++) {
            vec scale = v_all(groups[r * group_count + g].scale);
            UNROLLED
            for (int i = r * vectors; i < (r + 1) * vectors; i++)
                totals[i] = v_fma(__builtin_convertvector(sums[i], vec), scale, totals[i]);
        }
    }
    UNROLLED
    for (int r = 0; r < rows; r++) {
        UNROLLED
        for (int v = 0; v < vectors; v++) {
            int at = column + v * LANES;
            finish_vector(product, row + r, at, totals[r * vectors + v] * v_load(product->scales + at));
        }
    }
}

static void multiply_int8(const sl_panel_product *product) {
    run_tiles(int8_tile, product, DOT_ACCUMULATORS, DOT_ROWS, SL_PACK_INT8);
}

/* Always together: a product reads only the form that its own `quantise` writes. */
static void use_int8_kernels(sl_kernels *table) {
    table->quantise = quantise;
    table->multiply[SL_PACK_INT8] = multiply_int8;
    table->multiply_sparse[SL_PACK_INT8] = sparse_int8;
    table->multiply_rows[SL_PACK_INT8] = by_rows_int8;
}

#endif
