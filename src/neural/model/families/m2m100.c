/* M2M100 and NLLB: one network, with different tokenizers. */
#include "neural/model/families/common.h"

static sl_status load(sl_config *config, sl_loading *loading, sl_model *model) {
    static const sl_fairseq_style style = {.norm_before = true,
                                           .positions = SL_POSITIONS_SINUSOID_FAIRSEQ,
                                           .position_offset = 2,
                                           .activation = "relu",
                                           .scale_embedding = true};
    if (sl_config_int(config, "pad_token_id", 0, INT_MAX, 1) != 1)
        sl_config_refuse(config, "pad_token_id", "it must be 1, since positions are counted from it");
    return sl_fairseq_load(&style, config, loading, model);
}

static sl_status frame(sl_config *config, const sl_config *tokenizer_config, sl_model *model,
                       sl_error *error) {
    (void)config;
    bool language_last = json_is_true(sl_config_get(tokenizer_config, "legacy_behaviour"));
    return sl_model_offer_tokens(model, "*", language_last ? SL_TOKEN_AFTER_END : SL_TOKEN_BEFORE_TEXT,
                                 SL_TOKEN_WRITTEN_FIRST, error);
}

static const char token_defaults[] = "{\"decoder_start_token_id\": 2, \"eos_token_id\": 2}";

const sl_family sl_family_m2m100 = {
    .name = "m2m100",
    .model_type = "m2m_100",
    .tokenizer = SL_TOKENIZER_M2M100,
    .token_defaults = token_defaults,
    .load = load,
    .frame = frame,
};

const sl_family sl_family_nllb = {
    .name = "nllb",
    .model_type = "m2m_100",
    .tokenizer = SL_TOKENIZER_NLLB,
    .token_defaults = token_defaults,
    .load = load,
    .frame = frame,
};
