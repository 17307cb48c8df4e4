/* A text made from another by replacing stretches of it, which maps spans both ways. */
#ifndef SL_TEXT_REWRITE_H
#define SL_TEXT_REWRITE_H

#include "base/arena.h"
#include "base/buffer.h"

typedef struct {
    sl_text origin, text; /* `origin` is borrowed */
    sl_span *from, *to;   /* [count]: each replaced stretch in `origin`, and what stands for it in `text` */
    int count;
} sl_rewrite;

/* A failure sticks until sl_rewriter_finish, which must be called. */
typedef struct {
    sl_text origin;
    int32_t done;
    sl_buffer text, from, to;
} sl_rewriter;

static inline sl_rewriter sl_rewriter_start(sl_text origin, sl_budget *budget) {
    return (sl_rewriter){.origin = origin, .text.budget = budget, .from.budget = budget, .to.budget = budget};
}

/* Stretches come in order and do not overlap. Either may be empty. */
void sl_rewriter_replace(sl_rewriter *writer, sl_span stretch, sl_text with);
/* Adds to the last replacement. */
void sl_rewriter_extend(sl_rewriter *writer, sl_text with);
/* False when memory ran out. */
bool sl_rewriter_finish(sl_rewriter *writer, sl_arena *arena, sl_rewrite *rewrite);

static inline sl_rewrite sl_unchanged(sl_text text) {
    return (sl_rewrite){.origin = text, .text = text};
}

/* A span that touches a replacement grows to cover it. SL_NO_SPAN stays as it is. */
sl_span sl_rewrite_back(const sl_rewrite *rewrite, sl_span in_text);
sl_span sl_rewrite_forward(const sl_rewrite *rewrite, sl_span in_origin);

#endif
