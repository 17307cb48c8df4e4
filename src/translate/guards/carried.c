#include "translate/guards/carried.h"

#include "base/numbers.h"
#include "text/spans.h"

#include <stdlib.h>

bool sl_carried_add(sl_carried_list *list, sl_arena *arena, sl_carried item) {
    sl_carried *items = sl_grow(arena, list->items, list->count, sizeof item);
    if (!items)
        return false;
    items[list->count++] = item;
    list->items = items;
    return true;
}

static int compare(const void *left, const void *right) {
    const sl_carried *a = left, *b = right;
    if (a->span.start != b->span.start)
        return a->span.start - b->span.start;
    return a->span.end != b->span.end ? b->span.end - a->span.end : (int)a->kind - (int)b->kind;
}

void sl_carried_join(sl_carried *item, const sl_carried *next) {
    item->span.end = SL_MAX(item->span.end, next->span.end);
    item->kind = item->kind == SL_CARRY_WORD ? SL_CARRY_NAME : SL_MIN(item->kind, next->kind);
    item->is_words = item->is_address = false;
    item->ordered |= next->ordered;
    item->nested |= next->nested;
}

void sl_carried_sort(sl_carried_list *list) {
    if (list->count < 2)
        return;
    qsort(list->items, (size_t)list->count, sizeof *list->items, compare);
    int last = 0;
    for (int i = 1; i < list->count; i++)
        if (list->items[i].span.start < list->items[last].span.end)
            sl_carried_join(&list->items[last], &list->items[i]);
        else
            list->items[++last] = list->items[i];
    list->count = last + 1;
}

sl_carried_list sl_carried_within(sl_carried_list list, sl_span span) {
    int first = 0;
    for (int high = list.count; first < high;) {
        int middle = first + (high - first) / 2;
        if (list.items[middle].span.end > span.start)
            high = middle;
        else
            first = middle + 1;
    }
    int last = first;
    while (last < list.count && list.items[last].span.start < span.end)
        last++;
    return (sl_carried_list){last > first ? list.items + first : NULL, last - first};
}
