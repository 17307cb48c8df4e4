/* Lists the inputs of a sparse product, with no branch on any of them. */
#ifndef SL_NEURAL_KERNELS_VECTOR_NONZEROS_H
#define SL_NEURAL_KERNELS_VECTOR_NONZEROS_H

#include "neural/kernels/vector/simd.h"

#include <float.h>

enum {
    LISTED_TOGETHER = 1024
};

/* Rounds the listed values from `first` on, as far as they fill groups. Gives how many it took. */
INLINE int round_nonzeros(const float *values, int count, int first, sl_sparse_row row) {
    int groups = count / SL_NONZERO_GROUP;
    float factors[LISTED_TOGETHER / SL_NONZERO_GROUP + 1];
    for (int g = 0; g < groups; g++) {
        vec sizes = v_all(1e-30F);
        UNROLLED
        for (int i = 0; i < SL_NONZERO_GROUP; i += LANES)
            sizes = v_max(sizes, v_load(values + g * SL_NONZERO_GROUP + i));
        float largest = v_largest(sizes);
        factors[g] = 127 / largest;
        row.scales[first / SL_NONZERO_GROUP + g] = largest * (1.0F / 127);
    }
    for (int g = 0; g < groups; g++) {
        UNROLLED
        for (int i = g * SL_NONZERO_GROUP; i < (g + 1) * SL_NONZERO_GROUP; i += LANES)
            v_store_bytes(row.values + first + i, v_load(values + i) * factors[g]);
    }
    return groups * SL_NONZERO_GROUP;
}

static void list_nonzeros(const float *in, int count, sl_sparse_row *shared) {
    const sl_sparse_row row = *shared; /* which no store can alias */
    float values[LISTED_TOGETHER + 2 * SL_NONZERO_GROUP];
    int listed = 0, waiting = 0;
    ivec inputs;
    for (int lane = 0; lane < LANES; lane++)
        inputs[lane] = lane;
    for (int start = 0; start < count; start += LISTED_TOGETHER) {
        int end = start + LISTED_TOGETHER < count ? start + LISTED_TOGETHER : count;
        for (int i = start; i < end; i += LANES, inputs += LANES) {
            vec x = v_load_some(in + i, end - i, 0);
            uint32_t bits = v_not_below(x, v_all(FLT_MIN));
            v_store(values + waiting, v_keep(x, bits));
            v_store(row.inputs + listed + waiting, v_keep((vec)inputs, bits));
            waiting += __builtin_popcount(bits);
        }
        memset(values + waiting, 0, SL_NONZERO_GROUP * sizeof *values);
        int whole = end == count ? waiting + SL_NONZERO_GROUP - 1 : waiting;
        int taken = row.values ? round_nonzeros(values, whole, listed, row) : waiting;
        if (end < count) {
            memmove(values, values + taken, SL_NONZERO_GROUP * sizeof *values);
            listed += taken;
            waiting -= taken;
        }
    }
    shared->count = listed + waiting;
    memset(row.inputs + shared->count, 0, SL_NONZEROS_SPARE * sizeof *row.inputs);
}

#endif
