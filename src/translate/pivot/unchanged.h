/* The result for a text that is in the target language already: one copied sentence, which no model read. */
#ifndef SL_TRANSLATE_PIVOT_UNCHANGED_H
#define SL_TRANSLATE_PIVOT_UNCHANGED_H

#include "base/arena.h"
#include "searchlight/result.h"

/* What is left of its review, which is made in parts. A zeroed one has nothing left. */
typedef struct {
    sl_review *review;
    sl_text rest;
    sl_offsets unit;
    int32_t offset; /* of `rest`, in that unit */
} sl_unchanged_review;

/* Sets `*unchanged` only where the request asks for a review. */
sl_status sl_leave_unchanged(const sl_request *request, const sl_item *item, sl_arena *arena,
                             sl_result *result, sl_unchanged_review *unchanged, sl_error *error);

static inline bool sl_unchanged_review_goes_on(const sl_unchanged_review *unchanged) {
    return unchanged->rest.length > 0;
}

sl_status sl_unchanged_review_some(sl_unchanged_review *unchanged, sl_arena *arena, int *words,
                                   sl_error *error);

#endif
