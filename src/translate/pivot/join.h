/* Makes one result of a translation into a middle language and the translation of that. Sentences that share
 * any of the middle text become one sentence. */
#ifndef SL_TRANSLATE_PIVOT_JOIN_H
#define SL_TRANSLATE_PIVOT_JOIN_H

#include "base/arena.h"
#include "searchlight/result.h"

typedef struct sl_pivot sl_pivot;

/* Sizes `joined` and gives it its translation. It borrows from both legs. These return NULL or false when
 * memory runs out. */
sl_pivot *sl_pivot_create(const sl_request *request, const sl_item *item, const sl_result *first,
                          const sl_result *last, sl_arena *arena, sl_result *joined);
/* Fills one of its sentences. */
bool sl_pivot_join(const sl_pivot *pivot, int sentence);

#endif
