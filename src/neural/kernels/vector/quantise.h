/* What the int8 products share in quantising their inputs. Each has its own `quantise`, and no other will do.
 */
#ifndef SL_NEURAL_KERNELS_VECTOR_QUANTISE_H
#define SL_NEURAL_KERNELS_VECTOR_QUANTISE_H

#include "neural/kernels/vector/simd.h"

/* `size` becomes 127. Gives the sum of the values. */
INLINE float round_group(const float *in, float size, sl_quantised_group *out) {
    float factor = 127 / size;
    vec sums = v_all(0);
    for (int i = 0; i < SL_GROUP; i += LANES) {
        vec whole = v_load(in + i) * factor + 0x1.8p23F - 0x1.8p23F;
        v_store_bytes(out->values + i, whole);
        sums += whole;
    }
    out->scale = size / 127;
    return v_sum(sums);
}

INLINE void quantise_by(void (*group)(const float *, sl_quantised_group *), const float *in, int count,
                        sl_quantised_group *out) {
    for (; count >= SL_GROUP; count -= SL_GROUP, in += SL_GROUP)
        group(in, out++);
    if (count) {
        float padded[SL_GROUP] = {0};
        group(memcpy(padded, in, (size_t)count * sizeof *in), out);
    }
}

#endif
