/* Answers one row from its coarse logits. The true weights score only the tokens that could be among the
 * best, those that are asked for, and a sample that corrects the normaliser.
 *
 * A coarse logit's error is a sum of hundreds of roundings, whose deviation is known. No token is passed over
 * that comes within eight deviations of the best few's true logits, or five in int8. Each token joins the
 * sample with a chance in proportion to its coarse probability, so the corrected normaliser has no bias, and
 * its deviation is held to 1.5e-4, or 0.01 in int8. A row that would need too many tokens, or whose errors
 * prove larger than that, is not answered. All of this follows from the row alone. */
#ifndef SL_NEURAL_NN_SHORTLIST_H
#define SL_NEURAL_NN_SHORTLIST_H

#include "neural/nn/choices.h"
#include "neural/nn/linear.h"

typedef struct {
    const sl_linear *head;
    const float *in;                  /* the head's input */
    const sl_quantised_group *groups; /* the same, for an int8 head */
    const float *logits;              /* [vocabulary] */
    const sl_partial_sum *partials;   /* [segments] */
    float common;                     /* what every coarse logit lacks */
    float deviation;                  /* of a coarse logit, for a token of mean size */
    bool independent; /* each token's error is its own, so that those of the unlikely ones cancel unsampled */
} sl_coarse_row;

/* Whether the partials need their sums. Logits coarser than this say little of the normaliser, and the sample
 * must give all of it. */
static inline bool sl_is_summed(const sl_coarse_row *row) {
    return row->deviation < 0.9F;
}

typedef enum {
    SL_ROW_UNANSWERED,
    SL_ROW_ANSWERED,
    SL_ROW_FLAT, /* in float32: its sample would cost more than making its errors independent */
} sl_row_outcome;

size_t sl_shortlist_room(int vocabulary); /* in bytes, of whole cache lines */
sl_row_outcome sl_shortlist_answer(const sl_coarse_row *row, void *room, sl_pick *pick);

#endif
