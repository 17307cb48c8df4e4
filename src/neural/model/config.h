/* Typed reading of a model's JSON files. A failure sticks: later calls still give usable values, so that a
 * family reads as a list of fields and looks at `status` once. A null field counts as absent. */
#ifndef SL_NEURAL_MODEL_CONFIG_H
#define SL_NEURAL_MODEL_CONFIG_H

#include "base/status.h"

#include <jansson.h>
#include <limits.h>

typedef struct {
    const char *file; /* its name, for messages */
    json_t *root;     /* NULL when there is no such file */
    sl_status status;
    sl_error *error;
} sl_config;

/* A missing file is no failure: it has no fields. */
sl_status sl_config_open(const char *folder, const char *file, sl_config *config, sl_error *error);
/* Settings in YAML, as if they had been JSON. `file` is borrowed. Close it after a failure too. */
sl_status sl_config_parse_yaml(const char *file, const char *text, sl_config *config, sl_error *error);
void sl_config_close(sl_config *config);

#define SL_REQUIRED INT_MIN /* as a fallback */

/* Borrowed; NULL when absent. */
json_t *sl_config_get(const sl_config *config, const char *key);
int sl_config_int(sl_config *config, const char *key, int least, int most, int fallback);
/* An integer that is positive and below 2^20. */
int sl_config_size(sl_config *config, const char *key, int fallback);
float sl_config_float(sl_config *config, const char *key, float fallback);
bool sl_config_bool(sl_config *config, const char *key, bool fallback);
/* Borrowed until the config is closed. */
const char *sl_config_string(sl_config *config, const char *key, const char *fallback);

/* False unless `value` is a whole number in the range. */
bool sl_json_int(const json_t *value, int least, int most, int *out);

/* Fails with: FILE: "KEY" is VALUE; WHY. */
void sl_config_refuse(sl_config *config, const char *key, const char *why, ...)
    __attribute__((format(printf, 3, 4)));

#endif
