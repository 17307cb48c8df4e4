/* Whether a translation is about as long as its source, whatever their scripts. */
#ifndef SL_TRANSLATE_GUARDS_LENGTH_H
#define SL_TRANSLATE_GUARDS_LENGTH_H

#include "searchlight/types.h"

/* Where no spaces mark them off, an ideograph counts as one, and so do a few letters of an alphabet. */
int sl_count_words(sl_text text);

/* Of three words at most. */
bool sl_is_label(sl_text source);

/* How many bytes of `target`, in whole words, could be a translation of `source`; all, if it has not
 * grown out of proportion. */
int32_t sl_plausible_length(sl_text source, sl_text target);

/* 1 when `target` is so long that a reader should look at it, -1 when it is so short, and else 0. */
int sl_compare_lengths(sl_text source, sl_text target);

/* Whether a single word became one word said again and again. */
bool sl_stammers(sl_text source, sl_text target);

#endif
