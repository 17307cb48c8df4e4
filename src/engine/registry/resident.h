/* A model in memory, with its alignment profile. Results point at its tokens' spellings and its profile, so
 * those stay while any job refers to it, even when its weights have given way to another model's. */
#ifndef SL_ENGINE_REGISTRY_RESIDENT_H
#define SL_ENGINE_REGISTRY_RESIDENT_H

#include "translate/align/profile.h"

typedef struct {
    const sl_model *model;
    const sl_profile *profile; /* NULL for a model without attention */
    sl_model *owned;           /* NULL when the model is the caller's */
    atomic_int references;
    sl_arena arena;
} sl_resident;

typedef struct {
    sl_load_options load;
    const char *const *profile_folders;
    int profile_folder_count;
} sl_resident_options;

/* Loads an outline, and borrows any other model. The caller has the one reference. */
sl_status sl_resident_create(const sl_model *model, const sl_resident_options *options,
                             sl_resident **resident, sl_error *error);
/* Gives up one reference. NULL is harmless. */
void sl_resident_drop(sl_resident *resident);

#endif
