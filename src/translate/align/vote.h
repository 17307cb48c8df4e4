/* Nothing is known of the heads of a model that was never calibrated. But those that agree with its mix over
 * a sentence are the ones that align, so their vote is evidence in any model, and mends a poor mix. */
#ifndef SL_TRANSLATE_ALIGN_VOTE_H
#define SL_TRANSLATE_ALIGN_VOTE_H

#include "translate/align/evidence.h"
#include "translate/align/views.h"

typedef struct {
    sl_views views;
    float *parts; /* [views.count]: the unshifted ones sum to 1, and so do the shifted */
    /* From 0 to 1, of the unshifted views and of the shifted. Where one kind hardly agrees with the mix, as a
     * recurrent model's only head does not when it is shifted, the other kind votes in its place. */
    float trust[2];
} sl_vote;

/* Weighs the views, and blends them into `evidence`. False when memory runs out. */
bool sl_vote_take(const sl_grid *grid, sl_all_heads heads, sl_evidence *evidence, sl_arena *arena,
                  sl_vote *vote);

#endif
