/* The folder that downloads go to, which is huggingface_hub's, and writing into it. */
#ifndef SL_NEURAL_CHECKPOINT_CACHE_H
#define SL_NEURAL_CHECKPOINT_CACHE_H

#include "neural/checkpoint/files.h"

typedef enum {
    SL_TRUST_CACHE,  /* a model that is whole in the cache costs no network call */
    SL_REPAIR_CACHE, /* and files that fail their checksums are fetched again */
    SL_UPDATE_CACHE, /* and its source, if it can be reached, says which version is the latest */
} sl_cache_use;

/* Why a load with sl_load_options.offline fetches nothing. */
#define SL_OFFLINE_CAUSE "nothing is downloaded at this point, so pull the model again"

/* NULL when it is not set, or empty. */
const char *sl_variable(const char *name);
/* The path in the variable `name`, or else `in_home` under huggingface_hub's home. */
sl_path sl_setting_path(const char *name, const char *in_home);
/* Fills `outage` if HF_HUB_OFFLINE is on. */
void sl_heed_offline_variable(sl_error *outage);
sl_status sl_cache_folder(sl_path *folder, sl_error *error);

/* Fails with errno as the cause. */
sl_status sl_cannot_write(const char *path, sl_error *error);
/* Makes the folders that lead to `path`. */
sl_status sl_make_parents(const char *path, sl_error *error);
/* A reader sees the old text or the new, never a part. The draft is made in `scratch_folder`. */
sl_status sl_cache_write(const char *path, const char *scratch_folder, const char *text, sl_error *error);

#endif
