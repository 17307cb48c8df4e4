/* TeX's maths, as people type it among prose. */
#ifndef SL_TRANSLATE_FORMAT_TYPED_MATHS_H
#define SL_TRANSLATE_FORMAT_TYPED_MATHS_H

#include "searchlight/types.h"

/* The end of the formula that starts at `at`, or `at`: $...$ on one line, or $$...$$, \(...\), \[...\] or an
 * environment of equations in one paragraph. Prices and $NAMES are none. */
int32_t sl_maths_end(sl_text text, int32_t at);

#endif
