/* What a caller asks of a model. A zeroed request with a task and one item takes every default.
 * The fields are those of the HTTP API (docs/api.md); the engine checks their values.
 * Every pointer is borrowed until the job is freed. */
#ifndef SEARCHLIGHT_REQUEST_H
#define SEARCHLIGHT_REQUEST_H

#include "searchlight/types.h"

typedef enum {
    SL_TRANSLATE, /* sentences with alignments */
    SL_ALIGN,     /* one sentence, with a forced target */
    SL_INSPECT,   /* one sentence, with steps and what `include` names */
    SL_TOKENIZE,  /* one sentence, of which only `source` is filled */
    SL_EXPLAIN,   /* one sentence, with its `explanation` */
    SL_HEADS,     /* one sentence for each item, and one `head_report` for them all */
} sl_task;

typedef enum {
    SL_DEFAULT,
    SL_ON,
    SL_OFF,
} sl_switch;

typedef enum {
    SL_CODEPOINTS,
    SL_UTF8,
    SL_UTF16,
} sl_offsets;

typedef enum {
    SL_SPLIT_DEFAULT, /* sentences, or none for a model that does not translate */
    SL_SPLIT_SENTENCES,
    SL_SPLIT_PARAGRAPHS,
    SL_SPLIT_NONE,
} sl_split;

typedef enum {
    SL_FORMAT_TEXT,
    SL_FORMAT_HTML,
    SL_FORMAT_MARKDOWN,
    SL_FORMAT_XML,
    SL_FORMAT_MESSAGE, /* one interface string */
} sl_format;

/* What can be captured. Each belongs to a step or to the sentence; docs/api.md says which. */
typedef enum {
    SL_WEIGHTS,
    SL_SCORES,
    SL_ENTROPY,
    SL_QUERY,
    SL_CONTEXT,
    SL_CONTRIBUTIONS,
    SL_DECODER_WEIGHTS,
    SL_CANDIDATES,
    SL_KEYS,
    SL_VALUES,
    SL_ENCODER_WEIGHTS,
    SL_ENCODER_QUERIES,
    SL_ENCODER_KEYS,
    SL_ENCODER_VALUES,
    SL_ENCODER_STATES,
    SL_ENCODER_HIDDEN,
    SL_DECODER_HIDDEN,
    SL_LENS,
    SL_ENCODER_POSITION_BIAS,
    SL_DECODER_POSITION_BIAS,
    SL_CAPTURE_COUNT,
} sl_capture;
/* Their names in the HTTP API, and then NULL. */
SL_API extern const char *const sl_capture_names[];

#define SL_INCLUDE(capture) (1u << (capture))

typedef struct {
    sl_text text;
    sl_text target, prefix;
    sl_ints target_ids, prefix_ids;
    sl_ints source_ids; /* in place of `text`, with nothing added */
    sl_text contrast;   /* SL_OCCLUSION: another target */
    sl_span_list spans; /* of `text`, in the request's unit, to be found in the target; SL_NO_SPAN is none */
} sl_item;

/* Those of a head apply in this order, and those of a state in the request's. */
typedef enum {
    SL_EDIT_QUERY,
    SL_EDIT_SCORES,
    SL_EDIT_TEMPERATURE,
    SL_EDIT_MASK,
    SL_EDIT_WEIGHTS,
    SL_EDIT_ABLATE,
    SL_EDIT_OCCLUDE, /* hides `mask` from every head */
    /* These change the output of the `layers` of the stack that `attention` names. */
    SL_EDIT_SET,
    SL_EDIT_ADD,
    SL_EDIT_SCALE,
    SL_EDIT_PATCH,
} sl_edit_kind;

typedef struct {
    sl_edit_kind kind;
    sl_attention_kind attention;  /* SL_CROSS but for an ablation or a state */
    sl_ints steps, layers, heads; /* not given: all */
    sl_floats values;             /* query [head_size]; scores or weights [source]; set or add [width] */
    sl_ints mask;
    float temperature;
    sl_ints positions; /* of the encoder's states; not given: all */
    int rows;          /* above 0: `values` is [rows][width], a row for each of `positions` or `steps` */
    float scale;
    sl_item from; /* the run that a patch takes its states from */
} sl_edit;

typedef enum {
    SL_ALTI,
    SL_OCCLUSION,
    SL_ROLLOUT,
    SL_METHOD_COUNT,
} sl_explain_method;
/* Their names in the HTTP API, and those of sl_attention_kind. Each list ends with NULL. */
SL_API extern const char *const sl_method_names[];
SL_API extern const char *const sl_attention_kind_names[];

typedef struct {
    int32_t layer, head;
    bool shift; /* read a token's row at the step where it is the decoder's input */
    float weight;
} sl_alignment_head;

typedef struct {
    sl_text source, target;
} sl_glossary_entry;

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): related fields stand together
typedef struct {
    sl_task task;
    const sl_item *items;
    int item_count;

    const char *model, *source_lang, *target_lang; /* NULL: not given */
    sl_text prompt;

    int beam_size, min_tokens, max_tokens, n_best; /* 0: the default */
    bool has_length_penalty, has_min_tokens;
    float length_penalty;

    sl_switch guards;
    const sl_text *keep;
    int keep_count;
    sl_offsets offsets;
    sl_split split;
    sl_format format;
    bool stream; /* publish steps and sentences as they settle, not only at the end */

    sl_switch alignment, matrix;
    const sl_alignment_head *alignment_heads;
    int alignment_head_count;

    unsigned include; /* SL_INCLUDE bits */
    sl_ints layers, heads;
    int candidates; /* how many SL_CANDIDATES lists; 0: five */
    const sl_edit *edits;
    int edit_count;

    size_t reserved; /* bytes held for it with sl_engine_reserve, which waiting would not free */

    sl_switch sample;     /* by default, as the model asks */
    sl_sampling sampling; /* a setting that is 0 takes the model's own */
    bool has_seed;        /* else a fresh one is drawn */
    uint64_t seed;        /* at most SL_MAX_SEED */

    sl_explain_method method; /* SL_EXPLAIN */
    unsigned attentions; /* SL_HEADS: 1 << sl_attention_kind for each to report; 0: all that the model has */
    bool review;         /* SL_TRANSLATE and SL_ALIGN: fill each sentence's */

    const sl_glossary_entry *glossary; /* SL_TRANSLATE obeys it, and SL_ALIGN looks for its terms */
    int glossary_count;
} sl_request;

#endif
