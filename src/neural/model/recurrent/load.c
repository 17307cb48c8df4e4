/* Loading the checkpoints that models/recipe writes. docs/recurrent.md describes the format. */
#include "base/numbers.h"
#include "neural/model/family.h"
#include "neural/model/recurrent/recurrent.h"

#include <stdio.h>
#include <string.h>

enum {
    FORMAT_VERSION = 1,
    MAX_ENCODER_LAYERS = 64,
    MAX_TOKENS = 1024, /* an LSTM has no limit of its own */
    NAME_BYTES = 64,
};

static const char *const SCORE_NAMES[] = {
    [SL_SCORE_DOT] = "dot", [SL_SCORE_ADDITIVE] = "additive", [SL_SCORE_NONE] = "none"};

static const float *load_vector(sl_loading *loading, const char *name, int count) {
    return sl_load_floats(loading, &name, 1, count);
}

/* `bias` may be NULL. */
static sl_linear load_linear(sl_loading *loading, const char *weights, const char *bias, int outputs,
                             int inputs) {
    sl_linear linear = {.weights = sl_load_matrix(loading, &weights, 1, outputs, inputs)};
    linear.bias = bias ? load_vector(loading, bias, outputs) : NULL;
    return linear;
}

/* `part` is PyTorch's name for one of an LSTM's two products, such as "ih_l0". */
static sl_linear load_gates(sl_loading *loading, const char *module, const char *part, bool backward,
                            int size, int inputs) {
    char weights[NAME_BYTES], bias[NAME_BYTES];
    snprintf(weights, sizeof weights, "%s.weight_%s%s", module, part, backward ? "_reverse" : "");
    snprintf(bias, sizeof bias, "%s.bias_%s%s", module, part, backward ? "_reverse" : "");
    return load_linear(loading, weights, bias, 4 * size, inputs);
}

static sl_lstm load_lstm(sl_loading *loading, const char *module, bool backward, int size, int inputs) {
    sl_lstm lstm = {.size = size, .input = load_gates(loading, module, "ih_l0", backward, size, inputs)};
    lstm.recurrent = load_gates(loading, module, "hh_l0", backward, size, size);
    return lstm;
}

static const sl_lstm *load_encoder(sl_loading *loading, int layers, int width) {
    sl_lstm *encoder = sl_load_room(loading, (size_t)layers * 2, sizeof *encoder);
    for (int i = 0; encoder && i < 2 * layers; i++) {
        char module[NAME_BYTES];
        snprintf(module, sizeof module, "encoder.%d", i / 2);
        encoder[i] = load_lstm(loading, module, i % 2, width / 2, width);
    }
    return encoder;
}

static void load_tensors(sl_loading *loading, int vocabulary, sl_recurrent *network) {
    int width = network->width;
    network->embedding = sl_load_table(loading, "embedding.weight", vocabulary, width);
    network->encoder = load_encoder(loading, network->encoder_layers, width);
    network->query_lstm = load_lstm(loading, "query_lstm", false, width, width);
    network->writer_lstm = load_lstm(loading, "writer_lstm", false, width, 2 * width);
    if (network->score == SL_SCORE_ADDITIVE) {
        network->query_projection = load_linear(loading, "query_projection.weight", NULL, width, width);
        network->key_projection =
            load_linear(loading, "key_projection.weight", "key_projection.bias", width, width);
        network->score_vector = load_vector(loading, "score_vector", width);
    }
    network->readout = load_linear(loading, "readout.weight", "readout.bias", width, 2 * width);
    network->norm_gain = load_vector(loading, "norm.weight", width);
    network->norm_bias = load_vector(loading, "norm.bias", width);
    if (loading->precision == SL_FLOAT32)
        network->head = (sl_linear){network->embedding, load_vector(loading, "output_bias", vocabulary)};
    else
        network->head = load_linear(loading, "embedding.weight", "output_bias", vocabulary, width);
}

static sl_score_kind read_score(sl_config *config) {
    const char *name = sl_config_string(config, "score", "");
    for (int kind = 0; kind < SL_COUNT(SCORE_NAMES); kind++)
        if (strcmp(name, SCORE_NAMES[kind]) == 0)
            return (sl_score_kind)kind;
    sl_config_refuse(config, "score", "it must be \"dot\", \"additive\" or \"none\"");
    return SL_SCORE_NONE;
}

static sl_recurrent read_shape(sl_config *config) {
    if (sl_config_int(config, "format_version", 1, INT_MAX, SL_REQUIRED) > FORMAT_VERSION)
        sl_config_refuse(config, "format_version",
                         "this release reads recurrent checkpoints up to version %d, so upgrade Searchlight",
                         FORMAT_VERSION);
    sl_recurrent shape = {.width = sl_config_size(config, "width", SL_REQUIRED)};
    if (shape.width % 2)
        sl_config_refuse(config, "width", "it must be even, as each direction of the encoder takes half");
    shape.encoder_layers = sl_config_int(config, "encoder_layers", 1, MAX_ENCODER_LAYERS, SL_REQUIRED);
    shape.score = read_score(config);
    return shape;
}

static void describe(const sl_recurrent *network, int vocabulary, sl_model_info *info) {
    info->architecture = "recurrent";
    info->has_attention = network->score != SL_SCORE_NONE;
    info->layers = info->heads = 1;
    info->head_size = info->width = network->width;
    info->encoder_layers = network->encoder_layers; /* with no heads: there is no self-attention */
    info->score_scale = network->score == SL_SCORE_DOT ? 1 : 0;
    info->vocabulary = vocabulary;
    info->max_source_tokens = info->max_target_tokens = MAX_TOKENS;
}

static sl_status load(sl_config *config, sl_loading *loading, sl_model *model) {
    sl_recurrent shape = read_shape(config);
    int vocabulary = sl_config_size(config, "vocab_size", SL_REQUIRED);
    int pieces = sl_tokenizer_size(model->tokenizers[SL_SOURCE]);
    if (vocabulary != pieces)
        sl_config_refuse(config, "vocab_size", "spiece.model has %d pieces, so they are of different models",
                         pieces);
    SL_TRY(config->status);
    sl_recurrent *network = sl_load_room(loading, 1, sizeof *network);
    if (!network)
        return loading->status;
    *network = shape;
    load_tensors(loading, vocabulary, network);
    describe(network, vocabulary, &model->info);
    model->architecture = &sl_architecture_recurrent;
    model->network = network;
    model->source_vocabulary = vocabulary;
    return loading->status;
}

static const char *read_language(sl_config *config, const char *key) {
    const char *code = sl_config_string(config, key, "");
    size_t length = strlen(code);
    if (length < 2 || length > 3 || strspn(code, "abcdefghijklmnopqrstuvwxyz") != length)
        sl_config_refuse(config, key, "it must be an ISO 639 code in lower case, such as \"en\"");
    return code;
}

static sl_status frame(sl_config *config, const sl_config *tokenizer_config, sl_model *model,
                       sl_error *error) {
    (void)tokenizer_config;
    const char *source = read_language(config, "source_lang");
    const char *target = read_language(config, "target_lang");
    SL_TRY(config->status);
    return sl_model_offer(model, source, target, NULL, error);
}

const sl_family sl_family_recurrent = {
    .name = "recurrent",
    .model_type = "searchlight-recurrent",
    .tokenizer = SL_TOKENIZER_PLAIN,
    .quirks = {.aligning_layer = SL_LAST_LAYER_ALIGNS},
    .load = load,
    .frame = frame,
};
