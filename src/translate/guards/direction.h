/* Marks of direction are invisible, so the model never reads them. They go across with what they enclose. */
#ifndef SL_TRANSLATE_GUARDS_DIRECTION_H
#define SL_TRANSLATE_GUARDS_DIRECTION_H

#include "text/rewrite.h"
#include "translate/guards/carried.h"

/* Adds what a pair of marks sets apart within a line, which is a name or a value put in by a program. Its
 * spans are in the normalised text. False when memory runs out. */
bool sl_carried_add_isolated(sl_carried_list *list, sl_arena *arena, const sl_rewrite *normal);

/* `span` with the marks that open before it and close after it. */
sl_span sl_with_direction_marks(sl_text text, sl_span span);

#endif
