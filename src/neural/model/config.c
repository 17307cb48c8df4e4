#include "neural/model/config.h"

#include "neural/checkpoint/files.h"

#include <float.h>
#include <math.h>
#include <stdarg.h>

sl_status sl_config_open(const char *folder, const char *file, sl_config *config, sl_error *error) {
    *config = (sl_config){.file = file, .error = error};
    if (sl_folder_has(folder, file))
        config->status = sl_model_file_json(folder, file, &config->root, error);
    return config->status;
}

void sl_config_close(sl_config *config) {
    json_decref(config->root);
    config->root = NULL;
}

json_t *sl_config_get(const sl_config *config, const char *key) {
    json_t *value = json_object_get(config->root, key);
    return json_is_null(value) ? NULL : value;
}

void sl_config_refuse(sl_config *config, const char *key, const char *why, ...) {
    if (config->status != SL_OK)
        return;
    char reason[512], shown[96] = "missing";
    va_list arguments;
    va_start(arguments, why);
    vsnprintf(reason, sizeof reason, why, arguments);
    va_end(arguments);
    const json_t *value = sl_config_get(config, key);
    if (json_is_number(value))
        snprintf(shown, sizeof shown, "%.10g", json_number_value(value));
    else if (json_is_string(value))
        snprintf(shown, sizeof shown, "\"%.80s\"", json_string_value(value));
    else if (value)
        snprintf(shown, sizeof shown, json_is_true(value) ? "true" : json_is_false(value) ? "false" : "set");
    config->status =
        sl_fail(config->error, SL_BAD_MODEL, "%s: \"%s\" is %s; %s", config->file, key, shown, reason);
}

bool sl_json_int(const json_t *value, int least, int most, int *out) {
    double number = json_number_value(value);
    if (!json_is_number(value) || number < least || number > most || number != floor(number))
        return false;
    *out = (int)number;
    return true;
}

int sl_config_int(sl_config *config, const char *key, int least, int most, int fallback) {
    const json_t *value = sl_config_get(config, key);
    int number = fallback == SL_REQUIRED ? least : fallback;
    if (value ? !sl_json_int(value, least, most, &number) : fallback == SL_REQUIRED)
        sl_config_refuse(config, key, "it must be a whole number from %d to %d", least, most);
    return number;
}

int sl_config_size(sl_config *config, const char *key, int fallback) {
    return sl_config_int(config, key, 1, (1 << 20) - 1, fallback);
}

float sl_config_float(sl_config *config, const char *key, float fallback) {
    const json_t *value = sl_config_get(config, key);
    if (json_is_number(value) && fabs(json_number_value(value)) <= FLT_MAX)
        return (float)json_number_value(value);
    if (value)
        sl_config_refuse(config, key, "it must be a number");
    return fallback;
}

bool sl_config_bool(sl_config *config, const char *key, bool fallback) {
    const json_t *value = sl_config_get(config, key);
    if (value && !json_is_boolean(value))
        sl_config_refuse(config, key, "it must be true or false");
    return json_is_boolean(value) ? json_is_true(value) : fallback;
}

const char *sl_config_string(sl_config *config, const char *key, const char *fallback) {
    const json_t *value = sl_config_get(config, key);
    if (value && !json_is_string(value))
        sl_config_refuse(config, key, "it must be a string");
    return json_is_string(value) ? json_string_value(value) : fallback;
}
