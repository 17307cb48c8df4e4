/* The product with a sketch. A byte shuffle looks up two weights' product for each of a vector's bytes, which
 * is twice what a multiplication of bytes does. A tile is up to six rows by the whole panel. */
#ifndef SL_NEURAL_KERNELS_VECTOR_MULTIPLY_SKETCH_H
#define SL_NEURAL_KERNELS_VECTOR_MULTIPLY_SKETCH_H

#include "neural/kernels/vector/tiles.h"

typedef uint16_t hvec __attribute__((vector_size(sizeof(vec))));

/* Of bytes in 16 bits: the pairs as they lie, and the odd bytes, from which the even ones follow. */
typedef struct {
    hvec pairs, odd;
} byte_sums;

INLINE void sum_sketch_run(const uint8_t *line, const sl_sketch_input *in, size_t table, int rows,
                           byte_sums (*totals)[LINE_VECTORS]) {
    bvec sums[TILE_ROWS][LINE_VECTORS] = {0};
    for (int lines = SL_SKETCH_RUN / 4; lines > 0; lines--, line += SL_PANEL, table += 2) {
        __builtin_prefetch(line + STREAM_AHEAD, 0, 3);
        UNROLLED
        for (int half = 0; half < 2; half++) {
            bvec places[LINE_VECTORS];
            UNROLLED
            for (int v = 0; v < LINE_VECTORS; v++)
                places[v] = (bvec)((hvec)v_load(line + v * sizeof(vec)) >> 4 * half) & 15;
            UNROLLED
            for (int r = 0; r < rows; r++)
                v_add_entries(sums[r], in[r].tables + table + half, places);
            __asm__("" : "+r"(line)); /* read the line again: to keep it would spill a sum */
        }
    }
    UNROLLED
    for (int r = 0; r < rows; r++) {
        UNROLLED
        for (int v = 0; v < LINE_VECTORS; v++) {
            totals[r][v].pairs += (hvec)sums[r][v];
            totals[r][v].odd += (hvec)sums[r][v] >> 8;
        }
    }
}

INLINE void sketch_tile(const sl_sketch_product *product, int row, int rows) {
    sl_sketch_input in[TILE_ROWS];
    byte_sums totals[TILE_ROWS][LINE_VECTORS];
    UNROLLED
    for (int r = 0; r < rows; r++) {
        in[r] = product->in[row + r];
        UNROLLED
        for (int v = 0; v < LINE_VECTORS; v++)
            totals[r][v] = (byte_sums){0};
    }
    for (size_t input = 0; input < (size_t)product->inputs; input += SL_SKETCH_RUN)
        sum_sketch_run(product->panel + input / 4 * SL_PANEL, in, input / 2, rows, totals);
    UNROLLED
    for (int r = 0; r < rows; r++) {
        float *out = product->out + (size_t)(row + r) * product->out_stride;
        UNROLLED
        for (int v = 0; v < LINE_VECTORS; v++) {
            uvec odd = (uvec)totals[r][v].odd, even = (uvec)(totals[r][v].pairs - (totals[r][v].odd << 8));
            uvec bytes[] = {even & 0xffff, odd & 0xffff, even >> 16, odd >> 16};
            UNROLLED
            for (int byte = 0; byte < 4; byte++) {
                int at = byte * (SL_PANEL / 4) + v * LANES;
                vec sum = v_fma(__builtin_convertvector((ivec)bytes[byte], vec), v_all(in[r].step),
                                v_all(in[r].base));
                v_store(out + at, v_fma(sum, v_load(product->scales + at), v_load(product->bias + at)));
            }
        }
    }
}

static void multiply_sketch(const sl_sketch_product *shared) {
    const sl_sketch_product product = *shared; /* which no store can alias */
    int row = 0;
    for (; row + TILE_ROWS <= product.rows; row += TILE_ROWS)
        sketch_tile(&product, row, TILE_ROWS);
    for (; row + 4 <= product.rows; row += 4)
        sketch_tile(&product, row, 4);
    for (; row + 2 <= product.rows; row += 2)
        sketch_tile(&product, row, 2);
    if (row < product.rows)
        sketch_tile(&product, row, 1);
}

#endif
