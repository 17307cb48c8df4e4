#include "engine/registry/resident.h"

#include "base/status.h"

#include <stdlib.h>

static sl_status fill(sl_resident *resident, const sl_model *model, const sl_resident_options *options,
                      sl_error *error) {
    if (model->info.is_outline) {
        SL_TRY(sl_model_load_outlined(model, options->load, &resident->owned, error));
        /* A caller may keep these after its job, as a log does, and by then the model may have given way. */
        resident->owned->info.id = model->info.id;
        resident->owned->info.name = model->info.name;
    }
    resident->model = resident->owned ? resident->owned : model;
    if (!resident->model->info.has_attention)
        return SL_OK;
    sl_profile *profile = SL_NEW(&resident->arena, sl_profile, 1);
    if (!profile)
        return sl_no_memory(error);
    resident->profile = profile;
    return sl_profile_find(resident->model, options->profile_folders, options->profile_folder_count,
                           &resident->arena, profile, error);
}

sl_status sl_resident_create(const sl_model *model, const sl_resident_options *options, sl_resident **created,
                             sl_error *error) {
    *created = NULL;
    sl_resident *resident = calloc(1, sizeof *resident);
    if (!resident)
        return sl_no_memory(error);
    resident->references = 1;
    sl_status status = fill(resident, model, options, error);
    if (status == SL_OK)
        *created = resident;
    else
        sl_resident_drop(resident);
    return status;
}

void sl_resident_drop(sl_resident *resident) {
    if (!resident || atomic_fetch_sub(&resident->references, 1) > 1)
        return;
    sl_model_free(resident->owned);
    sl_arena_free(&resident->arena);
    free(resident);
}
