/* What the files behind document.h share. A text has three forms: raw, as the caller gave it; plain,
 * without markup; and normal, as the guards left it. A sentence is a span of the normal form. */
#ifndef SL_TRANSLATE_DOCUMENT_PARTS_H
#define SL_TRANSLATE_DOCUMENT_PARTS_H

#include "text/offsets.h"
#include "text/sentences.h"
#include "text/spans.h"
#include "translate/align/grid.h"
#include "translate/document/options.h"
#include "translate/document/plan.h"
#include "translate/format/format.h"
#include "translate/guards/restore.h"

/* The source, or a forced target or prefix. */
typedef struct {
    const char *field;
    sl_text raw; /* NULL bytes: not given */
    sl_markup markup;
    sl_rewrite normal; /* its origin is the plain form */
    sl_masker masker;
    sl_ruler ruler; /* of the raw form */
} sl_input;

/* What is wrong with a hypothesis. */
typedef struct {
    int numbers; /* missing, or their currency signs */
    bool overgrown, empty;
    bool echoed; /* it is the source again */
    int weight;  /* of these and of what restoring found; 0: nothing */
} sl_faults;

typedef struct {
    sl_decoded decoded; /* a copy */
    sl_written written;
    sl_restored restored;
    sl_faults faults;
    bool shortened;
} sl_rendering;

/* One run of one sentence through the model. */
typedef struct {
    sl_arena arena; /* holds all of it but this struct */
    sl_reading reading;
    sl_mask mask, forced_mask;
    sl_tokens source; /* with the frame's; spans in the sentence */
    sl_tokens forced; /* likewise; no spans for given ids */
    int text_tokens;  /* those of the source that are the sentence's own */
    int32_t banned;
    sl_sequence_plan plan;
    sl_rendering *renderings;
    int rendering_count;
} sl_attempt;

typedef struct sl_segment {
    sl_span span;  /* what the model is to read, in the normal form */
    sl_span plain; /* trimmed, in the plain form */
    bool is_piece; /* of a sentence that was too long */
    bool settled;
    int runs;
    sl_attempt *next, *best; /* `best` is NULL until a run has come back */
    struct sl_segment *rest; /* its second half, if the model lost part of it and it was cut */
    int spare;               /* how many more such cuts it and its halves may have */
} sl_segment;

struct sl_document {
    sl_document_options options;
    const sl_item *item;
    sl_result *result;
    sl_arena arena;
    sl_input source, forced;
    sl_tokens given;     /* the item's source_ids, with their spans in the text that they spell */
    sl_span forced_span; /* in its normal form */
    sl_split split;
    sl_splitter splitter; /* of the source */
    bool may_cut;         /* a sentence that is too long */
    bool translates;      /* the output should say what the source says, at about its length */
    bool is_forced;       /* the whole target is given */
    int source_limit, target_limit;
    bool is_split;
    sl_spans found; /* its sentences, in the normal form */
    int taken;      /* of those */
    sl_segment *segments;
    int count, published; /* of `segments` */
    int written;          /* sentences of the result */
    sl_span last_written; /* in the plain form */
    int64_t tokens, repeated_bytes;
    const sl_grid *grid; /* the words of an explained sentence */
    sl_buffer translation;
    int32_t translation_length; /* in the request's unit */
};

/* input.c */
sl_status sl_document_read_inputs(sl_document *document, sl_error *error);
sl_status sl_document_split(sl_document *document, sl_error *error);
/* Makes segments of the next sentence that was found. */
sl_status sl_document_take_sentence(sl_document *document, sl_error *error);

/* Makes a segment that has run into two halves that are yet to run, if it can be cut. */
sl_status sl_segment_halve(sl_document *document, sl_segment *segment, bool *halved, sl_error *error);

/* attempt.c. Makes `segment->next`, which the caller frees, even after a failure. */
sl_status sl_attempt_create(sl_document *document, sl_segment *segment, sl_reading reading, sl_error *error);
void sl_attempt_free(sl_attempt *attempt);
bool sl_document_aligns(const sl_document *document);

/* Frees its attempts. */
void sl_segment_release(sl_segment *segment);

/* review.c */
sl_status sl_segment_review(sl_document *document, sl_segment *segment, const sl_decoded *hypotheses,
                            int count, sl_error *error);
/* The part of a settled sentence that its translation seems to lack, or SL_NO_SPAN. */
sl_span sl_segment_omission(const sl_document *document, const sl_segment *segment);
/* The guards gave up on it, and its source stands for its translation. */
bool sl_segment_is_abandoned(const sl_document *document, const sl_segment *segment);

/* sentence.c */
sl_status sl_segment_write_source(sl_document *document, const sl_segment *segment, sl_side *side,
                                  sl_error *error);
/* Fills the sentence, whose target starts where the translation now ends. */
sl_status sl_segment_write(sl_document *document, const sl_segment *segment, sl_sentence *sentence,
                           sl_error *error);

/* assemble.c. Publishes the next sentence, if it is settled. */
sl_status sl_document_assemble(sl_document *document, bool *more, sl_error *error);
/* A sentence's halves run in turn, under its own number. NULL when all are settled. */
sl_segment *sl_document_unsettled(const sl_document *document, int sentence);

/* warnings.c */
sl_status sl_segment_warn(sl_document *document, const sl_segment *segment, sl_sentence *sentence,
                          sl_error *error);

#endif
