#include "translate/guards/keep.h"

#include "base/status.h"
#include "text/unicode.h"

enum {
    MOST_KEPT = 4096,
    LONGEST_KEPT = 1024,
    LONGEST_PLAIN = 64
};

sl_status sl_keep_create(const sl_text *strings, int count, sl_normal_form form, sl_arena *arena,
                         sl_phrases *keep, sl_error *error) {
    if (count > MOST_KEPT)
        return sl_fail(error, SL_TOO_LARGE, "keep has %d strings; the limit is %d", count, MOST_KEPT);
    *keep = (sl_phrases){SL_NEW(arena, sl_phrase, count), 0};
    if (!keep->items)
        return sl_no_memory(error);
    for (int i = 0; i < count; i++) {
        if (strings[i].length > LONGEST_KEPT)
            return sl_fail(error, SL_TOO_LARGE, "keep[%d] is %zu bytes long; the limit is %d", i,
                           strings[i].length, LONGEST_KEPT);
        if (!sl_is_utf8(strings[i]))
            return sl_fail(error, SL_INVALID, "keep[%d] is not valid UTF-8", i);
        sl_text normal;
        if (!sl_phrase_normalise(strings[i], form, arena, &normal))
            return sl_no_memory(error);
        if (normal.length)
            keep->items[keep->count++] = (sl_phrase){.text = normal, .index = i};
    }
    sl_phrases_sort(keep);
    return SL_OK;
}

static bool is_in_name(UChar32 c) {
    return sl_is_wordy(c) || c == ' ' || c == '-';
}

static bool is_plain(sl_text kept) {
    return kept.length <= LONGEST_PLAIN && sl_is_letter(sl_char_at(kept, 0)) &&
           sl_skip(kept, 0, is_in_name) == (int32_t)kept.length;
}

bool sl_keep_find(sl_phrases keep, sl_text text, sl_arena *arena, sl_carried_list *list) {
    for (int32_t at = 0; keep.count && at < (int32_t)text.length;) {
        const sl_phrase *found = sl_phrase_in(keep, text, (sl_span){at, (int32_t)text.length});
        if (!found) {
            sl_char_next(text, &at);
            continue;
        }
        sl_span span = {at, at + (int32_t)found->text.length};
        if (!sl_carried_add(
                list, arena,
                (sl_carried){.span = span, .kind = SL_CARRY_NAME, .is_words = is_plain(found->text)}))
            return false;
        at = span.end;
    }
    return true;
}
