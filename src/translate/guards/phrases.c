#include "translate/guards/phrases.h"

#include "base/numbers.h"
#include "text/unicode.h"

#include <stdlib.h>

bool sl_phrase_normalise(sl_text given, sl_normal_form form, sl_arena *arena, sl_text *normal) {
    sl_rewrite rewrite;
    if (!sl_normalise(given, form, arena, &rewrite))
        return false;
    *normal = sl_slice(rewrite.text, sl_trim(rewrite.text, sl_whole(rewrite.text)));
    return true;
}

static int compare_texts(sl_text a, sl_text b) {
    int order = memcmp(a.bytes, b.bytes, SL_MIN(a.length, b.length));
    return order ? order : (a.length > b.length) - (a.length < b.length);
}

static int compare_phrases(const void *left, const void *right) {
    const sl_phrase *a = left, *b = right;
    int order = compare_texts(a->text, b->text);
    return order ? order : a->index - b->index;
}

static size_t shared_length(sl_text a, sl_text b) {
    enum {
        BLOCK = 64
    };
    size_t length = 0, most = SL_MIN(a.length, b.length);
    while (length + BLOCK <= most && memcmp(a.bytes + length, b.bytes + length, BLOCK) == 0)
        length += BLOCK;
    while (length < most && a.bytes[length] == b.bytes[length])
        length++;
    return length;
}

/* The longest phrase that `text` starts with, among number `last` and its parents; -1: none. */
static int longest_start(const sl_phrase *items, int last, sl_text text) {
    size_t shared = last < 0 ? 0 : shared_length(items[last].text, text);
    while (last >= 0 && items[last].text.length > shared)
        last = items[last].parent;
    return last;
}

void sl_phrases_sort(sl_phrases *phrases) {
    sl_phrase *items = phrases->items;
    qsort(items, (size_t)phrases->count, sizeof *items, compare_phrases);
    int distinct = 0;
    for (int i = 0; i < phrases->count; i++) {
        if (distinct && sl_text_equal(items[i].text, items[distinct - 1].text))
            continue;
        items[distinct] = items[i];
        items[distinct].parent = longest_start(items, distinct - 1, items[i].text);
        distinct++;
    }
    phrases->count = distinct;
}

static bool is_word_edge(sl_text text, int32_t at) {
    return !sl_is_in_word(sl_char_before(text, at)) || !sl_is_in_word(sl_char_at(text, at));
}

const sl_phrase *sl_phrase_in(sl_phrases phrases, sl_text text, sl_span room) {
    int32_t at = room.start;
    if (!is_word_edge(text, at))
        return NULL;
    sl_text rest = sl_slice(text, room);
    int low = 0;
    for (int high = phrases.count; low < high;) {
        int middle = low + (high - low) / 2;
        if (compare_texts(phrases.items[middle].text, rest) > 0)
            high = middle;
        else
            low = middle + 1;
    }
    for (int i = longest_start(phrases.items, low - 1, rest); i >= 0; i = phrases.items[i].parent)
        if (is_word_edge(text, at + (int32_t)phrases.items[i].text.length))
            return &phrases.items[i];
    return NULL;
}
