/* From a model's name to a folder that holds its files. */
#ifndef SL_NEURAL_MODEL_LOCATE_H
#define SL_NEURAL_MODEL_LOCATE_H

#include "neural/checkpoint/cache.h"
#include "searchlight/model.h"

typedef struct {
    sl_path folder, id, name;
    char commit[41]; /* or the version in the catalogue; empty for a folder */
    bool repaired;
} sl_location;

sl_status sl_model_locate(const char *name, const sl_load_options *options, sl_cache_use use,
                          sl_location *place, sl_error *error);
/* Puts the model's name before the error's message. */
sl_status sl_about_model(const char *name, sl_status status, sl_error *error);

#endif
