/* From a sentence's attention to its words and the links between them. */
#ifndef SL_TRANSLATE_ALIGN_LINKS_H
#define SL_TRANSLATE_ALIGN_LINKS_H

#include "translate/align/profile.h"
#include "translate/align/vote.h"

#define SL_LINK_THRESHOLD 0.5f

/* All that was found about one sentence pair. */
typedef struct {
    const sl_profile *profile;
    sl_observed observed;
    sl_grid grid;
    sl_evidence evidence;
    sl_vote vote;        /* taken only for a profile with a network */
    sl_link *candidates; /* by source and then target; a weight is a probability */
    int candidate_count;
    const char *reverse_model; /* the id of the one that had a say, or NULL */
    /* For each word, one more than the index of its copy on the other side; 0: it was not carried. */
    int *source_copies, *target_copies;
} sl_linking;

/* All but `arena` is borrowed, and `linking` must not move. With no matrix observed, for a sentence that was
 * copied, each word links to itself. */
sl_status sl_linking_create(const sl_profile *profile, sl_observed observed, sl_spelled source,
                            sl_spelled target, sl_arena *arena, sl_linking *linking, sl_error *error);

/* Averages each pair's probability with that in `result`, whose one sentence aligns the target to the source.
 * It is passed over if its guards made other words of the texts. False when memory runs out. */
bool sl_linking_add_reverse(sl_linking *linking, const sl_result *result, sl_arena *arena);

/* Fills `alignment`; its two matrices only `with_matrices`. The profile's heads and the words' texts are
 * borrowed, and the rest is in `arena`. A word's span is in bytes of its side's text. */
sl_status sl_linking_write(const sl_linking *linking, bool with_matrices, sl_arena *arena,
                           sl_alignment *alignment, sl_error *error);

#endif
