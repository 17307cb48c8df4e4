/* From a sentence's token matrix to its words and the links between them. */
#ifndef SL_TRANSLATE_ALIGN_LINKS_H
#define SL_TRANSLATE_ALIGN_LINKS_H

#include "translate/align/profile.h"
#include "translate/align/spelled.h"

/* Fills `alignment` from `matrix`, [target.count][source.count]; its two matrices only `with_matrices`. The
 * matrix, the profile's heads and the words' texts are borrowed; the rest is in `arena`. A word's span is in
 * bytes of its side's text. With a NULL `matrix`, for a sentence that was copied, each word links to itself.
 */
sl_status sl_align_words(const sl_profile *profile, const float *matrix, sl_spelled source, sl_spelled target,
                         bool with_matrices, sl_arena *arena, sl_alignment *alignment, sl_error *error);

#endif
