#include "neural/model/generation.h"

#include "base/json_load.h"
#include "base/numbers.h"

#include <float.h>
#include <string.h>
#include <strings.h>

/* A setting is idle when it is absent, false, empty or equal to its number here. */
typedef struct {
    const char *key;
    double idle;
    bool honoured;
} setting;

/* transformers' own defaults, which old versions wrote into every config.json. They are no model's choice. */
#define UNCHOSEN_MAX_LENGTH 20
#define UNCHOSEN_TOP_K 50

static const setting settings[] = {
    {"max_length", UNCHOSEN_MAX_LENGTH, true},
    {"min_length", 0, true},
    {"num_beams", 1, true},
    {"length_penalty", 1, true},
    {"early_stopping", -1, true},
    {"repetition_penalty", 1, true},
    {"no_repeat_ngram_size", 0, true},
    {"bad_words_ids", -1, true},
    {"suppress_tokens", -1, true},
    {"forced_bos_token_id", -1, true},
    {"forced_eos_token_id", -1, true},
    {"do_sample", 0, true},
    {"num_beam_groups", 1, false},
    {"penalty_alpha", 0, false},
    {"dola_layers", -1, false},
    {"constraints", -1, false},
    {"force_words_ids", -1, false},
    {"forced_decoder_ids", -1, false},
    {"encoder_repetition_penalty", 1, false},
    {"encoder_no_repeat_ngram_size", 0, false},
    {"exponential_decay_length_penalty", -1, false},
    {"begin_suppress_tokens", -1, false},
    {"sequence_bias", -1, false},
    {"guidance_scale", 1, false},
    {"token_healing", 0, false},
    {"watermarking_config", -1, false},
    {"stop_strings", -1, false},
    {"max_time", -1, false},
};

/* These do nothing without do_sample. */
static const setting sampling_settings[] = {
    {"typical_p", 1, false},
    {"min_p", 0, false},
    {"epsilon_cutoff", 0, false},
    {"eta_cutoff", 0, false},
};

static bool is_idle(const sl_config *config, const setting *one) {
    const json_t *value = sl_config_get(config, one->key);
    return !value || json_is_false(value) || (json_is_array(value) && !json_array_size(value)) ||
           (json_is_number(value) && json_number_value(value) == one->idle);
}

static bool makes_choices(const sl_config *config, const json_t *defaults) {
    for (int i = 0; i < SL_COUNT(settings); i++)
        if (!is_idle(config, &settings[i]) &&
            !json_equal(sl_config_get(config, settings[i].key), json_object_get(defaults, settings[i].key)))
            return true;
    return false;
}

/* transformers' Trainer turns the end token into a list, where it may stand twice. */
static const json_t *sole_entry(const json_t *value) {
    const json_t *first = json_array_get(value, 0);
    for (size_t i = 1; i < json_array_size(value); i++)
        if (!json_equal(first, json_array_get(value, i)))
            return value;
    return first ? first : value;
}

static int32_t read_token(sl_config *config, const char *key, const sl_model *model, int fallback) {
    const json_t *value = sole_entry(sl_config_get(config, key));
    int id = fallback == SL_REQUIRED ? 0 : fallback;
    if (value ? !sl_json_int(value, 0, model->info.vocabulary - 1, &id) : fallback == SL_REQUIRED)
        sl_config_refuse(config, key, "it must be one token id below the embedding's %d rows",
                         model->info.vocabulary);
    return id;
}

static void read_tokens(sl_config *config, sl_model *model) {
    sl_generation *generation = &model->generation;
    bool has_start =
        sl_config_get(config, "decoder_start_token_id") || !sl_config_get(config, "bos_token_id");
    generation->start =
        read_token(config, has_start ? "decoder_start_token_id" : "bos_token_id", model, SL_REQUIRED);
    generation->end = read_token(config, "eos_token_id", model, SL_REQUIRED);
    generation->forced_first = read_token(config, "forced_bos_token_id", model, -1);
    generation->forced_last = read_token(config, "forced_eos_token_id", model, -1);
    if (generation->forced_first < 0 && sl_config_bool(config, "force_bos_token_to_be_generated", false))
        generation->forced_first = read_token(config, "bos_token_id", model, 0); /* BART's older spelling */
}

/* `word` is a list of ids or, among suppress_tokens, a bare id. */
static void read_bad_word(sl_config *config, const char *key, const json_t *word, sl_model *model,
                          sl_ints *words) {
    sl_generation *generation = &model->generation;
    bool suppressed = !strcmp(key, "suppress_tokens");
    int length = suppressed ? 1 : (int)json_array_size(word);
    int32_t *ids = SL_NEW(&model->arena, int32_t, length);
    if (!ids) {
        config->status = sl_no_memory(config->error);
        return;
    }
    bool sound = length > 0;
    for (int i = 0; i < length; i++)
        sound &= sl_json_int(suppressed ? word : json_array_get(word, (size_t)i), 0,
                             model->info.vocabulary - 1, &ids[i]);
    if (!sound)
        sl_config_refuse(config, key, "it must list token ids below the embedding's %d rows",
                         model->info.vocabulary);
    else if (suppressed && (*ids == generation->end || *ids == generation->forced_first))
        sl_config_refuse(config, key, "it suppresses the end token or a forced one");
    else if (length > 1 || *ids != generation->end) /* transformers never bans the end token on its own */
        words[generation->bad_word_count++] = (sl_ints){ids, length};
}

static void read_bad_words(sl_config *config, sl_model *model) {
    const char *keys[] = {"bad_words_ids", "suppress_tokens"};
    const json_t *lists[] = {sl_config_get(config, keys[0]), sl_config_get(config, keys[1])};
    sl_ints *words = SL_NEW(&model->arena, sl_ints, json_array_size(lists[0]) + json_array_size(lists[1]));
    if (!words)
        config->status = sl_no_memory(config->error);
    model->generation.bad_words = words;
    for (int k = 0; k < SL_COUNT(keys); k++) {
        if (lists[k] && !json_is_array(lists[k]))
            sl_config_refuse(config, keys[k], "it must be a list");
        for (size_t i = 0; words && config->status == SL_OK && i < json_array_size(lists[k]); i++)
            read_bad_word(config, keys[k], json_array_get(lists[k], i), model, words);
    }
}

/* max_length and min_length count the start token, and a minimum is met before the end token comes. */
static void read_lengths(sl_config *config, sl_model_info *info) {
    int length = sl_config_int(config, "max_length", 2, INT_MAX, UNCHOSEN_MAX_LENGTH);
    int most =
        sl_config_int(config, "max_new_tokens", 1, INT_MAX, length == UNCHOSEN_MAX_LENGTH ? 0 : length - 1);
    int before_end = sl_config_int(config, "min_new_tokens", 0, INT_MAX - 1, -1);
    int least = before_end >= 0 ? before_end + 1 : sl_config_int(config, "min_length", -1, INT_MAX, 0);
    info->max_tokens = SL_MIN(most, info->max_target_tokens);
    info->min_tokens = least > 1 ? SL_MIN(least, most ? info->max_tokens : info->max_target_tokens) : 0;
}

static sl_early_stopping read_early_stopping(sl_config *config) {
    const char *word = json_string_value(sl_config_get(config, "early_stopping"));
    if (word && !strcmp(word, "never"))
        return SL_STOP_NEVER;
    return sl_config_bool(config, "early_stopping", false) ? SL_STOP_AT_ONCE : SL_STOP_WHEN_UNBEATABLE;
}

static bool is_ignored(const char *key, const sl_load_options *options) {
    for (int i = 0; i < options->ignored_setting_count; i++)
        if (!strcasecmp(key, options->ignored_settings[i]))
            return true;
    return false;
}

static bool is_unhonoured(const char *key, const setting *list, int count) {
    for (int i = 0; i < count; i++)
        if (!strcasecmp(key, list[i].key))
            return !list[i].honoured;
    return false;
}

static bool can_be_ignored(const char *key) {
    return !strcasecmp(key, "do_sample") || is_unhonoured(key, settings, SL_COUNT(settings)) ||
           is_unhonoured(key, sampling_settings, SL_COUNT(sampling_settings));
}

sl_status sl_generation_check_ignored(const sl_load_options *options, sl_error *error) {
    for (int i = 0; i < options->ignored_setting_count; i++)
        if (!can_be_ignored(options->ignored_settings[i]))
            return sl_fail(
                error, SL_INVALID,
                "ignored_settings cannot be \"%.80s\"; it takes only a setting that a model would be "
                "refused for, or do_sample",
                options->ignored_settings[i]);
    return SL_OK;
}

static void refuse_unhonoured(sl_config *config, const setting *list, int count,
                              const sl_load_options *options) {
    for (int i = 0; i < count; i++)
        if (!list[i].honoured && !is_idle(config, &list[i]) && !is_ignored(list[i].key, options))
            sl_config_refuse(config, list[i].key,
                             "Searchlight does not honour this setting; to serve the model without it, "
                             "add to ignored_settings: %s",
                             list[i].key);
}

/* A model that does not sample may hold any value here. */
static double read_sampling_setting(sl_config *config, const char *key, double most, bool samples,
                                    double fallback) {
    const json_t *value = sl_config_get(config, key);
    double number = json_number_value(value);
    if (number >= FLT_MIN && number <= most)
        return number;
    if (value && samples)
        sl_config_refuse(config, key, "with do_sample it must be above 0 and at most %g", most);
    return fallback;
}

static void read_sampling(sl_config *config, const sl_load_options *options, sl_model_info *info) {
    bool samples = !is_ignored("do_sample", options) && !is_idle(config, &(setting){"do_sample", 0, true});
    double top_k = read_sampling_setting(config, "top_k", INT32_MAX, false, 0);
    info->samples = samples;
    info->sampling = (sl_sampling){
        .temperature = (float)read_sampling_setting(config, "temperature", FLT_MAX, samples, 1),
        .top_k = top_k < 1 || (top_k == UNCHOSEN_TOP_K && !samples) ? SL_ALL_TOKENS : (int)top_k,
        .top_p = (float)read_sampling_setting(config, "top_p", 1, samples, 1)};
    if (samples)
        refuse_unhonoured(config, sampling_settings, SL_COUNT(sampling_settings), options);
}

static sl_status read_settings(sl_config *config, const sl_load_options *options, sl_model *model) {
    sl_generation *generation = &model->generation;
    refuse_unhonoured(config, settings, SL_COUNT(settings), options);
    read_sampling(config, options, &model->info);
    read_tokens(config, model);
    read_bad_words(config, model);
    read_lengths(config, &model->info);
    model->info.beam_size = sl_config_size(config, "num_beams", 1);
    model->info.length_penalty = sl_config_float(config, "length_penalty", 1);
    generation->no_repeat_ngram = sl_config_int(config, "no_repeat_ngram_size", 0, 1 << 20, 0);
    generation->repetition_penalty = sl_config_float(config, "repetition_penalty", 1);
    if (generation->repetition_penalty <= 0)
        sl_config_refuse(config, "repetition_penalty", "it must be above 0");
    generation->renormalise = sl_config_bool(config, "renormalize_logits", false);
    generation->early_stopping = read_early_stopping(config);
    return config->status;
}

/* A file that was only derived from config.json yields to choices made there, as it does in generate(). */
static sl_status read_either(sl_config *own, sl_config *config, json_t *defaults,
                             const sl_load_options *options, sl_model *model) {
    if (own->root &&
        !(json_is_true(sl_config_get(own, "_from_model_config")) && makes_choices(config, defaults)))
        return read_settings(own, options, model);
    const char *key;
    json_t *value;
    json_object_foreach(defaults, key, value) {
        if (!json_object_get(config->root, key) && json_object_set(config->root, key, value) != 0)
            return sl_no_memory(config->error);
    }
    return read_settings(config, options, model);
}

sl_status sl_generation_load(const char *folder, const sl_family *family, sl_config *config,
                             const sl_load_options *options, sl_model *model, sl_error *error) {
    sl_config own;
    SL_TRY(sl_config_open(folder, "generation_config.json", &own, error));
    const char *text = family->token_defaults ? family->token_defaults : "{}";
    json_t *defaults;
    sl_status status =
        sl_json_load((sl_text){text, strlen(text)}, JSON_DECODE_INT_AS_REAL, &defaults, NULL, error);
    if (status == SL_OK)
        status = read_either(&own, config, defaults, options, model);
    json_decref(defaults);
    sl_config_close(&own);
    return status;
}
