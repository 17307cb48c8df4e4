#include "neural/model/family.h"

#include "base/numbers.h"

#include <string.h>

static const sl_family *const families[] = {
    &sl_family_marian, &sl_family_m2m100, &sl_family_nllb, &sl_family_mbart,     &sl_family_mbart50,
    &sl_family_bart,   &sl_family_t5,     &sl_family_mt5,  &sl_family_recurrent,
};

static sl_status refuse_type(sl_config *config) {
    char list[400] = "";
    for (int i = 0; i < SL_COUNT(families); i++)
        if (i == 0 || strcmp(families[i]->model_type, families[i - 1]->model_type) != 0)
            snprintf(list + strlen(list), sizeof list - strlen(list), "%s%s", i ? ", " : "",
                     families[i]->model_type);
    sl_config_refuse(config, "model_type", "the supported architectures are %s", list);
    return SL_BAD_MODEL;
}

/* A NULL `kind` gives the type's default. */
static const sl_family *family_of(const char *type, const sl_tokenizer_kind *kind) {
    for (int i = 0; i < SL_COUNT(families); i++)
        if (!strcmp(type, families[i]->model_type) && (!kind || *kind == families[i]->tokenizer))
            return families[i];
    return NULL;
}

/* A classifier or a lone encoder shares its model type with the checkpoints that write text. */
static void check_purpose(sl_config *config) {
    const char *class = json_string_value(json_array_get(sl_config_get(config, "architectures"), 0));
    if (class && ((strstr(class, "For") && !strstr(class, "ForConditionalGeneration")) ||
                  strstr(class, "EncoderModel")))
        sl_config_refuse(config, "architectures", "%.80s is not an encoder-decoder that writes text", class);
    if (sl_config_get(config, "quantization_config"))
        sl_config_refuse(config, "quantization_config",
                         "take the unquantised checkpoint and serve it as int8");
}

sl_status sl_family_find(sl_config *config, sl_config *tokenizer_config, const sl_family **family,
                         sl_error *error) {
    if (!config->root)
        return sl_fail(error, SL_BAD_MODEL, "config.json is missing");
    const char *type = sl_config_string(config, "model_type", "");
    *family = family_of(type, NULL);
    if (!*family)
        return refuse_type(config);
    check_purpose(config);
    SL_TRY(config->status);
    sl_config *naming = sl_config_get(tokenizer_config, "tokenizer_class") ? tokenizer_config : config;
    const char *class = sl_config_string(naming, "tokenizer_class", NULL);
    sl_tokenizer_kind kind;
    if (!class)
        return naming->status;
    SL_TRY(sl_tokenizer_kind_of(class, &kind, error));
    *family = family_of(type, &kind);
    if (!*family)
        sl_config_refuse(naming, "tokenizer_class", "it is not a tokenizer of the %s architecture", type);
    return naming->status;
}
