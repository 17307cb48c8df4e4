/* Finding, downloading and loading a model. A loaded model is immutable and shared by threads. */
#ifndef SEARCHLIGHT_MODEL_H
#define SEARCHLIGHT_MODEL_H

#include "searchlight/request.h"

typedef struct sl_model sl_model;

typedef struct {
    const char *source, *target;
} sl_direction;

typedef struct {
    const char *id, *revision;
    const char *name;         /* as it was given, with a folder's whole path or a hub name's @REVISION */
    const char *architecture; /* "transformer" or "recurrent" */
    const char *family;       /* "t5", "marian", ... */
    sl_precision precision;
    const sl_direction *directions; /* "*" stands for any of `languages` */
    int direction_count;
    const char *const *languages;
    int language_count;
    bool translates;
    bool has_attention;
    int layers, heads, head_size; /* of the decoder */
    int encoder_layers, encoder_heads, encoder_head_size;
    int width;         /* of an encoder state */
    float score_scale; /* 0: scores are not dot products */
    int vocabulary;    /* of the target side */
    int max_source_tokens, max_target_tokens;
    int beam_size, min_tokens,
        max_tokens; /* the model's own defaults; max_tokens 0: by the source's length */
    float length_penalty;
    size_t weight_bytes;
    bool has_decoder_self_attention;
    bool is_outline; /* made by sl_model_outline */
    bool has_position_bias;
    bool samples; /* unless a request says otherwise */
    sl_sampling sampling;
} sl_model_info;

/* Told of each file as it downloads, and called often with a total of 0, only to ask whether to go on.
 * Returning false abandons the download or the load. */
typedef bool sl_download_progress(void *user, const char *file, int64_t done, int64_t total);

typedef struct {
    sl_precision precision;
    const char *bundled_folder;     /* where bundled names are looked up; may be NULL */
    int64_t memory_available;       /* a larger model is refused before it is loaded; 0: no check */
    sl_download_progress *progress; /* may be NULL */
    void *user;
    const char *const
        *ignored_settings; /* generation settings, such as do_sample, not to refuse a model for */
    int ignored_setting_count;
    const char *catalogue; /* the URL of a mirror of Mozilla's list of models; may be NULL */
    bool offline;          /* nothing is downloaded, not even to mend the cache */
} sl_load_options;

/* `name` is a folder, a bundled name, a hub name (NAME or NAME@REVISION) or one of the catalogue's
 * (firefox:en-pt). `options` may be NULL. */
SL_API sl_status sl_model_load(const char *name, const sl_load_options *options, sl_model **model,
                               sl_error *error);
/* Downloads a model if need be, and describes it without keeping weights or tokenizers. `weight_bytes` is an
 * upper estimate of all that loading will hold. What is not yet known is 0 or NULL: for Firefox's models the
 * shapes, limits and defaults, and a folder's revision. sl_model_load of its `name` then needs no network. */
SL_API sl_status sl_model_outline(const char *name, const sl_load_options *options, sl_model **model,
                                  sl_error *error);
/* Downloads only: takes the revision's latest commit and mends damaged files. The caller frees `*folder`. */
SL_API sl_status sl_model_pull(const char *name, const sl_load_options *options, char **folder,
                               sl_error *error);
/* Told of a model that is now in the cache. Any status but SL_OK ends the call with it. */
typedef sl_status sl_model_found(void *user, const char *name, const char *folder, sl_error *error);
/* Downloads the catalogue's models for every direction among `languages`, through English where there is
 * no direct one. "all" is every language. With `update`, it does for each what sl_model_pull does. */
SL_API sl_status sl_models_for_languages(const char *const *languages, int count, bool update,
                                         const sl_load_options *options, sl_model_found *found, void *user,
                                         sl_error *error);
/* Models that share an `id` take their `name` as one. Call it before they are used together. */
SL_API void sl_models_tell_apart(sl_model *const *models, int count);
SL_API const sl_model_info *sl_model_describe(const sl_model *model);
SL_API bool sl_model_offers_capture(const sl_model_info *info, sl_capture capture);
SL_API bool sl_model_offers_method(const sl_model_info *info, sl_explain_method method);
SL_API void sl_model_free(sl_model *model);

#endif
