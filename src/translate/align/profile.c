#include "translate/align/profile.h"

#include "base/status.h"
#include "translate/align/candidates.h"
#include "translate/align/vectors.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void set_method(sl_profile *profile, sl_alignment_method method) {
    *profile = (sl_profile){.method = method};
    memcpy(profile->link_weights, sl_default_link_weights, sizeof profile->link_weights);
}

sl_status sl_profile_default(const sl_model *model, sl_arena *arena, sl_profile *profile, sl_error *error) {
    const sl_model_info *info = &model->info;
    sl_alignment_head *heads = SL_NEW(arena, sl_alignment_head, info->heads);
    if (!heads)
        return sl_no_memory(error);
    int count = info->heads;
    sl_aligning_layer aligning = model->quirks.aligning_layer;
    if (aligning == SL_LAST_LAYER_ALIGNS) {
        heads[0] = (sl_alignment_head){.layer = info->layers - 1, .weight = 1};
        count = 1;
    } else {
        int layer = aligning == SL_SECOND_LAYER_ALIGNS ? info->layers > 1 : (info->layers - 1) / 2;
        for (int head = 0; head < count; head++)
            heads[head] = (sl_alignment_head){layer, head, true, 1.0f / (float)count};
    }
    set_method(profile, (sl_alignment_method){"default", heads, count});
    profile->network = sl_default_link_network();
    return SL_OK;
}

static sl_status check_index(const char *name, int item, int32_t *index, int count, sl_error *error) {
    if (*index < -count || *index >= count)
        return sl_fail(error, SL_INVALID,
                       "alignment_heads[%d].%s is %d; use 0 to %d, or -1 to -%d from the end", item, name,
                       *index, count - 1, count);
    if (*index < 0)
        *index += count;
    return SL_OK;
}

static sl_status check_head(const sl_model_info *info, sl_alignment_head *heads, int item, sl_error *error) {
    sl_alignment_head *head = &heads[item];
    SL_TRY(check_index("layer", item, &head->layer, info->layers, error));
    SL_TRY(check_index("head", item, &head->head, info->heads, error));
    if (!isfinite(head->weight) || head->weight < 0)
        return sl_fail(error, SL_INVALID, "alignment_heads[%d].weight must be a finite number, 0 or more",
                       item);
    return SL_OK;
}

sl_status sl_profile_from_heads(const sl_model *model, const sl_alignment_head *heads, int count,
                                sl_arena *arena, sl_profile *profile, sl_error *error) {
    const sl_model_info *info = &model->info;
    if (!info->has_attention)
        return sl_fail(error, SL_INVALID, "%s has no attention; leave out alignment_heads", info->id);
    int most = 2 * info->layers * info->heads;
    if (count < 1 || count > most)
        return sl_fail(error, SL_INVALID,
                       "alignment_heads lists %d heads; give 1 to %d (each head, shifted and not)", count,
                       most);
    sl_alignment_head *copy = SL_NEW(arena, sl_alignment_head, count);
    if (!copy)
        return sl_no_memory(error);
    double total = 0;
    for (int i = 0; i < count; i++) {
        copy[i] = heads[i];
        SL_TRY(check_head(info, copy, i, error));
        total += copy[i].weight;
    }
    if (total == 0)
        return sl_fail(error, SL_INVALID, "every weight in alignment_heads is 0; give one above 0");
    for (int i = 0; i < count; i++)
        copy[i].weight = (float)(copy[i].weight / total);
    set_method(profile, (sl_alignment_method){"request", copy, count});
    return SL_OK;
}

bool sl_profile_mix(const sl_profile *profile, const sl_model *model, const sl_source *source,
                    const float *const *path, int steps, float *matrix) {
    int length = source->length;
    sl_attended attended = {.weights = malloc(sizeof(float) * (size_t)length)};
    if (!attended.weights)
        return false;
    memset(matrix, 0, sizeof(float) * (size_t)steps * (size_t)length);
    for (int i = 0; i < profile->method.head_count; i++) {
        sl_alignment_head head = profile->method.heads[i];
        for (int row = 0; row < steps; row++) {
            sl_site site = {SL_CROSS, head.shift && row + 1 < steps ? row + 1 : row, head.layer, head.head};
            sl_attention attention = model->architecture->recall(model, source, path, site);
            sl_attention_run(&attention, &attended);
            sl_add_scaled(matrix + (size_t)row * length, attended.weights, head.weight, length);
        }
    }
    free(attended.weights);
    return true;
}
