/* The float product that passes over inputs of zero. One row at a time, with a whole panel's sums in
 * registers. */
#ifndef SL_NEURAL_KERNELS_VECTOR_MULTIPLY_SPARSE_H
#define SL_NEURAL_KERNELS_VECTOR_MULTIPLY_SPARSE_H

#include "neural/kernels/vector/tiles.h"

/* One input's weights out of the lanes that it shares. */
INLINE vec pick_part(const char *lanes, int vector, uint32_t part, sl_packing packing) {
    if (packing == SL_PACK_F16)
        return v_load_f16(lanes + vector * sizeof(vec) / 2);
    uvec loaded = (uvec)v_load(lanes + vector * sizeof(vec));
    if (packing == SL_PACK_BF16)
        return (vec)(loaded << ((uvec){0} + (16 - 16 * part)) & 0xffff0000);
    return (vec)loaded;
}

INLINE void sparse_row(const sl_panel_product *product, int row, sl_packing packing) {
    const uint32_t parts = (uint32_t)sl_inputs_per_lane(packing);
    const size_t line_bytes = parts * sl_weight_size(packing) * SL_PANEL;
    const char *panel = product->panel;
    const sl_sparse_row in = product->sparse[row];
    const float *values = product->in + (size_t)row * product->in_stride;
    vec sums[PANEL_VECTORS];
    UNROLLED
    for (int v = 0; v < PANEL_VECTORS; v++)
        sums[v] = v_all(0);
    for (const int32_t *input = in.inputs; input < in.inputs + in.count; input++) {
        const char *lanes = panel + (uint32_t)*input / parts * line_bytes;
        const char *soon = panel + (uint32_t)input[SL_NONZEROS_AHEAD] / parts * line_bytes;
        UNROLLED
        for (size_t at = 0; at < line_bytes; at += LINE)
            __builtin_prefetch(soon + at, 0, 3);
        vec x = v_all(values[*input]);
        UNROLLED
        for (int v = 0; v < PANEL_VECTORS; v++)
            sums[v] = v_fma(x, pick_part(lanes, v, (uint32_t)*input % parts, packing), sums[v]);
    }
    UNROLLED
    for (int v = 0; v < PANEL_VECTORS; v++)
        finish_vector(product, row, v * LANES, sums[v]);
}

INLINE void sparse(const sl_panel_product *product, sl_packing packing) {
    for (int row = 0; row < product->rows; row++)
        sparse_row(product, row, packing);
}

static void sparse_f32(const sl_panel_product *product) {
    sparse(product, SL_PACK_F32);
}

static void sparse_f16(const sl_panel_product *product) {
    sparse(product, SL_PACK_F16);
}

static void sparse_bf16(const sl_panel_product *product) {
    sparse(product, SL_PACK_BF16);
}

#endif
