/* Where in a sentence's translation each of its tags goes. */
#ifndef SL_TRANSLATE_FORMAT_PLACEMENT_H
#define SL_TRANSLATE_FORMAT_PLACEMENT_H

#include "searchlight/result.h"
#include "translate/format/markup.h"

/* The pieces that move with a sentence, as [first, last]. All others lie in the gaps. */
typedef struct {
    int first, last;
} sl_piece_range;

sl_piece_range sl_placement_extent(const sl_markup *markup, sl_span sentence);

typedef enum {
    SL_MARK_INSERT,  /* the pieces go before the target's byte `at.start` */
    SL_MARK_REPLACE, /* they are the raw form of the target's bytes `at` */
    SL_MARK_RESTORE, /* they hold text that the translation lost, to go before `at.start` */
} sl_mark_kind;

typedef struct {
    sl_mark_kind kind;
    sl_piece_range pieces;
    sl_span at;
    int32_t source; /* SL_MARK_REPLACE: where those bytes start in the markup's plain text */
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
