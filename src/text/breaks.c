#include "text/breaks.h"

#include <unicode/utext.h>

UBreakIterator *sl_breaks_open(UBreakIteratorType type, sl_text text) {
    UErrorCode status = U_ZERO_ERROR;
    UText view = UTEXT_INITIALIZER;
    utext_openUTF8(&view, text.bytes, (int64_t)text.length, &status);
    UBreakIterator *breaks = ubrk_open(type, "", NULL, 0, &status);
    if (U_SUCCESS(status))
        ubrk_setUText(breaks, &view, &status);
    utext_close(&view);
    if (U_SUCCESS(status))
        return breaks;
    ubrk_close(breaks);
    return NULL;
}
