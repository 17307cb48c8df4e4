/* BART, which rewrites or summarises and has no languages. */
#include "neural/model/families/common.h"

static sl_status load(sl_config *config, sl_loading *loading, sl_model *model) {
    static const sl_fairseq_style style = {.embedding_norm = true,
                                           .positions = SL_POSITIONS_LEARNED,
                                           .position_offset = 2,
                                           .activation = "gelu"};
    return sl_fairseq_load(&style, config, loading, model);
}

static sl_status frame(sl_config *config, const sl_config *tokenizer_config, sl_model *model,
                       sl_error *error) {
    (void)config, (void)tokenizer_config;
    model->framing.opening = sl_tokenizer_id(model->tokenizers[SL_SOURCE], "<s>");
    return model->framing.opening >= 0 ? SL_OK
                                       : sl_fail(error, SL_BAD_MODEL, "the tokenizer has no <s> token");
}

const sl_family sl_family_bart = {
    .name = "bart",
    .model_type = "bart",
    .tokenizer = SL_TOKENIZER_BYTE_BPE,
    .token_defaults = "{\"decoder_start_token_id\": 2, \"eos_token_id\": 2, \"forced_eos_token_id\": 2}",
    .load = load,
    .frame = frame,
};
