#include "text/unicode.h"

UChar32 sl_char_next(sl_text text, int32_t *at) {
    UChar32 c;
    U8_NEXT((const uint8_t *)text.bytes, *at, (int32_t)text.length, c);
    return c;
}

UChar32 sl_char_previous(sl_text text, int32_t *at) {
    UChar32 c;
    U8_PREV((const uint8_t *)text.bytes, 0, *at, c);
    return c;
}

bool sl_is_invisible(UChar32 c) {
    bool is_tag = c >= 0xe0020 && c <= 0xe007f; /* spells a region's flag */
    if (c < 0xad || c == 0x200c || c == 0x200d || is_tag)
        return false;
    return u_hasBinaryProperty(c, UCHAR_DEFAULT_IGNORABLE_CODE_POINT) &&
           !u_hasBinaryProperty(c, UCHAR_VARIATION_SELECTOR);
}

bool sl_is_unspaced(UChar32 c) {
    if (c < 0xe00)
        return false;
    int kind = u_getIntPropertyValue(c, UCHAR_LINE_BREAK);
    return kind == U_LB_IDEOGRAPHIC || kind == U_LB_COMPLEX_CONTEXT ||
           kind == U_LB_CONDITIONAL_JAPANESE_STARTER;
}

int32_t sl_skip(sl_text text, int32_t at, bool (*test)(UChar32)) {
    for (int32_t next = at; next < (int32_t)text.length && test(sl_char_next(text, &next));)
        at = next;
    return at;
}

int32_t sl_skip_back(sl_text text, int32_t at, bool (*test)(UChar32)) {
    for (int32_t next = at; next > 0 && test(sl_char_previous(text, &next));)
        at = next;
    return at;
}

int32_t sl_skip_set(sl_text text, int32_t at, const char *set) {
    while (at < (int32_t)text.length && sl_is_one_of(text.bytes[at], set))
        at++;
    return at;
}

bool sl_starts_with(sl_text text, int32_t at, const char *start) {
    size_t length = strlen(start);
    return (size_t)at + length <= text.length && memcmp(text.bytes + at, start, length) == 0;
}

bool sl_is_listed(sl_text word, const char *list) {
    char key[32] = " ";
    if (!word.length || word.length > sizeof key - 3 || memchr(word.bytes, 0, word.length))
        return false;
    for (size_t i = 0; i < word.length; i++)
        key[i + 1] =
            (char)(word.bytes[i] >= 'A' && word.bytes[i] <= 'Z' ? word.bytes[i] + 32 : word.bytes[i]);
    key[word.length + 1] = ' ';
    return strstr(list, key);
}

static bool is_blank(UChar32 c) {
    return sl_is_space(c) || sl_is_invisible(c);
}

sl_span sl_trim(sl_text text, sl_span span) {
    for (int32_t at = span.start; at < span.end && is_blank(sl_char_next(text, &at));)
        span.start = at;
    for (int32_t at = span.end; at > span.start && is_blank(sl_char_previous(text, &at));)
        span.end = at;
    return span;
}

bool sl_has_letter(sl_text text) {
    for (int32_t at = 0; at < (int32_t)text.length;)
        if (sl_is_letter(sl_char_next(text, &at)))
            return true;
    return false;
}

bool sl_has_small_letter(sl_text text) {
    for (int32_t at = 0; at < (int32_t)text.length;)
        if (sl_is_lower(sl_char_next(text, &at)))
            return true;
    return false;
}

bool sl_is_utf8(sl_text text) {
    for (int32_t at = 0; at < (int32_t)text.length;)
        if (sl_char_next(text, &at) < 0)
            return false;
    return true;
}
