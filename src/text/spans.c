#include "text/spans.h"

#include <string.h>

enum {
    FIRST_CAPACITY = 8
};

void *sl_grow(sl_arena *arena, void *items, int count, size_t size) {
    bool full = count == 0 || (count >= FIRST_CAPACITY && (count & (count - 1)) == 0);
    if (!full)
        return items;
    void *larger = sl_arena_alloc(arena, count ? 2 * (size_t)count : FIRST_CAPACITY, size);
    if (larger && count)
        memcpy(larger, items, (size_t)count * size);
    return larger;
}

bool sl_spans_add(sl_spans *list, sl_arena *arena, sl_span span) {
    sl_span *spans = sl_grow(arena, list->spans, list->count, sizeof *spans);
    if (!spans)
        return false;
    spans[list->count++] = span;
    list->spans = spans;
    return true;
}

int sl_spans_after(const sl_span *spans, int count, int32_t at) {
    int low = 0, high = count;
    while (low < high) {
        int middle = low + (high - low) / 2;
        if (spans[middle].end > at)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}
