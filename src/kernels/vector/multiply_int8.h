/* The int8 product: exact integer sums within a group, float between groups. The including file gives
 *   DOT_ACCUMULATORS, how many sums its registers hold;
 *   DOT_SHIFTS_WEIGHTS, whether v_dot takes the weights as unsigned, with 128 added;
 *   v_dot(sums, weights, inputs), which adds to each lane the products of its four bytes. */
#ifndef SL_KERNELS_VECTOR_MULTIPLY_INT8_H
#define SL_KERNELS_VECTOR_MULTIPLY_INT8_H

#include "kernels/vector/tiles.h"

INLINE void sum_group(const char *lanes, const sl_quantised_group *group, size_t stride, lookahead *ahead,
                      int rows, int vectors, ivec *sums) {
    UNROLLED
    for (int r = 0; r < rows; r++) {
        UNROLLED
        for (int v = 0; v < vectors; v++)
            sums[r * vectors + v] = (ivec){0} + (DOT_SHIFTS_WEIGHTS ? group[r * stride].offset : 0);
    }
    for (int input = 0; input < SL_GROUP; input += 4, lanes += SL_PANEL * 4) {
        fetch_ahead(ahead, lanes, vectors * (int)sizeof(vec));
        UNROLLED
        for (int r = 0; r < rows; r++) {
            int32_t four;
            memcpy(&four, &group[r * stride].values[input], sizeof four);
            UNROLLED
            for (int v = 0; v < vectors; v++) {
                uvec weights = (uvec)v_load(lanes + v * sizeof(vec)) ^ (DOT_SHIFTS_WEIGHTS ? 0x80808080 : 0);
                sums[r * vectors + v] = v_dot(sums[r * vectors + v], (ivec)weights, (ivec){0} + four);
            }
        }
    }
}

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
    run_tiles(int8_tile, product, DOT_ACCUMULATORS, SL_PACK_INT8);
}

#endif
