#include "neural/model/families/common.h"

#include "base/numbers.h"

#include <stdlib.h>
#include <string.h>

sl_activation sl_family_activation(sl_config *config, const char *key, const char *name) {
    static const struct {
        const char *name;
        sl_activation activation;
    } known[] = {{"relu", SL_RELU},           {"gelu", SL_GELU},   {"gelu_new", SL_GELU_TANH},
                 {"gelu_fast", SL_GELU_TANH}, {"swish", SL_SWISH}, {"gelu_pytorch_tanh", SL_GELU_TANH},
                 {"silu", SL_SWISH}};
    for (int i = 0; i < SL_COUNT(known); i++)
        if (!strcmp(name, known[i].name))
            return known[i].activation;
    sl_config_refuse(config, key, "the supported activations are relu, gelu, gelu_new, swish and silu");
    return SL_RELU;
}

const char *sl_family_tensor(const sl_loading *loading, const char *const *names) {
    for (const char *const *name = names; *name; name++)
        if (sl_weights_find(loading->weights, *name))
            return *name;
    return names[0];
}

bool sl_family_saved_by_version_5(sl_config *config) {
    return strtol(sl_config_string(config, "transformers_version", "4"), NULL, 10) >= 5;
}

const char *sl_family_tied_table(sl_config *config, const sl_loading *loading, const char *own,
                                 const char *shared) {
    return sl_family_saved_by_version_5(config) && sl_weights_find(loading->weights, own) ? own : shared;
}

sl_status sl_family_build(const sl_transformer_config *network, const sl_config *config, sl_loading *loading,
                          sl_model *model) {
    SL_TRY(config->status);
    model->source_vocabulary = network->encoder.vocabulary;
    model->info.max_source_tokens = model->info.max_target_tokens = network->max_positions;
    return sl_transformer_load(network, loading, model);
}
