/* mBART and mBART-50: one network, with the language tokens in different places. */
#include "neural/model/families/common.h"

static sl_status load(sl_config *config, sl_loading *loading, sl_model *model) {
    static const sl_fairseq_style style = {.norm_before = true,
                                           .embedding_norm = true,
                                           .positions = SL_POSITIONS_LEARNED,
                                           .position_offset = 2,
                                           .activation = "gelu"};
    return sl_fairseq_load(&style, config, loading, model);
}

static sl_status frame_25(sl_config *config, const sl_config *tokenizer_config, sl_model *model,
                          sl_error *error) {
    (void)config, (void)tokenizer_config;
    return sl_model_offer_tokens(model, "*", SL_TOKEN_AFTER_END, SL_TOKEN_STARTS_DECODER, error);
}

static sl_status frame_50(sl_config *config, const sl_config *tokenizer_config, sl_model *model,
                          sl_error *error) {
    (void)config, (void)tokenizer_config;
    return sl_model_offer_tokens(model, "*", SL_TOKEN_BEFORE_TEXT, SL_TOKEN_WRITTEN_FIRST, error);
}

static const char token_defaults[] = "{\"bos_token_id\": 0, \"eos_token_id\": 2, \"forced_eos_token_id\": 2}";

const sl_family sl_family_mbart = {
    .name = "mbart",
    .model_type = "mbart",
    .tokenizer = SL_TOKENIZER_MBART,
    .token_defaults = token_defaults,
    .load = load,
    .frame = frame_25,
};

const sl_family sl_family_mbart50 = {
    .name = "mbart50",
    .model_type = "mbart",
    .tokenizer = SL_TOKENIZER_MBART50,
    .token_defaults = token_defaults,
    .load = load,
    .frame = frame_50,
};
