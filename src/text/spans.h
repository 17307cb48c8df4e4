/* A list of spans that grows in an arena. A zeroed list is empty. */
#ifndef SL_TEXT_SPANS_H
#define SL_TEXT_SPANS_H

#include "base/arena.h"

/* `items`, or a larger copy of it, with room for item number `count`; NULL when memory runs out.
 * It must have been grown by this function alone, one item at a time. */
void *sl_grow(sl_arena *arena, void *items, int count, size_t size);

typedef struct {
    int count;
    sl_span *spans;
} sl_spans;

bool sl_spans_add(sl_spans *list, sl_arena *arena, sl_span span);
/* Of spans that are in order and apart, the first that ends after `at`; `count` when none does. */
int sl_spans_after(const sl_span *spans, int count, int32_t at);

#endif
