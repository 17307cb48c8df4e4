#include "base/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unicode/utf8.h>

/* A message may quote a caller's text or a file's bytes, and may be cut inside a character. */
static void make_one_clean_line(char *text) {
    int32_t length = (int32_t)strlen(text);
    for (int32_t at = 0; at < length;) {
        int32_t start = at;
        UChar32 character;
        U8_NEXT(text, at, length, character);
        if (character < 0x20 || (character >= 0x7f && character < 0xa0))
            memset(text + start, character < 0 ? '?' : ' ', (size_t)(at - start));
    }
}

void sl_error_set(sl_error *error, sl_status status, const char *format, ...) {
    char detail[sizeof error->detail];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(detail, sizeof detail, format, arguments);
    va_end(arguments);
    make_one_clean_line(detail);
    error->status = status;
    memcpy(error->detail, detail, strlen(detail) + 1);
}
