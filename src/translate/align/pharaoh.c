#include "translate/align/pharaoh.h"

#include "base/numbers.h"

#include <stdio.h>
#include <stdlib.h>

int sl_link_compare(const void *left, const void *right) {
    const sl_link *a = left, *b = right;
    return a->source != b->source ? a->source - b->source : a->target - b->target;
}

/* A carried string that is one word here may be several chunks, and those link one to one.
 * With `pairs` NULL it only counts. */
static int pair_chunks(const sl_alignment *alignment, sl_link *pairs) {
    int count = 0;
    for (int at = 0; at < alignment->link_count; at++) {
        sl_span from = alignment->source_words[alignment->links[at].source].chunks;
        sl_span to = alignment->target_words[alignment->links[at].target].chunks;
        int parts = SL_MIN(from.end - from.start, to.end - to.start);
        for (int part = 0; pairs && part < parts; part++)
            pairs[count + part] = (sl_link){from.start + part, to.start + part, 1};
        count += parts;
    }
    return count;
}

const char *sl_pharaoh(const sl_alignment *alignment, sl_arena *arena, sl_arena *scratch) {
    sl_link *pairs = SL_NEW(scratch, sl_link, pair_chunks(alignment, NULL));
    if (!pairs)
        return NULL;
    int count = pair_chunks(alignment, pairs);
    qsort(pairs, (size_t)count, sizeof *pairs, sl_link_compare);
    char *text = SL_NEW(scratch, char, (size_t)count * sizeof "2147483647-2147483647" + 1), *end = text;
    for (int i = 0; text && i < count; i++)
        if (i == 0 || sl_link_compare(&pairs[i - 1], &pairs[i]) != 0)
            end += sprintf(end, "%s%d-%d", i ? " " : "", pairs[i].source, pairs[i].target);
    return text ? sl_arena_copy(arena, text, (size_t)(end - text)) : NULL;
}
