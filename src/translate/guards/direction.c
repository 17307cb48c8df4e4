#include "translate/guards/direction.h"

#include "text/unicode.h"

static bool closes(UChar32 c) {
    return c == 0x202c || c == 0x2069;
}

static bool opens(UChar32 c) {
    return (c >= 0x202a && c <= 0x202e && !closes(c)) || (c >= 0x2066 && c <= 0x2068);
}

static bool may_lead(UChar32 c) {
    return sl_is_direction_mark(c) && !closes(c);
}

static bool may_follow(UChar32 c) {
    return sl_is_direction_mark(c) && !opens(c);
}

sl_span sl_with_direction_marks(sl_text text, sl_span span) {
    return (sl_span){sl_skip_back(text, span.start, may_lead), sl_skip(text, span.end, may_follow)};
}

static bool is_filler(UChar32 c) {
    return !sl_is_wordy(c) && !sl_is_line_end(c) && !opens(c) && !closes(c);
}

/* A pair around a whole line only says which way it runs. */
static bool is_within_line(sl_text text, sl_span pair) {
    UChar32 before = sl_char_before(text, sl_skip_back(text, pair.start, is_filler));
    UChar32 after = sl_char_at(text, sl_skip(text, pair.end, is_filler));
    return (before >= 0 && !sl_is_line_end(before)) || (after >= 0 && !sl_is_line_end(after));
}

bool sl_carried_add_isolated(sl_carried_list *list, sl_arena *arena, const sl_rewrite *normal) {
    sl_text text = normal->origin;
    for (int32_t at = 0, start = 0, depth = 0; normal->count && at < (int32_t)text.length;) {
        int32_t here = at;
        UChar32 c = sl_char_next(text, &at);
        depth = sl_is_line_end(c) ? 0 : depth;
        start = opens(c) && depth++ == 0 ? here : start;
        if (!closes(c) || !depth || --depth || !is_within_line(text, (sl_span){start, at}))
            continue;
        sl_span span = sl_trim(normal->text, sl_rewrite_forward(normal, (sl_span){start, at}));
        if (span.start < span.end &&
            !sl_carried_add(list, arena,
                            (sl_carried){.span = span,
                                         .kind = SL_CARRY_NAME,
                                         .counts = sl_is_digit(sl_char_at(normal->text, span.start))}))
            return false;
    }
    return true;
}
