/* Signs that a translation holds more or less than its source. */
#ifndef SL_TRANSLATE_GUARDS_CHECKS_H
#define SL_TRANSLATE_GUARDS_CHECKS_H

#include "translate/guards/length.h"
#include "translate/guards/restore.h"

/* How many numbers of `source`, of at least `digits` digits, `target` lacks. Separators do not count. */
int sl_count_missing_numbers(sl_text source, sl_text target, int digits);

/* How many currency signs of `source` are in `target` neither as signs nor by name. 0 for a language whose
 * names for them are not known. */
int sl_count_missing_currencies(sl_text source, sl_text target, const char *language);

/* Whether the translation has a letter outside what was carried across. */
bool sl_has_own_words(const sl_mask *mask, const sl_restored *restored);

/* The longest run of the sentence's words to which the translation paid next to no attention, if it is
 * long enough to be an omission; else SL_NO_SPAN. */
sl_span sl_find_untranslated(sl_text sentence, const sl_written *written);

#endif
