/* Marian, as the OPUS-MT models are published. */
#include "neural/model/families/common.h"

#include <string.h>

static sl_status load(sl_config *config, sl_loading *loading, sl_model *model) {
    sl_fairseq_style style = {.positions = SL_POSITIONS_SINUSOID,
                              .activation = "gelu",
                              .two_vocabularies =
                                  !sl_config_bool(config, "share_encoder_decoder_embeddings", true)};
    return sl_fairseq_load(&style, config, loading, model);
}

/* The tokenizer names the pair. A side may be a group ("roa"), a list ("fr+es") or not named at all. */
static const char *named_language(const sl_config *tokenizer_config, const char *key) {
    const char *code = json_string_value(sl_config_get(tokenizer_config, key));
    sl_language parsed;
    if (code && sl_language_parse(code, &parsed))
        return code;
    return code && *code ? "mul" : "und";
}

/* A vocabulary may be shared with the model for the way back, and then its tokens are not this one's. */
static bool takes_target_token(const sl_tokenizer *tokenizer, const char *target) {
    sl_ints ids = sl_tokenizer_languages(tokenizer);
    sl_language named, token;
    if (sl_language_is_group(target) || !sl_language_parse(target, &named))
        return ids.count > 0;
    for (int i = 0; i < ids.count; i++)
        if (sl_language_parse(sl_tokenizer_piece(tokenizer, ids.values[i]), &token) &&
            sl_language_fit(&named, &token))
            return true;
    return false;
}

static sl_status frame(sl_config *config, const sl_config *tokenizer_config, sl_model *model,
                       sl_error *error) {
    (void)config;
    const char *source = named_language(tokenizer_config, "source_lang");
    const char *target = named_language(tokenizer_config, "target_lang");
    model->framing.any_source = sl_language_is_group(source);
    if (!takes_target_token(model->tokenizers[SL_SOURCE], target)) {
        model->framing.any_target = !strcmp(target, "und");
        return sl_model_offer(model, source, target, NULL, error);
    }
    SL_TRY(sl_model_offer_tokens(model, source, SL_TOKEN_NOWHERE, SL_TOKEN_BEFORE_TEXT, error));
    if (!sl_language_is_group(target)) /* English to Chinese writes Mandarin unless asked for Cantonese */
        model->framing.usual_target =
            sl_language_choose(target, model->framing.languages, model->info.language_count);
    return SL_OK;
}

const sl_family sl_family_marian = {
    .name = "marian",
    .model_type = "marian",
    .tokenizer = SL_TOKENIZER_MARIAN,
    .token_defaults = "{\"decoder_start_token_id\": 58100, \"eos_token_id\": 0, \"forced_eos_token_id\": 0}",
    .quirks = {.aligning_layer = SL_LAST_LAYER_ALIGNS},
    .load = load,
    .frame = frame,
};
