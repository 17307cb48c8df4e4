/* What a model did as it wrote a target. */
#ifndef SL_TRANSLATE_ALIGN_OBSERVED_H
#define SL_TRANSLATE_ALIGN_OBSERVED_H

#include "searchlight/types.h"

enum {
    SL_HEAD_ROOT_SCALE = 255
};

/* The cross-attention of every head, a byte for each weight. */
typedef struct {
    /* [step][source token][count]: the root of a weight, which keeps the small ones apart, times the scale.
     * NULL: they were not rebuilt. */
    uint8_t *roots;
    int count; /* layers times heads */
} sl_all_heads;

static inline size_t sl_all_heads_bytes(int count, int steps, int length) {
    return (size_t)count * (size_t)steps * (size_t)length;
}

typedef struct {
    const float *matrix;   /* [step][source token]: the profile's heads, mixed */
    sl_all_heads heads;    /* needed by a profile with a network */
    const float *logprobs; /* [step] */
    const char *language;  /* the target's; NULL when unknown */
} sl_observed;

#endif
