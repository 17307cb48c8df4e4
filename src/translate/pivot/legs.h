/* What each leg of a translation through a middle language is asked. Whatever shapes the final text, such as
 * its length, its beginning or its alternatives, is for the last leg alone. The caller sets the languages and
 * the items. */
#ifndef SL_TRANSLATE_PIVOT_LEGS_H
#define SL_TRANSLATE_PIVOT_LEGS_H

#include "base/arena.h"
#include "searchlight/result.h"

sl_request sl_first_leg_request(const sl_request *whole);
sl_item sl_first_leg_item(const sl_item *whole);

sl_request sl_last_leg_request(const sl_request *whole);
/* The glossary was applied in the first leg, so the last has to keep the terms that a result of it holds.
 * Call it for each. False when memory runs out. */
bool sl_last_leg_keep_terms(sl_request *last, const sl_result *first, sl_arena *arena);
sl_item sl_last_leg_item(const sl_item *whole, const sl_result *first);

#endif
