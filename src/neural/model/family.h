/* A checkpoint family: how one kind of config.json and its tensors become a model. */
#ifndef SL_NEURAL_MODEL_FAMILY_H
#define SL_NEURAL_MODEL_FAMILY_H

#include "neural/model/config.h"
#include "neural/model/loading.h"
#include "neural/model/model.h"

typedef struct {
    const char *name;
    const char *model_type; /* in config.json; the first family of a type is its default */
    sl_tokenizer_kind tokenizer;
    sl_precision precision;     /* that it was made to run at */
    const char *token_defaults; /* JSON: the token settings that transformers' class assumes; may be NULL */
    sl_quirks quirks;

    /* Runs when the tokenizers are loaded. Sets the model's architecture and network; in its info, the
     * architecture's name, the shapes, has_attention, vocabulary and the two token limits; and
     * source_vocabulary. Generation settings are read afterwards, from generation_config.json or else
     * config.json, under transformers' names. */
    sl_status (*load)(sl_config *config, sl_loading *loading, sl_model *model);
    /* Runs last. Says which directions the model offers and what goes around a text. A source ends
     * with the end token unless this changes model->framing. */
    sl_status (*frame)(sl_config *config, const sl_config *tokenizer_config, sl_model *model,
                       sl_error *error);
} sl_family;

extern const sl_family sl_family_t5, sl_family_mt5, sl_family_marian, sl_family_bart, sl_family_mbart,
    sl_family_mbart50, sl_family_m2m100, sl_family_nllb, sl_family_recurrent, sl_family_firefox;

/* SL_BAD_MODEL, listing what is supported, for any other architecture or tokenizer. */
sl_status sl_family_find(sl_config *config, sl_config *tokenizer_config, const sl_family **family,
                         sl_error *error);

/* For a family's `frame`: offers one direction, with a task prefix or NULL. The strings are copied. */
sl_status sl_model_offer(sl_model *model, const char *source, const char *target, const char *prefix,
                         sl_error *error);
/* Offers every language token of the tokenizer as a target, from `source`, which is "*" for any of them. */
sl_status sl_model_offer_tokens(sl_model *model, const char *source, sl_token_place source_place,
                                sl_token_place target_place, sl_error *error);

#endif
