/* From a sentence's token matrix to its words and the links between them. */
#ifndef SL_TRANSLATE_ALIGN_LINKS_H
#define SL_TRANSLATE_ALIGN_LINKS_H

#include "translate/align/profile.h"

/* One side of a sentence, as plain text. */
typedef struct {
    sl_text text;
    const sl_span *spans; /* [count]: each token's bytes in `text`, or SL_NO_SPAN; they may overlap */
    int count;
    /* Strings that were carried across: the i-th of the source is the i-th of the target, and their words
     * link one to one; a long one is a single word. One that is SL_NO_SPAN on either side is passed over. */
    const sl_span *carried;
    int carried_count;
} sl_spelled;

/* Fills `alignment` from `matrix`, [target.count][source.count]; its two matrices only `with_matrices`. The
 * matrix, the profile's heads and the words' texts are borrowed; the rest is in `arena`. A word's span is in
 * bytes of its side's text. With a NULL `matrix`, for a sentence that was copied, each word links to itself.
 */
sl_status sl_align_words(const sl_profile *profile, const float *matrix, sl_spelled source, sl_spelled target,
                         bool with_matrices, sl_arena *arena, sl_alignment *alignment, sl_error *error);

#endif
