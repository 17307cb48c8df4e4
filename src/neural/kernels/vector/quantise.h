/* Quantises a row group by group. The including file gives choose_step and round_group, for its own product.
 */
#ifndef SL_NEURAL_KERNELS_VECTOR_QUANTISE_H
#define SL_NEURAL_KERNELS_VECTOR_QUANTISE_H

#include "neural/kernels/vector/simd.h"

/* A step is the end of a long chain, so all are found before any is used. */
static void quantise(const float *in, int count, float strand_norm, sl_quantised_group *out) {
    size_t whole = (size_t)count / SL_GROUP, rest = (size_t)count % SL_GROUP;
    for (size_t g = 0; g < whole; g++)
        out[g].scale = choose_step(in + g * SL_GROUP, strand_norm);
    for (size_t g = 0; g < whole; g++)
        round_group(in + g * SL_GROUP, &out[g]);
    if (rest) {
        float padded[SL_GROUP] = {0};
        memcpy(padded, in + whole * SL_GROUP, rest * sizeof *in);
        out[whole].scale = choose_step(padded, strand_norm);
        round_group(padded, &out[whole]);
    }
}

#endif
