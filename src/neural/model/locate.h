/* From a model's name to a folder that holds its files. */
#ifndef SL_NEURAL_MODEL_LOCATE_H
#define SL_NEURAL_MODEL_LOCATE_H

#include "neural/checkpoint/files.h"
#include "searchlight/model.h"

typedef enum {
    SL_TRUST_CACHE,  /* a model that is whole in the cache costs no network call */
    SL_REPAIR_CACHE, /* and files that fail their checksums are fetched again */
    SL_UPDATE_CACHE, /* and the hub, if it can be reached, says which commit the revision is now */
} sl_cache_use;

typedef struct {
    sl_path folder, id, name;
    char commit[41]; /* empty unless it came from the hub */
    bool repaired;
} sl_location;

sl_status sl_model_locate(const char *name, const sl_load_options *options, sl_cache_use use,
                          sl_location *place, sl_error *error);

#endif
