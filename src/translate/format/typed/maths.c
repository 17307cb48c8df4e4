#include "translate/format/typed/maths.h"

#include "base/numbers.h"
#include "text/unicode.h"

enum {
    LONGEST_INLINE = 1024,
    LONGEST_DISPLAY = 16384,
    LONGEST_NAME = 16
};

static bool is_empty_line_at(sl_text text, int32_t at) {
    return text.bytes[at] == '\n' && sl_char_at(text, sl_skip_set(text, at + 1, " \t\r")) == '\n';
}

/* A second `open` ends the search, so that many of them cost no more than one. */
static int32_t find_closer(sl_text text, int32_t start, sl_text open, sl_text close) {
    int32_t limit = (int32_t)SL_MIN(text.length, (size_t)start + LONGEST_DISPLAY);
    for (int32_t at = start + (int32_t)open.length; at < limit && !is_empty_line_at(text, at); at++) {
        size_t left = text.length - (size_t)at;
        if (left >= close.length && memcmp(text.bytes + at, close.bytes, close.length) == 0)
            return at > start + (int32_t)open.length ? at + (int32_t)close.length : start;
        if (left >= open.length && memcmp(text.bytes + at, open.bytes, open.length) == 0)
            break;
        at += text.bytes[at] == '\\';
    }
    return start;
}

/* Pandoc's rule: no space just inside either dollar sign, and no digit just after the second. */
static int32_t inline_end(sl_text text, int32_t start) {
    UChar32 first = sl_char_at(text, start + 1);
    if (first < 0 || sl_is_space(first) || sl_is_one_of(first, ",.;:)") ||
        (sl_is_in_word(sl_char_before(text, start)) && !sl_starts_with(text, SL_MAX(start - 2, 0), "\\N")))
        return start;
    int32_t at = start + 1, limit = (int32_t)SL_MIN(text.length, (size_t)start + LONGEST_INLINE);
    while (at < limit && !sl_is_one_of(text.bytes[at], "$\r\n"))
        at += 1 + (text.bytes[at] == '\\');
    if (at >= limit || text.bytes[at] != '$' || sl_is_space(sl_char_before(text, at)))
        return start;
    UChar32 after = sl_char_at(text, at + 1);
    bool starts_another = sl_is_digit(after) || sl_is_upper(after) || sl_is_one_of(after, "{(") ||
                          (sl_is_in_word(after) && !sl_is_wordy(sl_char_before(text, at)) &&
                           !sl_is_one_of(text.bytes[at - 1], "})"));
    return starts_another ? start : at + 1;
}

static int32_t environment_end(sl_text text, int32_t start) {
    sl_span name = {start + (int32_t)strlen("\\begin{"), 0};
    name.end = sl_skip_set(text, name.start, "abcdefghijklmnopqrstuvwxyz");
    int32_t brace = name.end + (sl_char_at(text, name.end) == '*');
    if (name.end - name.start > LONGEST_NAME || sl_char_at(text, brace) != '}' ||
        !sl_is_listed(sl_slice(text, name), " equation align alignat aligned gather multline eqnarray math "
                                            "displaymath split cases array matrix pmatrix bmatrix vmatrix "))
        return start;
    char close[LONGEST_NAME + sizeof "\\end{*}"] = "\\end{";
    size_t length = strlen(close), rest = (size_t)(brace + 1 - name.start);
    memcpy(close + length, text.bytes + name.start, rest);
    return find_closer(text, start, sl_slice(text, (sl_span){start, brace + 1}),
                       (sl_text){close, length + rest});
}

int32_t sl_maths_end(sl_text text, int32_t at) {
    if (sl_char_before(text, at) == '\\')
        return at;
    if (sl_starts_with(text, at, "$$"))
        return find_closer(text, at, SL_TEXT("$$"), SL_TEXT("$$"));
    if (sl_starts_with(text, at, "\\("))
        return find_closer(text, at, SL_TEXT("\\("), SL_TEXT("\\)"));
    if (sl_starts_with(text, at, "\\["))
        return find_closer(text, at, SL_TEXT("\\["), SL_TEXT("\\]"));
    if (sl_starts_with(text, at, "\\begin{"))
        return environment_end(text, at);
    return text.bytes[at] == '$' ? inline_end(text, at) : at;
}
