/* Which heads align a model's words, and how their mixture becomes links. */
#ifndef SL_TRANSLATE_ALIGN_PROFILE_H
#define SL_TRANSLATE_ALIGN_PROFILE_H

#include "base/arena.h"
#include "neural/model/model.h"
#include "searchlight/result.h"
#include "translate/align/features.h"
#include "translate/align/network.h"

typedef struct {
    sl_alignment_method method; /* its weights sum to 1 */
    sl_network network;         /* with no weights, the logistic model links the words */
    float link_weights[SL_FEATURES];
} sl_profile;

/* The first profile in `folders` that is keyed to the model's weights, else its family's default. */
sl_status sl_profile_find(const sl_model *model, const char *const *folders, int folder_count,
                          sl_arena *arena, sl_profile *profile, sl_error *error);
/* The heads that its family is known to align with. */
sl_status sl_profile_default(const sl_model *model, sl_arena *arena, sl_profile *profile, sl_error *error);
/* The profile has a network. Replaces the file in one step. */
sl_status sl_profile_save(const sl_model *model, const sl_profile *profile, const char *path,
                          sl_error *error);
/* Checks a request's `alignment_heads` and makes a profile of them. */
sl_status sl_profile_from_heads(const sl_model *model, const sl_alignment_head *heads, int count,
                                sl_arena *arena, sl_profile *profile, sl_error *error);

/* Rebuilds the profile's heads along one hypothesis and mixes them into `matrix`, [steps][source].
 * `path` is as `recall` takes it. False when memory runs out. */
bool sl_profile_mix(const sl_profile *profile, const sl_model *model, const sl_source *source,
                    const float *const *path, int steps, float *matrix);

#endif
