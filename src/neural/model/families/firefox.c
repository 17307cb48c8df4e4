/* The Marian models that Mozilla trains for Firefox: the decoder has a recurrent unit and no self-attention.
 */
#include "base/numbers.h"
#include "neural/model/families/common.h"

#include <math.h>
#include <string.h>

enum {
    MAX_POSITIONS = 512, /* the sinusoids have no end; this leaves room above the 200 tokens of training */
};

/* Settings that would change the forward pass. One that is absent has its value here. */
static const struct {
    const char *key, *value;
    bool required;
} fixed_words[] = {
    {"type", "transformer", false},
    {"transformer-decoder-autoreg", "rnn", true},
    {"dec-cell", "ssru", true},
    {"transformer-ffn-activation", "relu", true},
    {"transformer-preprocess", "", false},
    {"transformer-postprocess", "dan", false},
    {"transformer-postprocess-emb", "d", false},
    {"transformer-postprocess-top", "", false},
};
static const char *const unsupported_switches[] = {"transformer-rnn-projection",
                                                   "transformer-no-projection",
                                                   "transformer-train-position-embeddings",
                                                   "transformer-no-affine",
                                                   "transformer-no-bias",
                                                   "output-omit-bias",
                                                   "right-left",
                                                   "ulr"};

static void check_settings(sl_config *config) {
    for (int i = 0; i < SL_COUNT(fixed_words); i++) {
        const char *key = fixed_words[i].key, *value = fixed_words[i].value;
        if (strcmp(sl_config_string(config, key, fixed_words[i].required ? "" : value), value) != 0)
            sl_config_refuse(config, key, "only \"%s\" is supported, as in Firefox's models", value);
    }
    for (int i = 0; i < SL_COUNT(unsupported_switches); i++)
        if (sl_config_bool(config, unsupported_switches[i], false))
            sl_config_refuse(config, unsupported_switches[i],
                             "only false is supported, as in Firefox's models");
    if (sl_config_size(config, "transformer-ffn-depth", 2) != 2)
        sl_config_refuse(config, "transformer-ffn-depth", "only 2 is supported, as in Firefox's models");
    if (json_array_size(sl_config_get(config, "transformer-tied-layers")))
        sl_config_refuse(config, "transformer-tied-layers", "tied layers are not supported");
}

/* Layers count from 1. The matrix "self_Wq" has the bias "self_bq", and a norm's stem ends in "_ln". */
static void name_tensor(sl_tensor_name *name, const char *stack, int layer, const char *stem, bool bias) {
    bool norm = strstr(stem, "_ln") != NULL;
    snprintf(name->text, sizeof name->text, "%s_l%d_%s%s", stack, layer + 1, stem,
             !norm  ? ""
             : bias ? "_bias"
                    : "_scale");
    if (bias && !norm)
        *strrchr(name->text, 'W') = 'b';
}

static const sl_stack_config encoder_names = {
    .layer = "encoder",
    .embedding = "encoder_Wemb",
    .self = {"self_Wo_ln", "self_Wq", "self_Wk", "self_Wv", "self_Wo"},
};

static const sl_stack_config decoder_names = {
    .layer = "decoder",
    .embedding = "decoder_Wemb",
    .unit = {"rnn_ffn_ln", "rnn_W", "rnn_Wf"},
    .cross = {"context_Wo_ln", "context_Wq", "context_Wk", "context_Wv", "context_Wo"},
    .blank_start = true,
};

static sl_stack_config read_stack(sl_config *config, sl_stack_config stack, const char *depth_key,
                                  int width) {
    stack.layers = sl_config_size(config, depth_key, SL_REQUIRED);
    stack.heads = sl_config_size(config, "transformer-heads", SL_REQUIRED);
    stack.head_size = width / stack.heads;
    stack.hidden_size = sl_config_size(config, "transformer-dim-ffn", SL_REQUIRED);
    stack.feed_norm = "ffn_ffn_ln";
    stack.feed_in = "ffn_W1";
    stack.feed_out = "ffn_W2";
    if (width % stack.heads || width % 2)
        sl_config_refuse(config, "dim-emb", "it must be even, and a multiple of transformer-heads");
    return stack;
}

static void read_vocabulary(sl_config *config, const sl_model *model, sl_side_name side,
                            sl_stack_config *stack) {
    const sl_tokenizer *tokenizer = model->tokenizers[side];
    stack->vocabulary = sl_tokenizer_size(tokenizer);
    if (json_number_value(json_array_get(sl_config_get(config, "dim-vocabs"), side)) != stack->vocabulary ||
        sl_tokenizer_id(tokenizer, "</s>") != 0 || sl_tokenizer_unknown(tokenizer) != 1)
        sl_config_refuse(config, "dim-vocabs",
                         "the %s vocabulary has %d pieces; it must have as many as this says, starting with "
                         "</s> and <unk>, so it may be another model's",
                         side == SL_SOURCE ? "source" : "target", stack->vocabulary);
}

static void name_embeddings(sl_config *config, const sl_loading *loading, sl_transformer_config *network) {
    if (!sl_weights_find(loading->weights, network->encoder.embedding))
        network->encoder.embedding = network->decoder.embedding = "Wemb";
    if (sl_weights_find(loading->weights, "decoder_ff_logit_out_W") ||
        sl_weights_find(loading->weights, "decoder_ff_logit_out_Wt"))
        sl_config_refuse(config, "tied-embeddings", "the output must be tied to the target's embedding");
    network->output = network->decoder.embedding;
    network->output_bias = "decoder_ff_logit_out_b";
}

static sl_status load(sl_config *config, sl_loading *loading, sl_model *model) {
    check_settings(config);
    int width = sl_config_size(config, "dim-emb", SL_REQUIRED);
    sl_transformer_config network = {.width = width,
                                     .name_tensor = name_tensor,
                                     .biases = true,
                                     .epsilon = 1e-6f,
                                     .activation = SL_RELU,
                                     .positions = SL_POSITIONS_SINUSOID_FAIRSEQ,
                                     .max_positions = MAX_POSITIONS,
                                     .embedding_scale = sqrtf((float)width),
                                     .output_scale = 1};
    network.encoder = read_stack(config, encoder_names, "enc-depth", width);
    network.decoder = read_stack(config, decoder_names, "dec-depth", width);
    network.decoder.hidden_size = sl_config_int(config, "transformer-decoder-dim-ffn", 0, (1 << 20) - 1, 0);
    if (!network.decoder.hidden_size)
        network.decoder.hidden_size = network.encoder.hidden_size;
    network.score_scale = (float)(1 / sqrt(network.decoder.head_size));
    read_vocabulary(config, model, SL_SOURCE, &network.encoder);
    read_vocabulary(config, model, SL_TARGET, &network.decoder);
    name_embeddings(config, loading, &network);
    return sl_family_build(&network, config, loading, model);
}

/* It has no `frame`: the name of its file gives its direction. */
const sl_family sl_family_firefox = {
    .name = "firefox",
    .tokenizer = SL_TOKENIZER_PLAIN,
    .precision = SL_INT8,
    .quirks = {.aligning_layer = SL_LAST_LAYER_ALIGNS},
    .token_defaults = "{\"decoder_start_token_id\": 0, \"eos_token_id\": 0, \"suppress_tokens\": [1]}",
    .load = load,
};
