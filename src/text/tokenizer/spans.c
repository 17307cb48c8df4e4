/* Collecting tokens and tidying their spans. */
#include "text/tokenizer/internal.h"

#include <unicode/uchar.h>
#include <unicode/utf8.h>

bool sl_token_list_add(sl_token_list *list, int32_t id, sl_span span) {
    return sl_buffer_append(&list->ids, &id, sizeof id) && sl_buffer_append(&list->spans, &span, sizeof span);
}

sl_span sl_token_span_trim(const char *text, sl_span span, UBool (*is_space)(UChar32)) {
    const uint8_t *bytes = (const uint8_t *)text;
    UChar32 character;
    for (int32_t next = span.start; next < span.end; span.start = next) {
        U8_NEXT(bytes, next, span.end, character);
        if (!is_space(character))
            break;
    }
    for (int32_t before = span.end; before > span.start; span.end = before) {
        U8_PREV(bytes, span.start, before, character);
        if (!is_space(character))
            break;
    }
    return span;
}

sl_span sl_token_span_tidy(sl_text text, sl_span span) {
    const uint8_t *bytes = (const uint8_t *)text.bytes;
    int32_t length = (int32_t)text.length;
    if (span.start < length)
        U8_SET_CP_START(bytes, 0, span.start);
    U8_SET_CP_LIMIT(bytes, 0, span.end, length);
    return sl_token_span_trim(text.bytes, span, u_isUWhiteSpace);
}
