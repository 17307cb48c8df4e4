#include "translate/format/typed/links.h"

#include "base/numbers.h"
#include "text/unicode.h"

/* The first two are limits of CommonMark. */
enum {
    DEEPEST_PARENTHESES = 32,
    LONGEST_LABEL = 4 * 999,
    LONGEST_FOOTNOTE = 128
};

/* A new line may begin with the marks of the quotations that hold it. */
static int32_t skip_spaces(sl_text text, int32_t at) {
    at = sl_skip_set(text, at, " \t");
    return sl_is_one_of(sl_char_at(text, at), "\r\n") ? sl_skip_set(text, at, " \t\r\n>") : at;
}

/* The first of `stops` that has no backslash before it, or the end. */
static int32_t find_unescaped(sl_text text, int32_t at, const char *stops) {
    int32_t length = (int32_t)text.length;
    while (at < length && !sl_is_one_of(text.bytes[at], stops))
        at += 1 + (text.bytes[at] == '\\');
    return SL_MIN(at, length);
}

/* -1 when it is no destination. */
static int32_t destination_end(sl_text text, int32_t at) {
    if (sl_char_at(text, at) == '<') {
        at = find_unescaped(text, at + 1, "<>\r\n");
        return sl_char_at(text, at) == '>' ? at + 1 : -1;
    }
    for (int depth = 0; depth <= DEEPEST_PARENTHESES; at++) {
        at = find_unescaped(text, at, "() \t\r\n");
        UChar32 c = sl_char_at(text, at);
        if (c != '(' && (c != ')' || depth == 0))
            return depth == 0 ? at : -1;
        depth += c == '(' ? 1 : -1;
    }
    return -1;
}

int32_t sl_link_destination_end(sl_text text, int32_t at, sl_span *title) {
    *title = (sl_span){0, 0};
    int32_t end = sl_char_at(text, at) == '(' ? destination_end(text, skip_spaces(text, at + 1)) : -1;
    if (end < 0)
        return at;
    int32_t next = skip_spaces(text, end);
    UChar32 quote = sl_char_at(text, next);
    if (next > end && sl_is_one_of(quote, "\"'(")) {
        sl_span inside = {next + 1, find_unescaped(text, next + 1,
                                                   quote == '"'   ? "\""
                                                   : quote == '(' ? "()"
                                                                  : "'")};
        if (sl_char_at(text, inside.end) != (quote == '(' ? ')' : quote))
            return at;
        next = skip_spaces(text, inside.end + 1);
        *title = sl_char_at(text, next) == ')' ? inside : *title;
    }
    return sl_char_at(text, next) == ')' ? next + 1 : at;
}

int32_t sl_link_label_end(sl_text text, int32_t at) {
    if (sl_char_at(text, at) != '[')
        return at;
    int32_t end = find_unescaped(text, at + 1, "[]");
    return sl_char_at(text, end) == ']' && end - at <= LONGEST_LABEL ? end + 1 : at;
}

int32_t sl_footnote_end(sl_text text, int32_t at) {
    if (!sl_starts_with(text, at, "[^"))
        return at;
    int32_t end = find_unescaped(text, at + 2, "[] \t\r\n|");
    return end > at + 2 && end - at <= LONGEST_FOOTNOTE && sl_char_at(text, end) == ']' ? end + 1 : at;
}
