/* A second reading of a finished sentence. It needs only the two texts, so it serves a model's own
 * translation, a pair that the caller supplies and a translation through another language alike. */
#ifndef SL_TRANSLATE_REVIEW_FINDINGS_H
#define SL_TRANSLATE_REVIEW_FINDINGS_H

#include "base/arena.h"
#include "searchlight/result.h"

typedef struct {
    const sl_request *request;
    const char *source_lang, *target_lang; /* codes in any form; NULL: not known */
    bool translates;                       /* false for a summary, which may be of any length */
} sl_reviewer;

/* If the request asks for a review, `sentence->review` has its risks. This adds the findings, from its two
 * sides, and raises the risks by them. */
sl_status sl_review_create(const sl_reviewer *reviewer, sl_sentence *sentence, sl_arena *arena,
                           sl_error *error);

/* Its spans are in the caller's terms, and its strings outlive the review. False when memory runs out, as a
 * NULL `detail` says. */
bool sl_review_add(sl_review *review, sl_arena *arena, sl_finding finding);
/* That the target lacks `term`, which the glossary gives for `source`. `review` may be NULL. */
bool sl_review_add_term(sl_review *review, sl_arena *arena, sl_span source, sl_text term);

#endif
