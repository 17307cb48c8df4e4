/* The output head: the best tokens and the normaliser, taken tile by tile without keeping the logits. */
#ifndef SL_NEURAL_NN_PICK_H
#define SL_NEURAL_NN_PICK_H

#include "neural/nn/linear.h"

typedef struct {
    int32_t id;
    float logprob;
} sl_choice;

/* What one row wants. To ban tokens, ask for that many more and drop them. */
typedef struct {
    int top_count;          /* at most the vocabulary; may be 0 */
    int wanted_count;       /* may be 0; with both 0 the row costs nothing */
    sl_choice *top;         /* out [top_count]: best first, ties to the lowest id */
    const int32_t *wanted;  /* [wanted_count] */
    float *wanted_logprobs; /* out [wanted_count] */
    float *logprobs;        /* out [vocabulary], for a row that wants anything else; or NULL */
    float normaliser;       /* out: logit = logprob + normaliser; not finite when the model overflowed */
} sl_pick;

/* `in` is [rows][inputs] and may be overwritten. False when scratch memory runs out. */
bool sl_pick_tokens(sl_workspace *workspace, const sl_linear *head, float *in, sl_pick *const *picks,
                    int rows);

#endif
