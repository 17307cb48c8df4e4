/* HTML taken apart into plain text and the tags that stood in it. align/tags.h puts them back. */
#ifndef SL_TEXT_MARKUP_H
#define SL_TEXT_MARKUP_H

#include "base/arena.h"

typedef struct {
    sl_text raw; /* borrowed */
    /* Valid UTF-8. References are decoded, white space within a block is one space, and an empty line
     * stands between blocks. Scripts, comments and untranslated blocks leave nothing here. */
    sl_text text;
    sl_span *blocks; /* of `text`, in order, none empty; no sentence may cross one's edge */
    int block_count;
    sl_span *kept; /* of `text`, in order: inline code and translate="no", to carry across uncut */
    int kept_count;
    struct sl_piece *pieces;
    int piece_count;
} sl_markup;

/* `html` is valid UTF-8: a whole page or any fragment. All that it makes is in `arena`. */
sl_status sl_markup_strip(sl_text html, sl_arena *arena, sl_markup *markup, sl_error *error);

/* Where a span of the plain text stands in the raw one, without the tags at its edges.
 * SL_NO_SPAN stays as it is. */
sl_span sl_markup_raw_span(const sl_markup *markup, sl_span plain);

#endif
