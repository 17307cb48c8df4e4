/* The one attention function: score, softmax, blend, with an edit possible at each stage. */
#ifndef SL_NEURAL_NN_ATTENTION_H
#define SL_NEURAL_NN_ATTENTION_H

#include "neural/kernels/kernels.h"
#include "neural/nn/edits.h"

typedef struct {
    const float *query; /* [keys.width] */
    sl_vectors keys, values;
    int count;
    float scale;
    const float *bias;     /* [count], added to the scores; or NULL */
    const float *additive; /* [keys.width]: a score is additive · tanh(query + key); or NULL */
    const float *scores;   /* [count], taken in place of query and keys; or NULL */
    sl_edits edits;
    sl_site site;
} sl_attention;

typedef struct {
    float *weights;     /* [count]; always needed */
    float *scores;      /* [count] or NULL */
    float *context;     /* [values.width] or NULL */
    const float *query; /* set to the one used, which an edit may have replaced */
    bool ablated;       /* set */
} sl_attended;

/* Scores that overflow give weights that are not finite; whoever reports them checks. */
void sl_attention_run(const sl_attention *attention, sl_attended *out);
/* The last stage alone, for a head that ran without a `context`. */
void sl_attention_blend(const sl_attention *attention, const sl_attended *attended, float *context);

/* In bits. */
float sl_entropy(const float *weights, int count);

#endif
