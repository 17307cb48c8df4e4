/* What the files behind document.h share. A text has three forms: raw, as the caller gave it; plain,
 * without markup; and normal, as the guards left it. A sentence is a span of the normal form. */
#ifndef SL_TRANSLATE_DOCUMENT_PARTS_H
#define SL_TRANSLATE_DOCUMENT_PARTS_H

#include "text/offsets.h"
#include "text/sentences.h"
#include "text/spans.h"
#include "translate/align/grid.h"
#include "translate/align/project.h"
#include "translate/document/options.h"
#include "translate/document/plan.h"
#include "translate/format/format.h"
#include "translate/guards/coverage.h"
#include "translate/guards/facts/facts.h"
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
    sl_fact_faults facts; /* spans in the sentence, and in the written text */
    sl_term_set terms;    /* that it lacks */
    sl_coverage coverage;
    sl_spans spelled_out; /* small numbers of the source that a wider search did not write in digits */
    bool overgrown, empty;
    bool echoed; /* it is the source again */
    int weight;  /* of these and of what restoring found; 0: nothing */
} sl_faults;

typedef struct {
    sl_decoded decoded; /* a copy */
    sl_written written;
    sl_restored restored;
    sl_span *terms; /* [mask.terms.count]: in the written text, or SL_NO_SPAN */
    sl_faults faults;
    bool shortened;
} sl_rendering;

/* How the search is to differ from the request's. Its lists are in the document's arena. */
typedef struct {
    bool widened;
    const sl_steer *steers; /* their sources are bytes of the sentence, so they suit any reading */
    int count;
    sl_term_set terms; /* that those are for */
    sl_ints resumed;   /* see sl_sequence_plan */
} sl_repair;

/* One run of one sentence through the model. */
typedef struct {
    sl_arena arena; /* holds all of it but this struct */
    sl_reading reading;
    sl_repair repair;
    bool was_widened, was_steered, was_hidden; /* a later run has tried that remedy on it */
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
    sl_span span;    /* what the model is to read, in the normal form */
    sl_span plain;   /* trimmed, in the plain form */
    bool is_piece;   /* of a sentence that was too long */
    bool is_foreign; /* in another language than the model reads */
    bool settled;
    int runs;
    sl_repair unswapped;     /* the last run's, if it may be tried again with its terms swapped */
    float unsteered_doubt;   /* of the run that it was to mend */
    sl_attempt *next, *best; /* `best` is NULL until a run has come back */
    struct sl_segment *rest; /* its second half, if the model lost part of it and it was cut */
    int spare;               /* how many more such cuts it and its halves may have */
    int32_t target_start;    /* in the translation, in the request's unit, once that is known */
} sl_segment;

/* Goes through sentences and their halves. */
typedef struct {
    sl_segment *segment; /* NULL: it is between two of the document's */
    int next;
} sl_segment_cursor;

/* A translation, as far as it has been joined. */
typedef struct {
    sl_buffer text;
    int32_t length; /* in the request's unit */
    sl_span last;   /* its last sentence, in the plain form */
} sl_assembly;

typedef struct {
    int joined, located, published; /* how many have come that far */
    sl_segment_cursor joining, publishing;
    sl_assembly draft; /* of the next to be joined */
} sl_insets;

struct sl_document {
    sl_document_options options;
    const sl_item *item;
    sl_result *result;
    sl_arena arena;
    sl_input source, forced;
    sl_tokens given;          /* the item's source_ids, with their spans in the text that they spell */
    sl_span forced_span;      /* in its normal form */
    const sl_result *reverse; /* one aligned sentence, from the target to the source; or NULL */
    sl_projection projection; /* of the item's spans */
    int projected;            /* sentences */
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
    int count;   /* of `segments` */
    int written; /* sentences of the result */
    int64_t tokens, repeated_bytes;
    const sl_grid *grid; /* the words of an explained sentence */
    sl_segment_cursor publishing, comparing;
    bool has_gap;      /* the one before the next sentence is written */
    bool is_changed;   /* some sentence's translation is not its source; known only for a rearranged text */
    bool is_unchanged; /* none is, so the text is its own translation */
    sl_assembly draft;
    sl_insets insets;
};

/* stripping.c */
sl_strip_options sl_document_strip_options(const sl_document *document, sl_side_name side, sl_format format,
                                           sl_text raw);

/* input.c */
sl_status sl_document_read_inputs(sl_document *document, sl_error *error);
sl_status sl_document_split(sl_document *document, sl_error *error);
/* Makes segments of the next sentence that was found. */
sl_status sl_document_take_sentence(sl_document *document, sl_error *error);

/* Makes a segment that has run into two halves that are yet to run, if it can be cut. */
sl_status sl_segment_halve(sl_document *document, sl_segment *segment, bool *halved, sl_error *error);

/* attempt.c. Both make `segment->next`, which the caller frees, even after a failure. */
sl_status sl_segment_start(sl_document *document, sl_segment *segment, sl_error *error);
sl_status sl_attempt_create(sl_document *document, sl_segment *segment, sl_reading reading, sl_repair repair,
                            sl_error *error);
void sl_attempt_free(sl_attempt *attempt);
bool sl_document_aligns(const sl_document *document);

/* Frees its attempts. */
void sl_segment_release(sl_segment *segment);

/* render.c */
sl_status sl_attempt_render(const sl_document *document, sl_attempt *attempt, const sl_decoded *given,
                            int count, sl_error *error);
/* For a sentence whose only words are terms: what the model would have read stands for what it wrote. */
sl_status sl_attempt_render_unread(const sl_document *document, sl_attempt *attempt, sl_error *error);
/* The last resort: the source's own words take the place of each fact that is wrong. */
sl_status sl_rendering_copy_facts(const sl_document *document, sl_attempt *attempt, sl_rendering *rendering,
                                  sl_error *error);

/* repair.c. Plans steers against the attempt's faults; the repair has none if no new one can be made. */
sl_status sl_repair_plan(sl_document *document, const sl_attempt *attempt, sl_repair *repair,
                         sl_error *error);

/* terms.c. The place of each of its mask's terms, or SL_NO_SPAN: in the restored text of a translation, or in
 * the normal form of a given target's sentence. NULL when memory runs out. */
sl_span *sl_segment_term_places(const sl_document *document, const sl_segment *segment, sl_arena *arena);

/* review.c. `spare` counts down how often the sentence may still be halved. */
sl_status sl_segment_review(sl_document *document, sl_segment *segment, const sl_decoded *hypotheses,
                            int count, int *spare, sl_error *error);
/* Whether attention hints that its best hypothesis left words out or made some up. */
bool sl_attempt_is_doubtful(const sl_attempt *attempt);
/* The part of a settled sentence that its translation seems to lack, or SL_NO_SPAN. */
sl_span sl_segment_omission(const sl_document *document, const sl_segment *segment);
/* The guards gave up on it, and its source stands for its translation. */
bool sl_segment_is_abandoned(const sl_document *document, const sl_segment *segment);

/* sentence.c */
sl_status sl_segment_write_source(sl_document *document, const sl_segment *segment, sl_side *side,
                                  sl_error *error);
/* The best translation of a settled sentence, with its tags, and whether that is only its source again. */
sl_status sl_segment_preview(sl_document *document, const sl_segment *segment, sl_text *text, bool *unchanged,
                             sl_error *error);
/* Fills the sentence, whose `target_start` is set. */
sl_status sl_segment_write(sl_document *document, const sl_segment *segment, sl_sentence *sentence,
                           sl_error *error);

/* assemble.c. Publishes the next sentence, if it is settled. */
sl_status sl_document_assemble(sl_document *document, bool *more, sl_error *error);
/* A sentence's halves run in turn, under its own number. NULL when all are settled. */
sl_segment *sl_document_unsettled(const sl_document *document, int sentence);

/* The sentence at the cursor, among those of the insets or among the others; NULL after the last. */
sl_segment *sl_segment_peek(const sl_document *document, sl_segment_cursor *cursor, bool in_insets);
/* Appends what stands before the sentence `after` of `part`, or after its last for SL_NO_SPAN. */
sl_status sl_assembly_add_gap(const sl_document *document, sl_assembly *draft, sl_piece_range part,
                              sl_span after, sl_error *error);
sl_status sl_assembly_add(const sl_document *document, sl_assembly *draft, sl_text text, sl_error *error);

/* insets.c. Works toward the translations of the insets in pieces up to `last_piece`. Until they are
 * `*joined`, `*more` says whether there is more to do now. */
sl_status sl_insets_join(sl_document *document, int last_piece, bool *joined, bool *more, sl_error *error);
/* Notes where those are, now that their hosts are in the draft from byte `from` on, which is `from_offset` in
 * the request's unit. The buffer in which the hosts were written starts at byte `origin`. */
sl_status sl_insets_locate(sl_document *document, size_t from, int32_t from_offset, size_t origin,
                           sl_error *error);
/* The next of their sentences that can be published, or NULL. */
sl_segment *sl_insets_take(sl_document *document);

/* warnings.c */
sl_status sl_segment_warn(sl_document *document, const sl_segment *segment, sl_sentence *sentence,
                          sl_error *error);

#endif
