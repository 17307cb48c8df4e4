/* The float32 product. Weights stored in 16 bits are widened in registers, which changes no bit. */
#ifndef SL_NEURAL_KERNELS_VECTOR_MULTIPLY_FLOAT_H
#define SL_NEURAL_KERNELS_VECTOR_MULTIPLY_FLOAT_H

#include "neural/kernels/vector/tiles.h"

INLINE vec widen(const char *lanes, int vector, int part, sl_packing packing) {
    if (packing == SL_PACK_F16)
        return v_load_f16(lanes + vector * sizeof(vec) / 2);
    vec loaded = v_load(lanes + vector * sizeof(vec));
    if (packing == SL_PACK_F32)
        return loaded;
    return (vec)(part == 0 ? (uvec)loaded << 16 : (uvec)loaded & 0xffff0000);
}

/* With only sixteen registers, GCC spills sums unless it is held to this order and this form. */
INLINE vec accumulate(vec x, vec weights, vec sum) {
#if defined(__AVX2__) && !defined(__AVX512F__)
    __asm__ volatile("vfmadd231ps %2, %1, %0" : "+x"(sum) : "x"(x), "x"(weights));
    return sum;
#else
    return v_fma(x, weights, sum);
#endif
}

INLINE void float_tile(const sl_panel_product *product, int row, int column, lookahead ahead, int rows,
                       int vectors, sl_packing packing) {
    const int parts = sl_inputs_per_lane(packing), lane_bytes = parts * (int)sl_weight_size(packing);
    const char *lanes = (const char *)product->panel + column * lane_bytes;
    const float *in = product->in + (size_t)row * product->in_stride, *end = in + product->inputs;
    const size_t stride = product->in_stride;
    vec sums[ACCUMULATORS];
    UNROLLED
    for (int r = 0; r < rows; r++) {
        UNROLLED
        for (int v = 0; v < vectors; v++)
            sums[r * vectors + v] = v_all(0);
    }
    for (; in < end; in += parts, lanes += SL_PANEL * lane_bytes) {
        fetch_ahead(&ahead, lanes, vectors * LANES * lane_bytes);
        UNROLLED
        for (int part = 0; part < parts; part++) {
            UNROLLED
            for (int r = 0; r < rows; r++) {
                vec x = v_all(in[r * stride + part]);
                UNROLLED
                for (int v = 0; v < vectors; v++)
                    sums[r * vectors + v] =
                        accumulate(x, widen(lanes, v, part, packing), sums[r * vectors + v]);
            }
            /* Have the second part read through the same registers: to keep more would spill a sum. */
            __asm__("" : "+r"(lanes), "+r"(in));
        }
    }
    UNROLLED
    for (int r = 0; r < rows; r++) {
        UNROLLED
        for (int v = 0; v < vectors; v++)
            finish_vector(product, row + r, column + v * LANES, sums[r * vectors + v]);
    }
}

static void multiply_f32(const sl_panel_product *product) {
    run_tiles(float_tile, product, ACCUMULATORS, TILE_ROWS, SL_PACK_F32);
}

static void multiply_f16(const sl_panel_product *product) {
    run_tiles(float_tile, product, ACCUMULATORS, TILE_ROWS, SL_PACK_F16);
}

static void multiply_bf16(const sl_panel_product *product) {
    run_tiles(float_tile, product, ACCUMULATORS, TILE_ROWS, SL_PACK_BF16);
}

#endif
