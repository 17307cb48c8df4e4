/* Finds the caller's spans of the source in the target, by the same runs of words that tags take. It reads
 * only finished alignments, so all spans here are in the request's unit. */
#ifndef SL_TRANSLATE_ALIGN_PROJECT_H
#define SL_TRANSLATE_ALIGN_PROJECT_H

#include "base/arena.h"
#include "searchlight/result.h"

/* `field` is the list's name in a message. */
sl_status sl_spans_check(sl_span_list spans, sl_text text, sl_offsets unit, const char *field,
                         sl_error *error);

typedef struct {
    int count;
    struct sl_sought *sought; /* in order */
    sl_span *projected;       /* as the spans were given; SL_NO_SPAN until a sentence has a part of one */
} sl_projection;

/* False when memory runs out. */
bool sl_projection_create(sl_span_list spans, sl_arena *arena, sl_projection *projection);

/* Widens each projected span by what it has in this sentence. Sentences may come in any order. */
sl_status sl_projection_add(const sl_projection *projection, const sl_alignment *alignment, sl_budget *budget,
                            sl_error *error);

#endif
