/* What each leg of a translation through a middle language is asked. Whatever shapes the final text, such as
 * its length, its beginning or its alternatives, is for the last leg alone. The caller sets the languages and
 * the items. */
#ifndef SL_TRANSLATE_PIVOT_LEGS_H
#define SL_TRANSLATE_PIVOT_LEGS_H

#include "base/arena.h"
#include "searchlight/result.h"

sl_request sl_first_leg_request(const sl_request *whole);
sl_item sl_first_leg_item(const sl_item *whole);

/* False when memory runs out. */
bool sl_last_leg_request(const sl_request *whole, sl_arena *arena, sl_request *last);
sl_item sl_last_leg_item(const sl_item *whole, const sl_result *first);

#endif
