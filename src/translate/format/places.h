/* A place in a text as its author counts, for messages. */
#ifndef SL_TRANSLATE_FORMAT_PLACES_H
#define SL_TRANSLATE_FORMAT_PLACES_H

#include "text/unicode.h"

typedef struct {
    int line, column; /* from 1; a column is a character */
} sl_line_place;

static inline sl_line_place sl_line_place_of(sl_text text, int32_t byte) {
    sl_line_place place = {1, 1};
    for (int32_t at = 0; at < byte && at < (int32_t)text.length;) {
        UChar32 c = sl_char_next(text, &at);
        if (c == '\n' || (c == '\r' && sl_char_at(text, at) != '\n'))
            place = (sl_line_place){place.line + 1, 1};
        else
            place.column += c != 0xfeff;
    }
    return place;
}

#endif
