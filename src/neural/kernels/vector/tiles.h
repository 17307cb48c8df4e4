/* Cuts a panel's product into tiles whose sums stay in registers. A tile is up to six rows by as many
 * vectors as there are accumulators for; its shape changes no output's order of summation. */
#ifndef SL_NEURAL_KERNELS_VECTOR_TILES_H
#define SL_NEURAL_KERNELS_VECTOR_TILES_H

#include "neural/kernels/vector/simd.h"

enum {
    TILE_ROWS = 6,
    PANEL_VECTORS = SL_PANEL / LANES,
    LINE_VECTORS = SL_PANEL / sizeof(vec), /* in a byte for each output */
    LINE = 64,
    STREAM_AHEAD = 4096
};

/* The weights come from memory once for all the rows. So that the arithmetic need not wait for them,
 * each tile fetches a line of the next panel for every lane that it reads of this one. */
typedef struct {
    const char *next;
    size_t stride; /* 0 once the next panel has been fetched */
} lookahead;

/* `rows`, `vectors` and `packing` are constants wherever this is called. */
typedef void tile_function(const sl_panel_product *product, int row, int column, lookahead ahead, int rows,
                           int vectors, sl_packing packing);

INLINE void fetch_ahead(lookahead *ahead, const char *weights, int bytes) {
    __builtin_prefetch(ahead->next, 0, 2);
    ahead->next += ahead->stride;
    UNROLLED
    for (int at = 0; at < bytes; at += LINE)
        __builtin_prefetch(weights + STREAM_AHEAD + at, 0, 3);
}

INLINE void finish_vector(const sl_panel_product *product, int row, int column, vec sum) {
    float *out = product->out + (size_t)row * product->out_stride + column;
    if (product->bias)
        sum += v_load(product->bias + column);
    if (product->accumulate)
        sum += v_load(out);
    v_store(out, product->relu ? v_max(v_all(0), sum) : sum);
}

INLINE int tile_vectors(int rows, int accumulators) {
    int fit = accumulators / rows, vectors = fit >= 16 ? 16 : fit >= 8 ? 8 : fit >= 4 ? 4 : 2;
    return vectors < PANEL_VECTORS ? vectors : PANEL_VECTORS;
}

INLINE void run_tile_row(tile_function *tile, const sl_panel_product *product, int row, size_t *fetched,
                         int rows, int accumulators, sl_packing packing) {
    const int vectors = tile_vectors(rows, accumulators);
    const char *next_panel = (const char *)product->panel + product->panel_bytes;
    /* Stores retire in order, so one that misses the cache would hold up the next tile's. */
    for (int r = row; r < row + rows; r++) {
        UNROLLED
        for (int column = 0; column < SL_PANEL; column += LINE / sizeof(float))
            __builtin_prefetch(product->out + (size_t)r * product->out_stride + column, 1, 3);
    }
    for (int column = 0; column < SL_PANEL; column += vectors * LANES) {
        bool wanted =
            (product->rows > TILE_ROWS || vectors < PANEL_VECTORS) && *fetched < product->panel_bytes;
        tile(product, row, column, (lookahead){next_panel + (wanted ? *fetched : 0), wanted ? LINE : 0}, rows,
             vectors, packing);
        *fetched += (size_t)(product->inputs / sl_inputs_per_lane(packing)) * LINE;
    }
}

INLINE void run_tiles(tile_function *tile, const sl_panel_product *shared, int accumulators, int most,
                      sl_packing packing) {
    const sl_panel_product copy = *shared, *product = &copy; /* which no store can alias */
    size_t fetched = 0;
    /* Rows are shared evenly, since a last tile of one row would cost half as much as a full one. */
    for (int row = 0, tiles = (product->rows + most - 1) / most; tiles > 0; tiles--) {
        int rows = (product->rows - row + tiles - 1) / tiles;
        if (rows == 6 && most >= 6)
            run_tile_row(tile, product, row, &fetched, 6, accumulators, packing);
        else if (rows == 5 && most >= 5)
            run_tile_row(tile, product, row, &fetched, 5, accumulators, packing);
        else if (rows == 4 && most >= 4)
            run_tile_row(tile, product, row, &fetched, 4, accumulators, packing);
        else if (rows == 3)
            run_tile_row(tile, product, row, &fetched, 3, accumulators, packing);
        else if (rows == 2)
            run_tile_row(tile, product, row, &fetched, 2, accumulators, packing);
        else
            run_tile_row(tile, product, row, &fetched, 1, accumulators, packing);
        row += rows;
    }
}

#endif
