#include "neural/checkpoint/catalogue.h"

#include "neural/checkpoint/blob.h"
#include "neural/checkpoint/gzip.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define MOZILLA_LIST                                                                                         \
    "https://storage.googleapis.com/moz-fx-translations-data--303e-prod-translations-data/db/models.json"
#define ORIGIN_KEY "fetchedFrom" /* a digest, since an address may hold a password */

enum {
    MAX_LIST_BYTES = 16 << 20,
    GZIP_OVERHEAD = 1 << 20, /* the most that packing may add to a file */
};

struct sl_catalogue {
    sl_remote remote;
    sl_cache_use use;
    const char *mirror; /* may be NULL */
    sl_path root;
    char origin[SL_VERSION_DIGITS + 1];
    json_t *fresh;   /* the list, once it has been fetched */
    sl_error outage; /* once set, no more calls are made */
};

static const char *list_url(const sl_catalogue *catalogue) {
    return catalogue->mirror ? catalogue->mirror : MOZILLA_LIST;
}

sl_status sl_catalogue_open(const sl_load_options *options, sl_cache_use use, sl_catalogue **catalogue,
                            sl_error *error) {
    sl_path cache;
    SL_TRY(sl_cache_folder(&cache, error));
    sl_catalogue *made = *catalogue = calloc(1, sizeof *made);
    if (!made)
        return sl_no_memory(error);
    made->remote = (sl_remote){.progress = options->progress, .user = options->user};
    made->use = use;
    made->mirror = options->catalogue;
    made->root = sl_path_of("%s/firefox", cache.text);
    sl_listing_digest((const char *[]){list_url(made)}, 1, made->origin);
    if (options->offline)
        sl_error_set(&made->outage, SL_UNAVAILABLE, SL_OFFLINE_CAUSE);
    else if (!made->mirror)
        sl_heed_offline_variable(&made->outage);
    return SL_OK;
}

void sl_catalogue_close(sl_catalogue *catalogue) {
    sl_remote_close(&catalogue->remote);
    json_decref(catalogue->fresh);
    free(catalogue);
}

/* `*list` is NULL when the cache has none that can be read. */
static sl_status read_kept(const sl_catalogue *catalogue, const char *name, json_t **list, sl_error *error) {
    return sl_model_file_json(catalogue->root.text, name, list, error) == SL_NO_MEMORY ? SL_NO_MEMORY : SL_OK;
}

static sl_status keep(const sl_catalogue *catalogue, const char *name, const json_t *list, sl_error *error) {
    char *text = list ? json_dumps(list, JSON_COMPACT) : NULL;
    sl_status status = text ? sl_cache_write(sl_path_of("%s/%s", catalogue->root.text, name).text,
                                             catalogue->root.text, text, error)
                            : sl_no_memory(error);
    free(text);
    return status;
}

/* What came from elsewhere than the mirror now named is used only when that cannot be reached. */
static bool is_current(const sl_catalogue *catalogue, const json_t *kept) {
    const char *origin = json_string_value(json_object_get(kept, ORIGIN_KEY));
    return origin && catalogue->use != SL_UPDATE_CACHE &&
           (!catalogue->mirror || !strcmp(origin, catalogue->origin));
}

static sl_status download_list(sl_catalogue *catalogue, int descriptor, json_t **list, sl_error *error) {
    sl_remote_file file = {
        .name = "the catalogue", .url = list_url(catalogue), .size = -1, .most = MAX_LIST_BYTES};
    SL_TRY(sl_blob_transfer(&catalogue->remote, &file, descriptor, 1, error));
    SL_TRY(sl_model_file_object(&(sl_model_file){file.name, descriptor, lseek(descriptor, 0, SEEK_END)}, list,
                                error));
    SL_TRY(sl_listing_check(*list, error));
    if (json_object_set_new(*list, ORIGIN_KEY, json_string(catalogue->origin)) != 0)
        return sl_no_memory(error);
    return keep(catalogue, "list.json", *list, error);
}

/* Fetches the list once. When it cannot be reached, `fresh` stays NULL and `outage` says why. */
static sl_status refresh(sl_catalogue *catalogue, sl_error *error) {
    if (catalogue->fresh || catalogue->outage.status != SL_OK)
        return SL_OK;
    int descriptor = memfd_create("catalogue", MFD_CLOEXEC);
    if (descriptor < 0)
        return sl_fail(error, SL_IO, "cannot hold the catalogue: %s", strerror(errno));
    json_t *list = NULL;
    sl_status status = download_list(catalogue, descriptor, &list, error);
    close(descriptor);
    if (status == SL_OK)
        catalogue->fresh = list;
    else
        json_decref(list);
    if (status != SL_UNAVAILABLE)
        return status;
    catalogue->outage = *error;
    return SL_OK;
}

static sl_status plan(sl_catalogue *catalogue, const json_t *kept, const char *const *languages, int count,
                      sl_buffer *pairs, sl_error *error) {
    if (is_current(catalogue, kept)) {
        sl_status status = sl_listing_plan(kept, languages, count, pairs, error);
        if (status != SL_NOT_FOUND) /* the language may have been added since */
            return status;
    }
    SL_TRY(refresh(catalogue, error));
    if (!catalogue->fresh && !kept)
        return sl_fail(error, SL_UNAVAILABLE, "Firefox's models are not in the cache; %s",
                       catalogue->outage.detail);
    return sl_listing_plan(catalogue->fresh ? catalogue->fresh : kept, languages, count, pairs, error);
}

sl_status sl_catalogue_plan(sl_catalogue *catalogue, const char *const *languages, int count,
                            sl_buffer *pairs, sl_error *error) {
    json_t *kept;
    SL_TRY(read_kept(catalogue, "list.json", &kept, error));
    sl_status status = plan(catalogue, kept, languages, count, pairs, error);
    json_decref(kept);
    return status;
}

/* One file of a model, and where it belongs. */
typedef struct {
    const sl_listed_file *listed;
    const char *folder;
    bool is_model;
} part;

static int64_t most_of(const part *file) {
    if (file->listed->size)
        return file->listed->size;
    return file->is_model ? SL_FIREFOX_MAX_MODEL : SL_FIREFOX_MAX_VOCABULARY;
}

static sl_status check_unpacked(const sl_remote *remote, const sl_listed_file *listed,
                                const sl_model_file *file, bool thorough, sl_error *error) {
    if (listed->size && file->size != listed->size)
        return sl_fail(error, SL_BAD_MODEL, "%s has %lld bytes, where the catalogue states %lld", file->name,
                       (long long)file->size, (long long)listed->size);
    return thorough && *listed->checksum ? sl_blob_verify(remote, file, listed->checksum, error) : SL_OK;
}

/* SL_BAD_MODEL when it is missing or damaged. Unless `thorough`, only its size is looked at. */
static sl_status check_cached(const sl_remote *remote, const part *file, bool thorough, sl_error *error) {
    sl_model_file held;
    const char *name = file->listed->name;
    SL_TRY(thorough ? sl_gzip_open(file->folder, name, SL_FIREFOX_MAX_MODEL, &held, error)
                    : sl_model_file_open(file->folder, name, &held, error));
    sl_status status =
        thorough || file->is_model ? check_unpacked(remote, file->listed, &held, thorough, error) : SL_OK;
    int64_t stated = sl_gzip_stated_size(&held); /* any number at all, in a cut gzip file */
    if (status == SL_OK && (!stated || stated > most_of(file)))
        status = sl_fail(error, SL_BAD_MODEL, "%s is cut short", name);
    close(held.descriptor);
    return status;
}

static sl_status unpack_checked(const sl_remote *remote, const part *file, const sl_model_file *arrived,
                                int descriptor, sl_error *error) {
    SL_TRY(sl_gzip_unpack(arrived, most_of(file), descriptor, error));
    return check_unpacked(remote, file->listed,
                          &(sl_model_file){arrived->name, descriptor, lseek(descriptor, 0, SEEK_END)}, true,
                          error);
}

/* A server may have unpacked the file on its way. */
static sl_status install(const void *user, const sl_remote *remote, const sl_model_file *arrived,
                         const char *arrived_path, const char *path, sl_error *error) {
    const part *file = user;
    if (!sl_is_gzipped(arrived)) {
        SL_TRY(check_unpacked(remote, file->listed, arrived, true, error));
        return sl_blob_keep(arrived->descriptor, arrived_path, path, error);
    }
    sl_path draft = sl_path_of("%s.unpacked", path);
    int descriptor = open(draft.text, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return sl_cannot_write(draft.text, error);
    sl_status status = unpack_checked(remote, file, arrived, descriptor, error);
    if (status == SL_OK)
        status = file->is_model ? sl_blob_keep(descriptor, draft.text, path, error)
                                : sl_blob_keep(arrived->descriptor, arrived_path, path, error);
    close(descriptor);
    unlink(draft.text);
    if (status == SL_OK)
        unlink(arrived_path);
    return status;
}

static sl_status download(sl_catalogue *catalogue, const part *file, sl_error *error) {
    const char *name = file->listed->name;
    sl_blob blob = {sl_path_of("%s/%s", file->folder, name), sl_path_of("%s/.lock", file->folder), install,
                    file};
    sl_path url;
    SL_TRY(sl_remote_join(list_url(catalogue),
                          json_string_value(json_object_get(catalogue->fresh, "baseUrl")), file->listed->path,
                          &url, error));
    sl_remote_file remote = {
        .name = name, .url = url.text, .size = -1, .most = most_of(file) + GZIP_OVERHEAD};
    return sl_blob_download(&catalogue->remote, &remote, &blob, error);
}

/* A damaged file is removed only when it can be had again. */
static sl_status mend(sl_catalogue *catalogue, const part *file, bool may_download, bool *fetched,
                      sl_error *error) {
    bool was_there = sl_folder_has(file->folder, file->listed->name);
    sl_status status = check_cached(&catalogue->remote, file, catalogue->use != SL_TRUST_CACHE, error);
    if (status != SL_BAD_MODEL || !may_download)
        return status;
    if (was_there)
        unlink(sl_path_of("%s/%s", file->folder, file->listed->name).text);
    *fetched = true;
    return download(catalogue, file, error);
}

/* Only the fresh list's files are downloaded. The model comes last, so a folder that has it is whole. */
static sl_status gather(sl_catalogue *catalogue, const json_t *list, const sl_firefox_pair *pair,
                        sl_listed_model *model, sl_cached_model *cached, sl_error *error) {
    SL_TRY(sl_listing_choose(list, pair, model, error));
    cached->folder =
        sl_path_of("%s/%s-%s/%s", catalogue->root.text, pair->source, pair->target, model->version);
    memcpy(cached->version, model->version, sizeof cached->version);
    for (int i = 0; i <= model->vocabulary_count; i++) {
        bool is_model = i == model->vocabulary_count;
        part file = {is_model ? &model->model : &model->vocabularies[i], cached->folder.text, is_model};
        SL_TRY(mend(catalogue, &file, list == catalogue->fresh, &cached->fetched, error));
    }
    return SL_OK;
}

static sl_status fetch(sl_catalogue *catalogue, const json_t *kept, const char *kept_name,
                       const sl_firefox_pair *pair, sl_cached_model *cached, sl_error *error) {
    sl_listed_model model;
    if (is_current(catalogue, kept)) {
        sl_status status = gather(catalogue, kept, pair, &model, cached, error);
        if (status != SL_BAD_MODEL && status != SL_NOT_FOUND)
            return status;
    }
    SL_TRY(refresh(catalogue, error));
    if (!catalogue->fresh) {
        if (!kept)
            return sl_fail(error, SL_UNAVAILABLE, "it is not in the cache; %s", catalogue->outage.detail);
        sl_status status = gather(catalogue, kept, pair, &model, cached, error);
        return status != SL_BAD_MODEL ? status
                                      : sl_fail(error, SL_BAD_MODEL, "the cached %s; %s", error->detail,
                                                catalogue->outage.detail);
    }
    SL_TRY(gather(catalogue, catalogue->fresh, pair, &model, cached, error));
    json_t *in_use = json_pack("{ss s{s[O]}}", ORIGIN_KEY, catalogue->origin, "models",
                               sl_path_of("%s-%s", pair->source, pair->target).text, model.json);
    sl_status status = keep(catalogue, kept_name, in_use, error);
    json_decref(in_use);
    return status;
}

sl_status sl_catalogue_fetch(sl_catalogue *catalogue, const sl_firefox_pair *pair, sl_cached_model *cached,
                             sl_error *error) {
    sl_path name = sl_path_of("%s-%s/in-use.json", pair->source, pair->target);
    json_t *kept;
    cached->fetched = false;
    SL_TRY(read_kept(catalogue, name.text, &kept, error));
    sl_status status = fetch(catalogue, kept, name.text, pair, cached, error);
    json_decref(kept);
    return status;
}
