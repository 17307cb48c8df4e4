/* What a row asks of the output head, and the pieces that both ways of answering share. */
#ifndef SL_NEURAL_NN_CHOICES_H
#define SL_NEURAL_NN_CHOICES_H

#include "neural/kernels/panel.h"

#include <math.h>

typedef struct {
    int32_t id;
    float logprob;
} sl_choice;

/* What one row wants. To ban tokens, ask for that many more and drop them. */
typedef struct {
    int top_count;    /* at most the vocabulary; may be 0 */
    int wanted_count; /* may be 0; with both 0 the row costs nothing */
    /* With more than 0, `top` need be right only as far as this many tokens that are not among the wanted. */
    int sure_count;
    bool exact;     /* score the whole vocabulary with the true weights, though the head has a screen */
    sl_choice *top; /* out [top_count]: best first, ties to the lowest id */
    const int32_t *wanted;  /* [wanted_count] */
    float *wanted_logprobs; /* out [wanted_count] */
    float *logprobs;        /* out [vocabulary], for a row that wants anything else; or NULL */
    float normaliser;       /* out: logit = logprob + normaliser; not finite when the model overflowed */
    float deviation;        /* out: of that from the full head's, at most */
} sl_pick;

static inline bool sl_choice_beats(sl_choice a, sl_choice b) {
    return a.logprob > b.logprob || (a.logprob == b.logprob && a.id < b.id);
}

/* `best` holds the `count` best so far, in order. */
static inline void sl_choice_offer(sl_choice *best, int count, sl_choice choice) {
    int at = count - 1;
    if (!sl_choice_beats(choice, best[at]))
        return;
    for (; at > 0 && sl_choice_beats(choice, best[at - 1]); at--)
        best[at] = best[at - 1];
    best[at] = choice;
}

static inline void sl_choices_clear(sl_choice *best, size_t count) {
    for (size_t i = 0; i < count; i++)
        best[i] = (sl_choice){INT32_MAX, -INFINITY};
}

/* The vocabulary is cut into segments of a fixed size. Each gives a row its largest logit and its sum of
 * exponentials, which are joined in order, so the normaliser is the same however the team shared them. */
enum {
    SL_VOCABULARY_SEGMENT = 4 * SL_PANEL
};

typedef struct {
    float largest, sum;
} sl_partial_sum;

/* Gives the sum of exp(logit - *largest). */
static inline double sl_partial_sums_join(const sl_partial_sum *parts, size_t stride, int count,
                                          float *largest) {
    double sum = 0;
    *largest = -INFINITY;
    for (size_t i = 0; i < (size_t)count * stride; i += stride)
        *largest = parts[i].largest > *largest ? parts[i].largest : *largest;
    for (size_t i = 0; i < (size_t)count * stride; i += stride)
        sum += parts[i].sum * expf(parts[i].largest - *largest);
    return sum;
}

#endif
