/* A loaded model as the search and the engine see it. Immutable after loading. */
#ifndef SL_NEURAL_MODEL_MODEL_H
#define SL_NEURAL_MODEL_MODEL_H

#include "neural/model/architecture.h"
#include "searchlight/model.h"
#include "text/language.h"
#include "text/tokenizer.h"

typedef enum {
    SL_STOP_WHEN_UNBEATABLE, /* transformers' early_stopping=False */
    SL_STOP_AT_ONCE,         /* True */
    SL_STOP_NEVER,           /* "never" */
} sl_early_stopping;

/* The model's own generation settings. Beam, length penalty and lengths are in sl_model_info. */
typedef struct {
    int32_t start, end;
    int32_t forced_first, forced_last; /* -1: none */
    const sl_ints *bad_words;          /* each a sequence whose last token is banned after the others */
    int bad_word_count;
    int no_repeat_ngram;      /* 0: off */
    float repetition_penalty; /* 1: off */
    bool renormalise;
    sl_early_stopping early_stopping;
} sl_generation;

/* Which heads align words in a model that has no fitted profile. */
typedef enum {
    SL_MIDDLE_LAYER_ALIGNS, /* all of its heads, shifted */
    SL_SECOND_LAYER_ALIGNS, /* likewise */
    SL_LAST_LAYER_ALIGNS,   /* its first head, which was trained to */
} sl_aligning_layer;

/* What a family's training left in its models. Zeroes suit most. */
typedef struct {
    sl_aligning_layer aligning_layer;
    int longest_output; /* tokens, after which it stops wherever it has got to; 0: it has no such habit */
    bool (*is_translation_prompt)(sl_text prompt); /* NULL: it knows no other task */
} sl_quirks;

/* What the server adds around a text for one direction. */
typedef struct {
    const char *source_lang, *target_lang; /* ISO codes; NULL when unknown */
    const char *source_code, *target_code; /* the same as the model lists them, with any script */
    sl_text prompt;                        /* goes before the text and is tokenised with it */
    int32_t before[2], after[2];           /* source tokens around that */
    int before_count, after_count;
    int32_t start;        /* the decoder's first input */
    int32_t forced_first; /* the first token written: a language or BOS; -1: none */
    bool translates;      /* the model does, and the prompt sets no other task */
} sl_frame;

/* Where a language's token goes. */
typedef enum {
    SL_TOKEN_NOWHERE,
    SL_TOKEN_BEFORE_TEXT,
    SL_TOKEN_AFTER_END,
    SL_TOKEN_STARTS_DECODER,
    SL_TOKEN_WRITTEN_FIRST,
} sl_token_place;

#define SL_MAX_DIRECTIONS 64
#define SL_MAX_LANGUAGES 2048

typedef struct {
    const sl_language *pair; /* source and target; zeroed for a side that a token selects */
    const char *prefix;
} sl_framing_task;

/* What sl_model_frame works from. */
typedef struct {
    sl_direction directions[SL_MAX_DIRECTIONS]; /* as many as the info says */
    sl_framing_task tasks[SL_MAX_DIRECTIONS];
    bool any_source, any_target; /* that side is a group of languages, or is not known */
    const sl_language *languages;
    const sl_language *usual_target; /* the one that the generation settings force, or NULL */
    sl_token_place source_place, target_place;
    int32_t opening; /* a token before every source; -1: none */
    int32_t closing; /* the token after it */
} sl_framing;

struct sl_model {
    sl_model_info info;
    sl_generation generation;
    sl_framing framing;
    sl_quirks quirks;
    int source_vocabulary;       /* rows of the encoder's embedding */
    sl_tokenizer *tokenizers[2]; /* by sl_side_name; they may be the same */
    const sl_architecture *architecture;
    const void *network; /* the architecture's weights, in `store` */
    sl_store *store;
    char fingerprint[65];        /* of the weights' values, whatever file form or folder they came in */
    const char *folder, *commit; /* where its files were found; the commit is empty for a plain folder */
    sl_arena arena;              /* strings and lists */
};

/* Loads the files that an outline was made from. It never downloads. */
sl_status sl_model_load_outlined(const sl_model *outline, sl_load_options options, sl_model **model,
                                 sl_error *error);
/* What is left can no longer run, but its description and its tokens' spellings stay. */
void sl_model_drop_weights(sl_model *model);

/* Either language may be NULL. SL_INVALID, listing the choices, when the model does not offer the
 * direction or the choice is open. A given `prompt` replaces the task prefix. */
sl_status sl_model_frame(const sl_model *model, const char *source_lang, const char *target_lang,
                         sl_text prompt, sl_frame *frame, sl_error *error);

#endif
