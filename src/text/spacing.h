/* Chinese and Japanese set no space between sentences and other languages do, so a translation from one kind
 * into the other cannot keep the source's gaps as they came. */
#ifndef SL_TEXT_SPACING_H
#define SL_TEXT_SPACING_H

#include "searchlight/types.h"

typedef enum {
    SL_GAP_KEPT,
    SL_GAP_ADDED,   /* a space */
    SL_GAP_DROPPED, /* its one space */
} sl_gap_change;

/* `gap` lies between two sentences of `source`. `written` ends with the translation of the first, into
 * `language`: an ISO code, or NULL. */
sl_gap_change sl_change_gap(sl_text source, sl_span gap, sl_text written, const char *language);

#endif
