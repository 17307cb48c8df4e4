/* The result for a text that is in the target language already: one copied sentence, which no model read. */
#ifndef SL_TRANSLATE_PIVOT_UNCHANGED_H
#define SL_TRANSLATE_PIVOT_UNCHANGED_H

#include "base/arena.h"
#include "searchlight/result.h"

sl_status sl_leave_unchanged(const sl_request *request, const sl_item *item, sl_arena *arena,
                             sl_result *result, sl_error *error);

#endif
