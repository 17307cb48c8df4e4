/* The int8 product: exact integer sums within a group, float between groups. The including file gives
 * what quantise.h needs, v_dot, sum_group, and the most sums (DOT_ACCUMULATORS) and rows (DOT_ROWS) that it
 * takes at once. */
#ifndef SL_NEURAL_KERNELS_VECTOR_MULTIPLY_INT8_H
#define SL_NEURAL_KERNELS_VECTOR_MULTIPLY_INT8_H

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

/* Four outputs whose weights lie output by output. A group's sum is exact as a float, so the bits are those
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

/* Always together: a product reads only the form that its own `quantise` writes. */
static void use_int8_kernels(sl_kernels *table) {
    table->quantise = quantise;
    table->multiply[SL_PACK_INT8] = multiply_int8;
    table->multiply_sparse[SL_PACK_INT8] = sparse_int8;
    table->multiply_rows[SL_PACK_INT8] = by_rows_int8;
}

#endif
