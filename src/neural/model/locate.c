#include "neural/model/locate.h"

#include "neural/checkpoint/catalogue.h"
#include "neural/checkpoint/hub.h"
#include "neural/checkpoint/weights.h"
#include "neural/model/checkpoint.h"

#include <errno.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>

#define CATALOGUE_PREFIX "firefox:"

static sl_status fetch_all(sl_hub *hub, const char *const *files, sl_need need, sl_error *error) {
    for (; *files; files++)
        SL_TRY(sl_hub_fetch(hub, *files, need, error));
    return SL_OK;
}
#define FETCH(hub, need, error, ...) fetch_all(hub, (const char *const[]){__VA_ARGS__, NULL}, need, error)

/* `spare` serves where the repository lacks `file`, or where only it was cached with the weights. */
static sl_status fetch_either(sl_hub *hub, const char *file, const char *spare, sl_error *error) {
    const char *folder = sl_hub_folder(hub);
    SL_TRY(sl_hub_fetch(hub, file, sl_folder_has(folder, spare) ? SL_IF_DOWNLOADING : SL_IF_PRESENT, error));
    if (sl_folder_has(folder, file))
        return SL_OK;
    SL_TRY(sl_hub_fetch(hub, spare, SL_IF_PRESENT, error));
    return sl_folder_has(folder, spare) ? SL_OK : sl_hub_fetch(hub, file, SL_NEEDED, error);
}

static sl_status fetch_byte_bpe(sl_hub *hub, sl_error *error) {
    SL_TRY(fetch_either(hub, "tokenizer.json", "vocab.json", error));
    return sl_folder_has(sl_hub_folder(hub), "tokenizer.json")
               ? SL_OK
               : sl_hub_fetch(hub, "merges.txt", SL_NEEDED, error);
}

static sl_status fetch_tokenizer(sl_hub *hub, sl_tokenizer_kind kind, const sl_config *config,
                                 sl_error *error) {
    SL_TRY(sl_hub_fetch(hub, "special_tokens_map.json", SL_IF_DOWNLOADING, error));
    if (!sl_config_get(config, "added_tokens_decoder"))
        SL_TRY(FETCH(hub, SL_IF_DOWNLOADING, error, "added_tokens.json", "tokenizer.json"));
    switch (kind) {
    case SL_TOKENIZER_BYTE_BPE:
        return fetch_byte_bpe(hub, error);
    case SL_TOKENIZER_MARIAN:
        return FETCH(hub, SL_NEEDED, error, "source.spm", "target.spm", "vocab.json",
                     json_is_true(sl_config_get(config, "separate_vocabs")) ? "target_vocab.json" : NULL);
    case SL_TOKENIZER_M2M100:
        return FETCH(hub, SL_NEEDED, error, "sentencepiece.bpe.model", "vocab.json");
    case SL_TOKENIZER_PLAIN:
    case SL_TOKENIZER_T5:
        return fetch_either(hub, "spiece.model", "tokenizer.json", error);
    default:
        return fetch_either(hub, "sentencepiece.bpe.model", "tokenizer.json", error);
    }
}

static sl_status fetch_weights(sl_hub *hub, sl_error *error) {
    const char *folder = sl_hub_folder(hub), *file;
    for (const char *const *next = sl_weight_files; !(file = sl_weights_file_in(folder)); next++) {
        if (!*next)
            return sl_fail(error, SL_BAD_MODEL,
                           "the weights are missing: no model.safetensors or pytorch_model.bin");
        SL_TRY(sl_hub_fetch(hub, *next, SL_IF_PRESENT, error));
    }
    json_t *names;
    sl_status status = SL_OK;
    SL_TRY(sl_weights_shards(folder, file, &names, error));
    for (void *at = json_object_iter(names); at && status == SL_OK; at = json_object_iter_next(names, at))
        status = sl_hub_fetch(hub, json_object_iter_key(at), SL_NEEDED, error);
    json_decref(names);
    return status;
}

/* The weights come last: an unsupported model is refused before them, and once they are in the cache,
 * so is every small file that the repository has. */
static sl_status fetch_model(sl_hub *hub, sl_error *error) {
    sl_config config = {0}, tokenizer_config = {0};
    const sl_family *family = NULL;
    SL_TRY(sl_hub_fetch(hub, "config.json", SL_NEEDED, error));
    SL_TRY(FETCH(hub, SL_IF_PRESENT, error, "tokenizer_config.json", "generation_config.json"));
    sl_status status = sl_config_open(sl_hub_folder(hub), "config.json", &config, error);
    if (status == SL_OK)
        status = sl_config_open(sl_hub_folder(hub), "tokenizer_config.json", &tokenizer_config, error);
    if (status == SL_OK)
        status = sl_family_find(&config, &tokenizer_config, &family, error);
    if (status == SL_OK)
        status = fetch_tokenizer(hub, family->tokenizer, &tokenizer_config, error);
    sl_config_close(&config);
    sl_config_close(&tokenizer_config);
    return status == SL_OK ? fetch_weights(hub, error) : status;
}

static sl_status fill_cache(sl_hub *hub, sl_cache_use use, sl_location *place, sl_error *error) {
    SL_TRY(sl_hub_resolve(hub, use == SL_UPDATE_CACHE, error));
    place->folder = sl_path_of("%s", sl_hub_folder(hub));
    snprintf(place->commit, sizeof place->commit, "%s", sl_hub_commit(hub));
    if (use != SL_TRUST_CACHE)
        SL_TRY(sl_hub_drop_damaged(hub, &place->repaired, error));
    SL_TRY(fetch_model(hub, error));
    return sl_hub_remember(hub, error);
}

static sl_status locate_on_hub(const char *name, const sl_load_options *options, sl_cache_use use,
                               sl_location *place, sl_error *error) {
    const char *at = strchrnul(name, '@');
    sl_hub *hub;
    place->id = sl_path_of("%.*s", (int)(at - name), name);
    SL_TRY(sl_hub_open(place->id.text, *at ? at + 1 : "main", options, &hub, error));
    sl_status status = fill_cache(hub, use, place, error);
    sl_hub_close(hub);
    return status;
}

static sl_path catalogue_name(const sl_firefox_pair *pair) {
    return sl_path_of(CATALOGUE_PREFIX "%s-%s", pair->source, pair->target);
}

static sl_status locate_in_catalogue(const sl_load_options *options, sl_cache_use use, sl_location *place,
                                     sl_error *error) {
    sl_firefox_pair pair;
    if (!sl_firefox_pair_parse(place->name.text + strlen(CATALOGUE_PREFIX), &pair))
        return sl_fail(error, SL_INVALID, "name two languages, as in " CATALOGUE_PREFIX "en-pt");
    place->id = place->name = catalogue_name(&pair);
    sl_catalogue *catalogue;
    sl_cached_model cached;
    SL_TRY(sl_catalogue_open(options, use, &catalogue, error));
    sl_status status = sl_catalogue_fetch(catalogue, &pair, &cached, error);
    sl_catalogue_close(catalogue);
    SL_TRY(status);
    place->folder = cached.folder;
    place->repaired = cached.fetched;
    memcpy(place->commit, cached.version, sizeof cached.version);
    return SL_OK;
}

sl_status sl_about_model(const char *name, sl_status status, sl_error *error) {
    return status == SL_OK ? SL_OK : sl_fail(error, status, "model %.200s: %s", name, error->detail);
}

static sl_status fetch_pairs(sl_catalogue *catalogue, const sl_buffer *pairs, sl_model_found *found,
                             void *user, sl_error *error) {
    const sl_firefox_pair *pair = (const sl_firefox_pair *)pairs->bytes;
    for (size_t i = 0; i < pairs->length / sizeof *pair; i++) {
        sl_path name = catalogue_name(&pair[i]);
        sl_cached_model cached;
        SL_TRY(sl_about_model(name.text, sl_catalogue_fetch(catalogue, &pair[i], &cached, error), error));
        SL_TRY(found(user, name.text, cached.folder.text, error));
    }
    return SL_OK;
}

sl_status sl_models_for_languages(const char *const *languages, int count, bool update,
                                  const sl_load_options *options, sl_model_found *found, void *user,
                                  sl_error *error) {
    static const sl_load_options no_options;
    sl_catalogue *catalogue;
    sl_buffer pairs = {0};
    SL_TRY(sl_catalogue_open(options ? options : &no_options, update ? SL_UPDATE_CACHE : SL_TRUST_CACHE,
                             &catalogue, error));
    sl_status status = sl_catalogue_plan(catalogue, languages, count, &pairs, error);
    if (status == SL_OK)
        status = fetch_pairs(catalogue, &pairs, found, user, error);
    sl_buffer_free(&pairs);
    sl_catalogue_close(catalogue);
    return status;
}

/* Callers see the id, and where a folder lies is none of their business. */
static sl_path own_name(const char *folder) {
    char real[PATH_MAX];
    const char *last = basename(folder);
    if (strspn(last, ".") == strlen(last) && realpath(folder, real))
        last = basename(real);
    return sl_path_of("%s", *last ? last : folder);
}

sl_status sl_model_locate(const char *name, const sl_load_options *options, sl_cache_use use,
                          sl_location *place, sl_error *error) {
    int length = (int)strnlen(name, PATH_MAX);
    while (length > 1 && name[length - 1] == '/')
        length--;
    *place = (sl_location){.name = sl_path_of("%.*s", length, name)};
    place->folder = place->id = place->name;
    if (!*place->id.text)
        return sl_fail(error, SL_INVALID, "a model's name must be a folder, a bundled name or a hub name");
    if (sl_checkpoint_is_in(name)) {
        place->id = own_name(place->folder.text);
        return SL_OK;
    }
    if (!strncasecmp(name, CATALOGUE_PREFIX, strlen(CATALOGUE_PREFIX)))
        return locate_in_catalogue(options, use, place, error);
    bool is_path = strchr("/.~", *name);
    if (options->bundled_folder && !is_path && !strchr(name, '/')) {
        place->folder = sl_path_of("%s/%s", options->bundled_folder, name);
        if (sl_folder_has(place->folder.text, "config.json"))
            return SL_OK;
    }
    int fault = errno;
    struct stat facts;
    bool exists = stat(name, &facts) == 0;
    if (exists && !S_ISDIR(facts.st_mode))
        return sl_fail(error, SL_BAD_MODEL, "this is a file; name the folder that holds the model's files");
    if (exists || is_path) {
        if (fault == EACCES)
            return sl_fail(error, SL_IO, "cannot read the folder: %s", strerror(fault));
        return exists
                   ? sl_fail(
                         error, SL_BAD_MODEL,
                         "config.json is missing, and there is no model.PAIR.intgemm.alphas.bin of Firefox's")
                   : sl_fail(error, SL_NOT_FOUND, "there is no such folder");
    }
    return locate_on_hub(name, options, use, place, error);
}
