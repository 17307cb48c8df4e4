/* Finds the place of a lost stand-in from the attention paid to it and to its neighbours. */
#ifndef SL_TRANSLATE_GUARDS_PLACE_H
#define SL_TRANSLATE_GUARDS_PLACE_H

#include "translate/guards/mask.h"
#include "translate/guards/written.h"

/* Whether a token that is no part of a stand-in's copy is yet the remains of one, such as "2]". */
bool sl_is_debris(const sl_mask *mask, const sl_written *written, int token);

/* Where words of the sentence belong in a translation that lacks them: its start, or the end of a word. */
int32_t sl_place_between(const sl_mask *mask, sl_span lost, const sl_written *written);

/* Where a stand-in that the model did not copy belongs in what it wrote: a word to replace, which is the
 * model's garbled copy, or an empty span at the start of the text or the end of a word. */
sl_span sl_place_lost(const sl_mask *mask, const sl_stand_in *stand_in, const sl_written *written);

/* The stand-in of the typed start tag that stand-in `closer` ends, as in "<0>here</0>"; -1: there is none. */
int sl_find_start_tag(const sl_mask *mask, int closer);

/* The written words, outside `taken` bytes, that translate `inside`; SL_NO_SPAN when attention shows none. */
sl_span sl_place_pair(const sl_written *written, sl_span inside, const bool *taken);

#endif
