/* ICU's boundary analysis over UTF-8, with byte offsets. */
#ifndef SL_TEXT_BREAKS_H
#define SL_TEXT_BREAKS_H

#include "searchlight/types.h"

#include <unicode/ubrk.h>

/* NULL when memory runs out. It borrows `text`; the caller ends it with ubrk_close. */
UBreakIterator *sl_breaks_open(UBreakIteratorType type, sl_text text);

#endif
