/* One side of a sentence, as plain text. */
#ifndef SL_TRANSLATE_ALIGN_SPELLED_H
#define SL_TRANSLATE_ALIGN_SPELLED_H

#include "searchlight/types.h"

typedef struct {
    sl_text text;
    const sl_span *spans; /* [count]: each token's bytes in `text`, or SL_NO_SPAN; they may overlap */
    int count;
    /* Strings that were carried across: the i-th of the source is the i-th of the target, and their words
     * link one to one; a long one is a single word. One that is SL_NO_SPAN on either side is passed over. */
    const sl_span *carried;
    int carried_count;
} sl_spelled;

#endif
