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

bool sl_is_utf8(sl_text text) {
    for (int32_t at = 0; at < (int32_t)text.length;)
        if (sl_char_next(text, &at) < 0)
            return false;
    return true;
}
