/* One group's integer sums, for a processor that multiplies signed bytes. The including file gives
 *   DOT_SHIFTS_WEIGHTS, whether v_dot takes the weights as they are stored, unsigned;
 *   v_dot(sums, weights, inputs), which adds to each lane the products of its four bytes. */
#ifndef SL_NEURAL_KERNELS_VECTOR_SUM_GROUP_H
#define SL_NEURAL_KERNELS_VECTOR_SUM_GROUP_H

#include "neural/kernels/vector/tiles.h"

#include <math.h>

enum {
    DOT_ROWS = TILE_ROWS
};

INLINE float choose_step(const float *in, float strand_norm) {
    (void)strand_norm;
    vec largest = v_all(1e-30F);
    for (int i = 0; i < SL_GROUP; i += LANES)
        largest = v_max(largest, v_abs(v_load(in + i)));
    return v_largest(largest) / 127;
}

INLINE void round_group(const float *in, sl_quantised_group *out) {
    float factor = 1 / out->scale;
    vec sums = v_all(0);
    for (int i = 0; i < SL_GROUP; i += LANES) {
        vec whole = v_load(in + i) * factor + 0x1.8p23F - 0x1.8p23F;
        v_store_bytes(out->values + i, whole);
        sums += whole;
    }
    float sum = v_sum(sums);
    out->scale += sum * 0; /* NaN, which the maximum lost */
    out->offset = isnan(sum) ? 0 : -128 * (int32_t)sum;
}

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
                uvec weights = (uvec)v_load(lanes + v * sizeof(vec)) ^ (DOT_SHIFTS_WEIGHTS ? 0 : 0x80808080);
                sums[r * vectors + v] = v_dot(sums[r * vectors + v], (ivec)weights, (ivec){0} + four);
            }
        }
    }
}

#endif
