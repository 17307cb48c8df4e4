/* T5, and its descendants with a gated feed-forward layer: T5 v1.1, flan-T5 and mT5. */
#include "neural/model/families/common.h"

#include <math.h>
#include <string.h>

static const sl_stack_config encoder_names = {
    .positions = "encoder.block.0.layer.0.SelfAttention.relative_attention_bias.weight",
    .final_norm = "encoder.final_layer_norm",
    .layer = "encoder.block",
    .self = {"layer.0.layer_norm", "layer.0.SelfAttention.q", "layer.0.SelfAttention.k",
             "layer.0.SelfAttention.v", "layer.0.SelfAttention.o"},
    .feed_norm = "layer.1.layer_norm",
    .feed_in = "layer.1.DenseReluDense.wi",
    .feed_out = "layer.1.DenseReluDense.wo",
};

static const sl_stack_config decoder_names = {
    .positions = "decoder.block.0.layer.0.SelfAttention.relative_attention_bias.weight",
    .final_norm = "decoder.final_layer_norm",
    .layer = "decoder.block",
    .self = {"layer.0.layer_norm", "layer.0.SelfAttention.q", "layer.0.SelfAttention.k",
             "layer.0.SelfAttention.v", "layer.0.SelfAttention.o"},
    .cross = {"layer.1.layer_norm", "layer.1.EncDecAttention.q", "layer.1.EncDecAttention.k",
              "layer.1.EncDecAttention.v", "layer.1.EncDecAttention.o"},
    .feed_norm = "layer.2.layer_norm",
    .feed_in = "layer.2.DenseReluDense.wi",
    .feed_out = "layer.2.DenseReluDense.wo",
};

static bool is_mt5(sl_config *config) {
    return !strcmp(sl_config_string(config, "model_type", ""), "mt5");
}

static const char *feed_forward_kind(sl_config *config) {
    return sl_config_string(config, "feed_forward_proj", is_mt5(config) ? "gated-gelu" : "relu");
}

static bool is_gated(sl_config *config) {
    return !strncmp(feed_forward_kind(config), "gated-", 6);
}

static sl_stack_config read_stack(sl_config *config, sl_stack_config stack) {
    stack.layers = sl_config_size(config, "num_layers", SL_REQUIRED);
    stack.heads = sl_config_size(config, "num_heads", SL_REQUIRED);
    stack.head_size = sl_config_size(config, "d_kv", SL_REQUIRED);
    stack.hidden_size = sl_config_size(config, "d_ff", SL_REQUIRED);
    stack.vocabulary = sl_config_size(config, "vocab_size", SL_REQUIRED);
    return stack;
}

static void read_feed_forward(sl_config *config, sl_transformer_config *network) {
    const char *kind = feed_forward_kind(config);
    if (is_gated(config)) {
        network->encoder.feed_gate = "layer.1.DenseReluDense.wi_0";
        network->encoder.feed_in = "layer.1.DenseReluDense.wi_1";
        network->decoder.feed_gate = "layer.2.DenseReluDense.wi_0";
        network->decoder.feed_in = "layer.2.DenseReluDense.wi_1";
        kind = strcmp(kind, "gated-gelu") == 0 ? "gelu_new" : kind + 6;
    }
    const char *key = sl_config_get(config, "dense_act_fn") ? "dense_act_fn" : "feed_forward_proj";
    network->activation = sl_family_activation(config, key, sl_config_string(config, "dense_act_fn", kind));
}

/* Up to transformers 4, a tied head is also a scaled one. Version 5 calls every head tied: there
 * scale_decoder_outputs tells the two kinds apart, and mT5 is never scaled. */
static void read_head(sl_config *config, const sl_loading *loading, sl_transformer_config *network) {
    bool tied = sl_config_bool(config, "tie_word_embeddings", !is_mt5(config));
    bool recent = sl_family_saved_by_version_5(config);
    bool scaled = sl_config_bool(config, "scale_decoder_outputs", tied && !(recent && is_mt5(config)));
    const char *shared = SL_ANY_OF(loading, "shared.weight", "encoder.embed_tokens.weight",
                                   "decoder.embed_tokens.weight", tied ? "lm_head.weight" : NULL);
    network->encoder.embedding = sl_family_tied_table(config, loading, "encoder.embed_tokens.weight", shared);
    network->decoder.embedding = sl_family_tied_table(config, loading, "decoder.embed_tokens.weight", shared);
    network->output = tied && scaled ? sl_family_tied_table(config, loading, "lm_head.weight", shared)
                                     : SL_ANY_OF(loading, "lm_head.weight", tied ? shared : NULL);
    network->output_scale = scaled ? (float)(1 / sqrt(network->width)) : 1;
}

static sl_status load(sl_config *config, sl_loading *loading, sl_model *model) {
    int buckets = sl_config_int(config, "relative_attention_num_buckets", 4, 1 << 12, 32);
    sl_transformer_config network = {.width = sl_config_size(config, "d_model", SL_REQUIRED),
                                     .encoder = read_stack(config, encoder_names),
                                     .decoder = read_stack(config, decoder_names),
                                     .norm_before = true,
                                     .epsilon = sl_config_float(config, "layer_norm_epsilon", 1e-6f),
                                     .positions = SL_POSITIONS_RELATIVE,
                                     .max_positions = sl_config_int(config, "n_positions", 2, 1 << 16, 1024),
                                     .buckets = buckets,
                                     .max_distance =
                                         sl_config_size(config, "relative_attention_max_distance", 128),
                                     .embedding_scale = 1,
                                     .score_scale = 1};
    if (network.max_distance <= buckets / 2)
        sl_config_refuse(config, "relative_attention_max_distance", "it must exceed half of the buckets");
    if (network.epsilon <= 0)
        sl_config_refuse(config, "layer_norm_epsilon", "it must be above 0");
    network.decoder.layers = sl_config_size(config, "num_decoder_layers", network.encoder.layers);
    read_feed_forward(config, &network);
    read_head(config, loading, &network);
    return sl_family_build(&network, config, loading, model);
}

static sl_status frame(sl_config *config, const sl_config *tokenizer_config, sl_model *model,
                       sl_error *error) {
    (void)tokenizer_config;
    json_t *tasks = sl_config_get(config, "task_specific_params"), *task;
    const char *name;
    /* flan-T5's config copies the original T5's tasks, which it was not trained on. */
    if (is_gated(config) && json_object_get(tasks, "summarization") &&
        json_object_get(tasks, "translation_en_to_ro"))
        return SL_OK;
    json_object_foreach(tasks, name, task) {
        char source[16], target[16];
        if (sscanf(name, "translation_%15[^_]_to_%15s", source, target) == 2)
            SL_TRY(sl_model_offer(model, source, target, json_string_value(json_object_get(task, "prefix")),
                                  error));
    }
    return SL_OK;
}

/* The prompt names the task: "translate English to German: ", or "summarize: ". */
static bool is_translation_prompt(sl_text prompt) {
    return memmem(prompt.bytes, prompt.length, "ranslat", strlen("ranslat"));
}

static const char token_defaults[] = "{\"decoder_start_token_id\": 0, \"eos_token_id\": 1}";

const sl_family sl_family_t5 = {
    .name = "t5",
    .model_type = "t5",
    .tokenizer = SL_TOKENIZER_T5,
    .token_defaults = token_defaults,
    /* The second layer aligns at every size that was measured. Targets in pre-training had 114 tokens. */
    .quirks = {.aligning_layer = SL_SECOND_LAYER_ALIGNS,
               .longest_output = 114,
               .is_translation_prompt = is_translation_prompt},
    .load = load,
    .frame = frame,
};

const sl_family sl_family_mt5 = {
    .name = "mt5",
    .model_type = "mt5",
    .tokenizer = SL_TOKENIZER_T5,
    .token_defaults = token_defaults,
    .quirks = {.is_translation_prompt = is_translation_prompt},
    .load = load,
    .frame = frame,
};
