/* Where in a sentence's translation each of its tags goes. */
#ifndef SL_TRANSLATE_FORMAT_PLACEMENT_H
#define SL_TRANSLATE_FORMAT_PLACEMENT_H

#include "searchlight/result.h"
#include "translate/format/notation.h"

/* The pieces that move with a sentence. All others lie in the gaps. */
sl_piece_range sl_placement_extent(const sl_markup *markup, sl_span sentence);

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

sl_status sl_placement_create(const sl_markup *markup, sl_span sentence, sl_text target,
                              const sl_alignment *alignment, sl_arena *arena, sl_placement *placement,
                              sl_error *error);

#endif
