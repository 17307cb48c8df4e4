/* Finds a request's `keep` strings. They are sorted, so a place in the text costs one binary search. */
#include "base/numbers.h"
#include "base/status.h"
#include "text/normalise.h"
#include "text/unicode.h"
#include "translate/guards/carried.h"

#include <stdlib.h>

enum {
    MOST_KEPT = 4096,
    LONGEST_KEPT = 1024
};

typedef struct {
    sl_text text;
    int parent; /* the longest other key that this one starts with; -1: none */
} key;

static int compare_texts(sl_text a, sl_text b) {
    int order = memcmp(a.bytes, b.bytes, SL_MIN(a.length, b.length));
    return order ? order : (a.length > b.length) - (a.length < b.length);
}

static int compare_keys(const void *a, const void *b) {
    return compare_texts(((const key *)a)->text, ((const key *)b)->text);
}

static bool begins(sl_text text, sl_text start) {
    return start.length <= text.length && memcmp(text.bytes, start.bytes, start.length) == 0;
}

/* Returns how many distinct keys there are. */
static int link_keys(key *keys, int count) {
    qsort(keys, (size_t)count, sizeof *keys, compare_keys);
    int distinct = 0;
    for (int i = 0; i < count; i++) {
        if (distinct && sl_text_equal(keys[i].text, keys[distinct - 1].text))
            continue;
        int parent = distinct - 1;
        while (parent >= 0 && !begins(keys[i].text, keys[parent].text))
            parent = keys[parent].parent;
        keys[distinct++] = (key){keys[i].text, parent};
    }
    return distinct;
}

static bool is_word_edge(sl_text text, int32_t at) {
    return !sl_is_in_word(sl_char_before(text, at)) || !sl_is_in_word(sl_char_at(text, at));
}

/* The end of the longest key at `at`, or `at`. */
static int32_t match(const key *keys, int count, sl_text text, int32_t at) {
    sl_text rest = sl_slice(text, (sl_span){at, (int32_t)text.length});
    int low = 0;
    for (int high = count; low < high;) {
        int middle = low + (high - low) / 2;
        if (compare_texts(keys[middle].text, rest) > 0)
            high = middle;
        else
            low = middle + 1;
    }
    for (int i = low - 1; i >= 0; i = keys[i].parent)
        if (begins(rest, keys[i].text) && is_word_edge(text, at + (int32_t)keys[i].text.length))
            return at + (int32_t)keys[i].text.length;
    return at;
}

static sl_status make_keys(const sl_text *keep, int keep_count, bool straight_quotes, sl_arena *arena,
                           key *keys, int *count, sl_error *error) {
    sl_normal_form form = {true, straight_quotes, SL_SPACES_IN_LINES};
    for (int i = 0; i < keep_count; i++) {
        sl_rewrite normal;
        if (keep[i].length > LONGEST_KEPT)
            return sl_fail(error, SL_TOO_LARGE, "keep[%d] is %zu bytes long; the limit is %d", i,
                           keep[i].length, LONGEST_KEPT);
        if (!sl_is_utf8(keep[i]))
            return sl_fail(error, SL_INVALID, "keep[%d] is not valid UTF-8", i);
        if (!sl_normalise(keep[i], form, arena, &normal))
            return sl_no_memory(error);
        sl_span span = sl_trim(normal.text, sl_whole(normal.text));
        if (span.end > span.start)
            keys[(*count)++].text = sl_slice(normal.text, span);
    }
    *count = link_keys(keys, *count);
    return SL_OK;
}

sl_status sl_carried_add_kept(sl_carried_list *list, sl_arena *arena, sl_text text, const sl_text *keep,
                              int keep_count, bool straight_quotes, sl_error *error) {
    if (keep_count > MOST_KEPT)
        return sl_fail(error, SL_TOO_LARGE, "keep has %d strings; the limit is %d", keep_count, MOST_KEPT);
    sl_arena scratch = {0};
    key *keys = SL_NEW(&scratch, key, keep_count);
    int count = 0;
    sl_status status = keys ? make_keys(keep, keep_count, straight_quotes, &scratch, keys, &count, error)
                            : sl_no_memory(error);
    for (int32_t at = 0; status == SL_OK && count && at < (int32_t)text.length;) {
        sl_span found = {at, is_word_edge(text, at) ? match(keys, count, text, at) : at};
        if (found.end == at)
            sl_char_next(text, &at);
        else if (sl_carried_add(list, arena, (sl_carried){.span = found, .kind = SL_CARRY_NAME}))
            at = found.end;
        else
            status = sl_no_memory(error);
    }
    sl_arena_free(&scratch);
    return status;
}
