/* Pieces of markup, at their places in a sentence's translation. */
#ifndef SL_TRANSLATE_FORMAT_MARKS_H
#define SL_TRANSLATE_FORMAT_MARKS_H

#include "translate/format/notation.h"

typedef struct {
    sl_piece_range pieces;
    sl_span at;         /* the target's bytes that they replace; empty where they are inserted */
    int32_t source;     /* where the plain text has those same bytes; -1: it has others */
    sl_padding padding; /* it is not to touch a word on that side */
} sl_mark;

typedef struct {
    sl_mark *marks; /* in an order that is well nested; one that seems to go back goes where the last did */
    int mark_count;
    sl_mark *replacements; /* in order, and apart */
    int replacement_count;
} sl_placement;

#endif
