/* What a job gives back: plain arrays, owned by the job. Spans are in the request's unit. */
#ifndef SEARCHLIGHT_RESULT_H
#define SEARCHLIGHT_RESULT_H

#include "searchlight/model.h"
#include "searchlight/request.h"

/* Dense and row-major. `values` is NULL when it was not asked for. A masked score is -INFINITY. */
typedef struct {
    float *values;
    int rank;
    int shape[4];
} sl_tensor;

typedef struct {
    sl_text text;
    sl_span span;
    int count;
    const char **tokens; /* [count] */
    int32_t *ids;        /* [count] */
    sl_span *spans;      /* [count] */
    float *logprobs;     /* [count]; NULL on the source side */
} sl_side;

typedef struct {
    sl_text text;
    sl_span span;
    sl_span
        chunks; /* those that it lies in when the sentence is split on ASCII white space, as for `pharaoh` */
    sl_text plain; /* `text` as it reads, without markup or escapes */
} sl_word;

typedef struct {
    int source, target; /* indices of words */
    float weight;
} sl_link;

typedef struct {
    const char *origin; /* "profile", "default" or "request" */
    const sl_alignment_head *heads;
    int head_count;
} sl_alignment_method;

typedef struct {
    sl_alignment_method method;
    sl_tensor matrix;      /* [target tokens][source tokens] */
    sl_tensor word_matrix; /* [target words][source words] */
    sl_word *source_words, *target_words;
    int source_word_count, target_word_count;
    sl_link *links;
    int link_count;
    const char *pharaoh;
    sl_link *candidates; /* the links, and the pairs that were too doubtful to be links */
    int candidate_count;
    const char *reverse_model; /* the id of the model that read the pair the other way, or NULL */
} sl_alignment;

typedef enum {
    SL_FINISH_END,
    SL_FINISH_LENGTH,
    SL_FINISH_COPIED,
} sl_finish;

typedef struct {
    sl_side target;
    float score;
    sl_finish finish;
    sl_alignment
        *alignment; /* NULL: neither it, spans nor a review were asked for, or the model has no attention */
} sl_output;

typedef struct {
    const char *code, *detail;
} sl_warning;

/* Something that the translation seems to have changed, lost or invented. */
typedef struct {
    const char *code, *detail; /* the codes are those of the HTTP API */
    sl_span source, target;    /* SL_NO_SPAN: it has no place on that side */
} sl_finding;

typedef struct {
    sl_span span;
    float risk;
} sl_word_risk;

/* A risk is a probability. It is NAN where only attention could tell, and the model has none. */
typedef struct {
    sl_finding *findings;
    int finding_count;
    float risk;              /* that the sentence needs a person */
    float omitted, invented; /* that some of the source is missing; that some of the target has no source */
    sl_word_risk *source_words, *target_words;
    int source_word_count, target_word_count;
} sl_review;

typedef struct {
    const char *token;
    int32_t id;
    float logprob;
} sl_candidate;

/* What the final norm and the output head make of one layer's output. */
typedef struct {
    sl_candidate best;
    float written_logprob; /* of the token that the step wrote */
} sl_lens;

typedef struct {
    int step;
    const char *input, *token;
    int32_t id;
    float logprob;
    sl_tensor tensors[SL_CAPTURE_COUNT]; /* by sl_capture: those that belong to a step */
    sl_candidate *candidates;
    int candidate_count;
    sl_lens *lens; /* one for each layer reported */
    int lens_count;
} sl_step;

typedef enum {
    SL_SOURCE_ATTRIBUTION,   /* [target][source] */
    SL_PREFIX_ATTRIBUTION,   /* [target][target]; SL_ALTI */
    SL_SOURCE_SHARE,         /* [target]; SL_ALTI */
    SL_CONTRAST_ATTRIBUTION, /* [source]; with a contrast */
    SL_WORD_ATTRIBUTION,     /* [target words][source words] */
    SL_ATTRIBUTION_COUNT,
} sl_attribution;
/* Their names in the HTTP API. */
SL_API extern const char *const sl_attribution_names[];

typedef struct {
    sl_explain_method method;
    sl_tensor tensors[SL_ATTRIBUTION_COUNT];
    sl_word *source_words, *target_words;
    int source_word_count, target_word_count;
    int contrast_step;     /* where the contrast first differs from the target */
    sl_candidate contrast; /* its token there; NULL `token` without one */
} sl_explanation;

/* Each is [layer][head], averaged over tokens. They have no values for an attention that is not reported. */
typedef struct {
    sl_tensor importance, entropy, max_weight;
} sl_head_tables;

typedef struct {
    int texts, source_tokens, target_tokens; /* that the model ran on */
    sl_head_tables tables[SL_ATTENTION_KINDS];
    sl_warning *warnings;
    int warning_count;
} sl_head_report;

/* Where a term of the glossary was applied. */
typedef struct {
    sl_span source, target;
    sl_text text; /* the target term */
} sl_term_place;

typedef struct {
    sl_side source;
    sl_output best;
    sl_output *alternatives;
    int alternative_count;
    sl_warning *warnings;
    int warning_count;

    /* SL_INSPECT only. */
    sl_ints layers, heads;               /* those reported, counted from 0 */
    sl_step **steps;                     /* [best.target.count] */
    sl_tensor tensors[SL_CAPTURE_COUNT]; /* by sl_capture: those that belong to the sentence */

    sl_explanation *explanation; /* SL_EXPLAIN only */
    sl_review *review;           /* of `best`; NULL unless the request asks for it */

    sl_term_place *terms; /* in `best`, in the order of the source */
    int term_count;
} sl_sentence;

/* The answer to one item. */
typedef struct {
    sl_error error; /* unless its status is SL_OK, the rest is not to be read */
    sl_text translation;
    sl_sentence *sentences;
    int sentence_count;

    /* Final before any sentence or step is. */
    const sl_model_info *model;            /* that wrote it; NULL for a text already in the target language */
    const char *source_lang, *target_lang; /* as used; NULL when unknown */
    float detection;                       /* how sure a detected `source_lang` is, from 0 to 1; else 0 */
    const char *via;                       /* the language that it went through, or NULL */
    const sl_model_info *via_model;        /* that translated into `via` */
    sl_sampling sampling;                  /* as used; zeroed when no token was drawn */
    uint64_t seed;

    const sl_head_report *head_report; /* SL_HEADS: the same in every item */
    sl_span_list projected; /* for each of the item's spans, its place in the target, or SL_NO_SPAN */
} sl_result;

#endif
