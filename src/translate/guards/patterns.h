/* Recognisers for sl_carried_add_patterns. Each looks ahead a bounded way, or consumes what it looked at. */
#ifndef SL_TRANSLATE_GUARDS_PATTERNS_H
#define SL_TRANSLATE_GUARDS_PATTERNS_H

#include "translate/guards/carried.h"

/* The placeholder, tag, entity, escape or code at `at`; its span is empty when there is none. */
sl_carried sl_placeholder_at(sl_text text, int32_t at);

/* Reads the word at `at` and returns its end. `*found` says whether it is a link, an address, a path or
 * an identifier. */
int32_t sl_address_at(sl_text text, int32_t at, bool *found);

#endif
