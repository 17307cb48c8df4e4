/* A request's `keep` strings. */
#ifndef SL_TRANSLATE_GUARDS_KEEP_H
#define SL_TRANSLATE_GUARDS_KEEP_H

#include "translate/guards/carried.h"
#include "translate/guards/phrases.h"

/* Checks them, and makes them ready to be found in normalised text. */
sl_status sl_keep_create(const sl_text *strings, int count, sl_normal_form form, sl_arena *arena,
                         sl_phrases *keep, sl_error *error);

/* Adds each occurrence in `text` to the list. False when memory runs out. */
bool sl_keep_find(sl_phrases keep, sl_text text, sl_arena *arena, sl_carried_list *list);

#endif
