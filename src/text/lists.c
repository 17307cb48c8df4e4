#include "text/lists.h"

#include "text/unicode.h"

enum {
    MOST_BULLETS = 8,
    MOST_DIGITS = 3,
    MOST_LEVELS = 6
};

static bool is_bullet(UChar32 c) {
    return c == 0x2022 || c == 0x2023 || c == 0x2043 || c == 0xb7 || (c >= 0x25a0 && c <= 0x25ff);
}

/* Past the spaces at `end`, or `start` when there are none: a marker is followed by one. */
static int32_t spaced(sl_text text, int32_t start, int32_t end) {
    int32_t after = sl_skip_set(text, end, " \t");
    return end > start && after > end ? after : start;
}

static int32_t skip_bullet(sl_text text, int32_t at) {
    if (at == (int32_t)text.length)
        return at;
    if (sl_starts_with(text, at, "[ ]") || sl_starts_with(text, at, "[x]"))
        return spaced(text, at, at + 3);
    int32_t end = at;
    UChar32 c = sl_char_next(text, &end);
    if (is_bullet(c))
        return sl_skip_set(text, end, " \t");
    if (sl_is_one_of(c, "#>"))
        return spaced(text, at, sl_skip_set(text, at, "#>"));
    return sl_is_one_of(c, "-*+") || c == 0x2013 || c == 0x2014 ? spaced(text, at, end) : at;
}

/* "12", "2.3" or a small letter. A capital with a full stop is more often an initial. */
static int32_t skip_ordinal(sl_text text, int32_t at, int *ordinal) {
    UChar32 c = sl_char_at(text, at);
    if ((c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z' && sl_char_at(text, at + 1) == ')')) {
        *ordinal = (c | 0x20) - 'a' + 1;
        return at + 1;
    }
    for (int level = 0; level < MOST_LEVELS; level++) {
        *ordinal = 0;
        for (int digits = 0; digits < MOST_DIGITS && sl_is_one_of(sl_char_at(text, at), "0123456789");
             digits++)
            *ordinal = *ordinal * 10 + text.bytes[at++] - '0';
        if (!*ordinal || sl_char_at(text, at) != '.' || !sl_is_digit(sl_char_at(text, at + 1)))
            break;
        at++;
    }
    return at;
}

static void add_number(sl_text text, sl_list_marker *marker) {
    int ordinal = 0;
    int32_t start = marker->end + (sl_char_at(text, marker->end) == '(');
    int32_t digits_end = skip_ordinal(text, start, &ordinal), end = digits_end;
    end += sl_char_at(text, end) == '.';
    bool bracketed = sl_char_at(text, end) == ')';
    end = spaced(text, digits_end, end + bracketed);
    if (!ordinal || end == digits_end || (start > marker->end && !bracketed))
        return;
    bool page_or_like = sl_is_letter(sl_char_at(text, start)) && !bracketed && ordinal > 8; /* "p. 5" */
    if (page_or_like)
        return;
    marker->end = end;
    marker->ordinal = ordinal;
    marker->bracketed = bracketed;
    marker->starts_item |= ordinal < 100;
}

sl_list_marker sl_list_marker_at(sl_text text, int32_t at) {
    sl_list_marker marker = {.end = at};
    for (int count = 0; count < MOST_BULLETS; count++)
        marker.end = skip_bullet(text, marker.end);
    marker.bulleted = marker.end > at;
    UChar32 first = sl_char_at(text, at);
    marker.starts_item = marker.bulleted && first != 0x2013 && first != 0x2014;
    add_number(text, &marker);
    return marker;
}
