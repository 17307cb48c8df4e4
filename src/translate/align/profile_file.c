/* Profiles as JSON files. A file is found by the fingerprint in it, whatever its name. */
#include "translate/align/profile.h"

#include "base/status.h"
#include "neural/checkpoint/files.h"
#include "translate/align/candidates.h"

#include <dirent.h>
#include <errno.h>
#include <math.h>
#include <nettle/base64.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define FORMAT "searchlight-alignment-profile"
enum {
    LOGISTIC_VERSION = 1, /* its links come from `link_weights` */
    VERSION = 2
};

static sl_status read_heads(const sl_model *model, json_t *list, sl_arena *arena, sl_profile *profile,
                            sl_error *error) {
    int count = (int)json_array_size(list);
    sl_alignment_head *heads = SL_NEW(arena, sl_alignment_head, count);
    if (!heads)
        return sl_no_memory(error);
    for (int i = 0; i < count; i++) {
        double layer, head, weight;
        int shift;
        if (json_unpack(json_array_get(list, (size_t)i), "{s:F,s:F,s:b,s:F!}", "layer", &layer, "head", &head,
                        "shift", &shift, "weight", &weight) != 0 ||
            fabs(layer) > INT16_MAX || fabs(head) > INT16_MAX || layer != floor(layer) || head != floor(head))
            return sl_fail(error, SL_INVALID,
                           "alignment_heads[%d] must have a whole layer and head, a shift and a weight", i);
        heads[i] = (sl_alignment_head){(int32_t)layer, (int32_t)head, shift, (float)weight};
    }
    SL_TRY(sl_profile_from_heads(model, heads, count, arena, profile, error));
    profile->method.origin = "profile";
    return SL_OK;
}

/* A feature that a profile does not name has no weight, so later releases can add features. */
static sl_status read_link_weights(json_t *named, float *weights, sl_error *error) {
    size_t found = 0;
    bool finite = true;
    for (int i = 0; i < SL_FEATURES; i++) {
        json_t *weight = json_object_get(named, sl_feature_names[i]);
        weights[i] = (float)json_number_value(weight);
        found += json_is_number(weight);
        finite &= isfinite(weights[i]) != 0;
    }
    if (!finite || found == 0 || found != json_object_size(named))
        return sl_fail(error, SL_INVALID, "link_weights must give numbers for known features only");
    return SL_OK;
}

static sl_status read_network(const sl_model *model, const json_t *encoded, sl_arena *arena,
                              sl_network *network, sl_error *error) {
    *network = sl_default_link_network();
    if (!encoded)
        return SL_OK;
    sl_network_shape shape = sl_link_shape(model->info.layers * model->info.heads);
    int size = sl_network_layout(shape).size;
    size_t bytes = sizeof(float) * (size_t)size, length = json_string_length(encoded), decoded = 0;
    float *weights = SL_NEW(arena, float, size + 1); /* the decoder wants room for the padding */
    if (!weights)
        return sl_no_memory(error);
    struct base64_decode_ctx decoder;
    base64_decode_init(&decoder);
    bool sound =
        length == BASE64_ENCODE_RAW_LENGTH(bytes) &&
        base64_decode_update(&decoder, &decoded, (uint8_t *)weights, length, json_string_value(encoded)) &&
        base64_decode_final(&decoder) && decoded == bytes;
    for (int i = 0; sound && i < size; i++)
        sound = isfinite(weights[i]);
    if (!sound)
        return sl_fail(error, SL_INVALID,
                       "network must be %d finite float32 numbers in base64 for this model", size);
    *network = (sl_network){shape, weights};
    return SL_OK;
}

static sl_status read_profile(const sl_model *model, json_t *root, sl_arena *arena, sl_profile *profile,
                              sl_error *error) {
    double version = json_number_value(json_object_get(root, "version"));
    if (version != VERSION && version != LOGISTIC_VERSION)
        return sl_fail(error, SL_INVALID, "its version is %g, and this release reads versions %d and %d",
                       version, LOGISTIC_VERSION, VERSION);
    SL_TRY(read_heads(model, json_object_get(root, "alignment_heads"), arena, profile, error));
    json_t *named = json_object_get(root, "link_weights");
    if (version == LOGISTIC_VERSION)
        return named ? read_link_weights(named, profile->link_weights, error) : SL_OK;
    if (named)
        return sl_fail(error, SL_INVALID, "link_weights belong to version %d, and its version is %d",
                       LOGISTIC_VERSION, VERSION);
    return read_network(model, json_object_get(root, "network"), arena, &profile->network, error);
}

static bool has_string(const json_t *root, const char *key, const char *wanted) {
    const char *value = json_string_value(json_object_get(root, key));
    return value && strcmp(value, wanted) == 0;
}

static sl_status try_file(const sl_model *model, const char *folder, const char *name, sl_arena *arena,
                          sl_profile *profile, sl_error *error) {
    json_t *root = NULL;
    sl_status status = sl_model_file_json(folder, name, &root, error);
    if (status == SL_OK && has_string(root, "format", FORMAT) &&
        has_string(root, "fingerprint", model->fingerprint))
        status = read_profile(model, root, arena, profile, error);
    json_decref(root);
    if (status == SL_OK || status == SL_NO_MEMORY)
        return status;
    return sl_fail(error, SL_INVALID,
                   "cannot use the alignment profile %s/%s: %s; remove it, or calibrate again", folder, name,
                   error->detail);
}

static int is_json(const struct dirent *entry) {
    const char *dot = strrchr(entry->d_name, '.');
    return entry->d_name[0] != '.' && dot && strcmp(dot, ".json") == 0;
}

static sl_status try_folder(const sl_model *model, const char *folder, sl_arena *arena, sl_profile *profile,
                            sl_error *error) {
    struct dirent **entries;
    int count = scandir(folder, &entries, is_json, alphasort);
    if (count < 0) /* a service often runs with a home that it may not enter */
        return errno == ENOMEM ? sl_no_memory(error) : SL_OK;
    sl_status status = SL_OK;
    for (int i = 0; i < count; i++) {
        if (status == SL_OK && !profile->method.heads)
            status = try_file(model, folder, entries[i]->d_name, arena, profile, error);
        free(entries[i]);
    }
    free((void *)entries);
    return status;
}

sl_status sl_profile_find(const sl_model *model, const char *const *folders, int folder_count,
                          sl_arena *arena, sl_profile *profile, sl_error *error) {
    *profile = (sl_profile){0};
    for (int i = 0; i < folder_count && !profile->method.heads; i++)
        SL_TRY(try_folder(model, folders[i], arena, profile, error));
    return profile->method.heads ? SL_OK : sl_profile_default(model, arena, profile, error);
}

static json_t *weights_to_json(const sl_network *network) {
    size_t bytes = sizeof(float) * (size_t)sl_network_layout(network->shape).size,
           length = BASE64_ENCODE_RAW_LENGTH(bytes);
    char *text = malloc(length);
    if (!text)
        return NULL;
    base64_encode_raw(text, bytes, (const uint8_t *)network->weights);
    json_t *encoded = json_stringn(text, length);
    free(text);
    return encoded;
}

static json_t *to_json(const sl_model *model, const sl_profile *profile) {
    json_t *heads = json_array();
    int failed = 0;
    for (int i = 0; i < profile->method.head_count; i++) {
        sl_alignment_head head = profile->method.heads[i];
        failed |= json_array_append_new(heads,
                                        json_pack("{s:i,s:i,s:b,s:f}", "layer", head.layer, "head", head.head,
                                                  "shift", head.shift, "weight", (double)head.weight));
    }
    json_t *root =
        failed ? NULL
               : json_pack("{s:s,s:i,s:s,s:s,s:O}", "format", FORMAT, "version", VERSION, "model",
                           model->info.id, "fingerprint", model->fingerprint, "alignment_heads", heads);
    json_decref(heads);
    if (!root || profile->network.weights == sl_default_link_network().weights ||
        json_object_set_new(root, "network", weights_to_json(&profile->network)) == 0)
        return root;
    json_decref(root);
    return NULL;
}

static bool write_json(const json_t *root, const char *path) {
    FILE *file = fopen(path, "we");
    if (!file)
        return false;
    bool written = json_dumpf(root, file, JSON_INDENT(2) | JSON_REAL_PRECISION(4)) == 0 &&
                   fputc('\n', file) != EOF && fflush(file) == 0 && fsync(fileno(file)) == 0;
    return fclose(file) == 0 && written;
}

sl_status sl_profile_save(const sl_model *model, const sl_profile *profile, const char *path,
                          sl_error *error) {
    json_t *root = to_json(model, profile);
    if (!root)
        return sl_no_memory(error);
    sl_path draft = sl_path_of("%s.%d.part", path, (int)getpid());
    sl_status status = SL_OK;
    if (!write_json(root, draft.text) || rename(draft.text, path) != 0) {
        status = sl_fail(error, SL_IO, "cannot write %s: %s", path, strerror(errno));
        unlink(draft.text);
    }
    json_decref(root);
    return status;
}
