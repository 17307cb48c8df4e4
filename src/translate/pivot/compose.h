/* One alignment from two: the first leg's, from the source to the middle text, and the last leg's, from there
 * to the target. The legs split the middle text each in its own way, so they meet by its spans. */
#ifndef SL_TRANSLATE_PIVOT_COMPOSE_H
#define SL_TRANSLATE_PIVOT_COMPOSE_H

#include "base/arena.h"
#include "searchlight/result.h"

typedef struct {
    const sl_side *source;
    const sl_output *output;
    const sl_review *review; /* of its best output, or NULL */
} sl_leg_sentence;

/* Those of a leg's sentences that become one. */
typedef struct {
    const sl_leg_sentence *sentences;
    int count;
} sl_leg;

/* Its tokens and words are those of the legs' outer sides, end to end. `*alignment` is NULL when a leg has
 * none. False when memory runs out. */
bool sl_compose_alignment(sl_leg first, sl_leg last, bool with_matrices, sl_arena *arena,
                          sl_alignment **alignment);

#endif
