/* The way from a name to a loaded model: files, family, tokenizers, weights, settings, directions. */
#include "neural/checkpoint/survey.h"
#include "neural/model/footprint.h"
#include "neural/model/generation.h"
#include "neural/model/locate.h"

#include <malloc.h>
#include <stdlib.h>

enum {
    SHORT_FINGERPRINT = 12,
};

/* One folder on its way to being a model, or the outline of one. */
typedef struct {
    const sl_location *place;
    const sl_load_options *options;
    sl_checkpoint files;
    sl_survey survey;
    sl_model *model;
    sl_error *error;
} loader;

static sl_status identify(loader *load) {
    const sl_location *place = load->place;
    sl_model_info *info = &load->model->info;
    sl_arena *arena = &load->model->arena;
    SL_TRY(sl_checkpoint_identify(place->folder.text, &load->files, load->error));
    info->family = load->files.family->name;
    load->model->quirks = load->files.family->quirks;
    info->precision = load->options->precision;
    if (info->precision == SL_AUTO_PRECISION)
        info->precision = load->files.family->precision;
    info->id = sl_arena_printf(arena, "%s", place->id.text);
    info->name = sl_arena_printf(arena, "%s", place->name.text);
    info->revision = *place->commit ? sl_arena_printf(arena, "%s", place->commit) : NULL;
    load->model->folder = sl_arena_printf(arena, "%s", place->folder.text);
    load->model->commit = sl_arena_printf(arena, "%s", place->commit);
    bool made = info->id && info->name && load->model->folder && load->model->commit;
    return made && (info->revision || !*place->commit) ? SL_OK : sl_no_memory(load->error);
}

static sl_status check_room(const loader *load, int64_t needed) {
    int64_t available = load->options->memory_available;
    if (available > 0 && needed > available)
        return sl_fail(load->error, SL_TOO_LARGE,
                       "its weights need %.1f MB of memory and only %.1f MB is at hand; %s",
                       (double)needed / 1e6, (double)available / 1e6,
                       load->model->info.precision == SL_FLOAT32 ? "try precision int8, or a smaller model"
                                                                 : "try a smaller model");
    return SL_OK;
}

static sl_status open_weights(loader *load) {
    sl_model *model = load->model;
    SL_TRY(sl_checkpoint_open(&load->files, load->error));
    sl_weights_watch(load->files.weights, load->options->progress, load->options->user);
    SL_TRY(sl_weights_survey(load->files.weights, model->info.precision, &load->survey, load->error));
    SL_TRY(check_room(load, load->survey.resident_bytes));
    memcpy(model->fingerprint, load->survey.fingerprint, sizeof model->fingerprint);
    if (!model->info.revision)
        model->info.revision = sl_arena_copy(&model->arena, model->fingerprint, SHORT_FINGERPRINT);
    return model->info.revision ? SL_OK : sl_no_memory(load->error);
}

static sl_status check_ids(const sl_tokenizer *tokenizer, int rows, sl_error *error) {
    int last = sl_tokenizer_text_size(tokenizer) - 1;
    if (last >= rows)
        return sl_fail(error, SL_BAD_MODEL,
                       "the tokenizer gives \"%s\" token id %d, past the embedding's %d rows",
                       sl_tokenizer_piece(tokenizer, last), last, rows);
    return SL_OK;
}

static sl_status load_network(loader *load) {
    sl_model *model = load->model;
    model->store = sl_store_create();
    if (!model->store)
        return sl_no_memory(load->error);
    sl_loading loading = {.weights = load->files.weights,
                          .store = model->store,
                          .precision = model->info.precision,
                          .error = load->error,
                          .settings = load->files.config.file,
                          .rehearsal = model->info.is_outline};
    SL_TRY(load->files.family->load(&load->files.config, &loading, model));
    model->info.weight_bytes = sl_store_bytes(model->store);
    SL_TRY(check_ids(model->tokenizers[SL_SOURCE], model->source_vocabulary, load->error));
    return check_ids(model->tokenizers[SL_TARGET], model->info.vocabulary, load->error);
}

static sl_status load_framing(loader *load) {
    sl_model *model = load->model;
    int32_t end = sl_tokenizer_id(model->tokenizers[SL_SOURCE], "</s>");
    model->framing.closing = end >= 0 ? end : model->generation.end;
    if (model->framing.closing >= model->source_vocabulary)
        return sl_fail(load->error, SL_BAD_MODEL, "the end token is past the source embedding's %d rows",
                       model->source_vocabulary);
    return sl_checkpoint_frame(&load->files, model, load->error);
}

static sl_status fill_model(loader *load) {
    sl_checkpoint *files = &load->files;
    SL_TRY(open_weights(load));
    SL_TRY(sl_checkpoint_load_tokenizers(files, load->model, load->error));
    SL_TRY(load_network(load));
    SL_TRY(sl_generation_load(files->folder, files->family, &files->config, load->options, load->model,
                              load->error));
    return load_framing(load);
}

void sl_model_drop_weights(sl_model *model) {
    sl_store_free(model->store);
    model->store = NULL;
    model->network = NULL;
}

static void free_parts(sl_model *model) {
    if (model->tokenizers[SL_TARGET] != model->tokenizers[SL_SOURCE])
        sl_tokenizer_free(model->tokenizers[SL_TARGET]);
    sl_tokenizer_free(model->tokenizers[SL_SOURCE]);
    sl_model_drop_weights(model);
    /* A tokenizer is many small blocks, whose pages glibc would otherwise keep. */
#ifdef __GLIBC__
    if (model->tokenizers[SL_SOURCE])
        malloc_trim(0);
#endif
    model->tokenizers[SL_SOURCE] = model->tokenizers[SL_TARGET] = NULL;
}

/* Firefox's files are named for their direction, so none is read. Other families keep their languages in
 * tokenizers and settings, so their loading is rehearsed without the matrices. */
static sl_status fill_outline(loader *load) {
    sl_model *model = load->model;
    sl_model_info *info = &model->info;
    if (load->files.family == &sl_family_firefox) {
        info->architecture = "transformer";
        info->has_attention = true;
        SL_TRY(sl_footprint_of_firefox(&load->files, info->precision, &info->weight_bytes, load->error));
        SL_TRY(check_room(load, (int64_t)info->weight_bytes));
        return sl_checkpoint_frame(&load->files, model, load->error);
    }
    SL_TRY(fill_model(load));
    info->weight_bytes = sl_footprint_of_rehearsal(model, (size_t)load->survey.resident_bytes);
    free_parts(model);
    return SL_OK;
}

static sl_status load_place(const sl_location *place, const sl_load_options *options, bool outline,
                            sl_model **model, sl_error *error) {
    loader load = {.place = place, .options = options, .model = calloc(1, sizeof **model), .error = error};
    if (!load.model)
        return sl_no_memory(error);
    load.model->info.is_outline = outline;
    load.model->framing.opening = -1;
    sl_status status = identify(&load);
    if (status == SL_OK)
        status = outline ? fill_outline(&load) : fill_model(&load);
    sl_checkpoint_close(&load.files);
    if (status == SL_OK)
        *model = load.model;
    else
        sl_model_free(load.model);
    return status;
}

/* Checksums cost a pass over every file, so a cached model is checked only once it has failed to load. */
static sl_status load_named(const char *name, const sl_load_options *options, bool outline, sl_model **model,
                            sl_error *error) {
    sl_location place;
    sl_status status = sl_model_locate(name, options, SL_TRUST_CACHE, &place, error);
    if (status == SL_OK)
        status = load_place(&place, options, outline, model, error);
    if (status != SL_BAD_MODEL || !*place.commit)
        return status;
    sl_error failure = *error;
    SL_TRY(sl_model_locate(name, options, SL_REPAIR_CACHE, &place, error));
    *error = failure;
    return place.repaired ? load_place(&place, options, outline, model, error) : status;
}

static const sl_load_options no_options;

static sl_status open_model(const char *name, const sl_load_options *options, bool outline, sl_model **model,
                            sl_error *error) {
    *model = NULL;
    options = options ? options : &no_options;
    SL_TRY(sl_generation_check_ignored(options, error));
    return sl_about_model(name, load_named(name, options, outline, model, error), error);
}

sl_status sl_model_load(const char *name, const sl_load_options *options, sl_model **model, sl_error *error) {
    return open_model(name, options, false, model, error);
}

sl_status sl_model_outline(const char *name, const sl_load_options *options, sl_model **model,
                           sl_error *error) {
    return open_model(name, options, true, model, error);
}

/* This message goes to whoever sent a request, and where a folder lies is none of their business. */
static void hide_folder(const char *folder, sl_error *error) {
    size_t length = strlen(folder);
    if (!strncmp(error->detail, folder, length) && error->detail[length] &&
        strchr("/:", error->detail[length]))
        sl_error_set(error, error->status, "%s",
                     error->detail + length + strspn(error->detail + length, "/: "));
}

sl_status sl_model_load_outlined(const sl_model *outline, sl_load_options options, sl_model **model,
                                 sl_error *error) {
    sl_location place = {.folder = sl_path_of("%s", outline->folder),
                         .id = sl_path_of("%s", outline->info.id),
                         .name = sl_path_of("%s", outline->info.name)};
    snprintf(place.commit, sizeof place.commit, "%s", outline->commit);
    options.precision = outline->info.precision;
    options.memory_available = 0;
    *model = NULL;
    sl_status status = load_place(&place, &options, false, model, error);
    if (status != SL_OK)
        hide_folder(outline->folder, error);
    if (status == SL_BAD_MODEL && *place.commit)
        sl_error_set(error, status, "%s; pulling the model mends a damaged download", error->detail);
    return sl_about_model(outline->info.id, status, error);
}

sl_status sl_model_pull(const char *name, const sl_load_options *options, char **folder, sl_error *error) {
    sl_location place;
    *folder = NULL;
    SL_TRY(sl_about_model(
        name, sl_model_locate(name, options ? options : &no_options, SL_UPDATE_CACHE, &place, error), error));
    *folder = strdup(place.folder.text);
    return *folder ? SL_OK : sl_no_memory(error);
}

void sl_models_tell_apart(sl_model *const *models, int count) {
    for (int first = 0; first < count; first++) {
        sl_model_info *one = &models[first]->info;
        const char *id = one->id;
        for (int later = first + 1; later < count; later++) {
            sl_model_info *other = &models[later]->info;
            if (!strcmp(id, other->id)) {
                one->id = one->name;
                other->id = other->name;
            }
        }
    }
}

const sl_model_info *sl_model_describe(const sl_model *model) {
    return &model->info;
}

void sl_model_free(sl_model *model) {
    if (!model)
        return;
    free_parts(model);
    sl_arena_free(&model->arena);
    free(model);
}
