/* The way from a name to a loaded model: files, family, tokenizers, weights, settings, directions. */
#include "neural/checkpoint/survey.h"
#include "neural/model/generation.h"
#include "neural/model/locate.h"

#include <stdlib.h>

enum {
    SHORT_FINGERPRINT = 12,
};

/* What is open while one folder loads. */
typedef struct {
    const sl_location *place;
    const sl_load_options *options;
    sl_config config, tokenizer_config;
    const sl_family *family;
    sl_weights *weights;
} checkpoint;

static sl_status open_checkpoint(checkpoint *files, sl_error *error) {
    const char *folder = files->place->folder.text;
    SL_TRY(sl_config_open(folder, "config.json", &files->config, error));
    SL_TRY(sl_config_open(folder, "tokenizer_config.json", &files->tokenizer_config, error));
    SL_TRY(sl_family_find(&files->config, &files->tokenizer_config, &files->family, error));
    SL_TRY(sl_weights_open(folder, &files->weights, error));
    sl_weights_watch(files->weights, files->options->progress, files->options->user);
    return SL_OK;
}

static sl_status identify(const checkpoint *files, sl_model *model, sl_error *error) {
    const sl_load_options *options = files->options;
    const sl_location *place = files->place;
    sl_survey survey;
    SL_TRY(sl_weights_survey(files->weights, options->precision, &survey, error));
    if (options->memory_available > 0 && survey.resident_bytes > options->memory_available)
        return sl_fail(error, SL_TOO_LARGE,
                       "its weights need %.1f MB of memory and only %.1f MB is at hand; %s",
                       (double)survey.resident_bytes / 1e6, (double)options->memory_available / 1e6,
                       options->precision == SL_FLOAT32 ? "try precision int8, or a smaller model"
                                                        : "try a smaller model");
    memcpy(model->fingerprint, survey.fingerprint, sizeof model->fingerprint);
    model->info.id = sl_arena_printf(&model->arena, "%s", place->id.text);
    model->info.name = sl_arena_printf(&model->arena, "%s", place->name.text);
    model->info.revision = *place->commit
                               ? sl_arena_printf(&model->arena, "%s", place->commit)
                               : sl_arena_copy(&model->arena, survey.fingerprint, SHORT_FINGERPRINT);
    model->info.family = files->family->name;
    model->quirks = files->family->quirks;
    model->info.precision = options->precision;
    return model->info.id && model->info.name && model->info.revision ? SL_OK : sl_no_memory(error);
}

static sl_status load_tokenizers(const checkpoint *files, sl_model *model, sl_error *error) {
    const char *folder = files->place->folder.text;
    sl_tokenizer_kind kind = files->family->tokenizer;
    SL_TRY(sl_tokenizer_load(folder, kind, SL_SOURCE, &model->tokenizers[SL_SOURCE], error));
    if (kind == SL_TOKENIZER_MARIAN)
        return sl_tokenizer_load(folder, kind, SL_TARGET, &model->tokenizers[SL_TARGET], error);
    model->tokenizers[SL_TARGET] = model->tokenizers[SL_SOURCE];
    return SL_OK;
}

static sl_status check_ids(const sl_tokenizer *tokenizer, int rows, sl_error *error) {
    int last = sl_tokenizer_text_size(tokenizer) - 1;
    if (last >= rows)
        return sl_fail(error, SL_BAD_MODEL,
                       "the tokenizer gives \"%s\" token id %d, past the embedding's %d rows",
                       sl_tokenizer_piece(tokenizer, last), last, rows);
    return SL_OK;
}

static sl_status load_network(checkpoint *files, sl_model *model, sl_error *error) {
    model->store = sl_store_create();
    if (!model->store)
        return sl_no_memory(error);
    sl_loading loading = {files->weights, model->store, files->options->precision, SL_OK, error};
    SL_TRY(files->family->load(&files->config, &loading, model));
    model->info.weight_bytes = sl_store_bytes(model->store);
    SL_TRY(check_ids(model->tokenizers[SL_SOURCE], model->source_vocabulary, error));
    return check_ids(model->tokenizers[SL_TARGET], model->info.vocabulary, error);
}

static sl_status load_framing(checkpoint *files, sl_model *model, sl_error *error) {
    int32_t end = sl_tokenizer_id(model->tokenizers[SL_SOURCE], "</s>");
    model->framing.opening = -1;
    model->framing.closing = end >= 0 ? end : model->generation.end;
    if (model->framing.closing >= model->source_vocabulary)
        return sl_fail(error, SL_BAD_MODEL, "the end token is past the source embedding's %d rows",
                       model->source_vocabulary);
    return files->family->frame(&files->config, &files->tokenizer_config, model, error);
}

static sl_status fill_model(checkpoint *files, sl_model *model, sl_error *error) {
    SL_TRY(open_checkpoint(files, error));
    SL_TRY(identify(files, model, error));
    SL_TRY(load_tokenizers(files, model, error));
    SL_TRY(load_network(files, model, error));
    SL_TRY(sl_generation_load(files->place->folder.text, files->family, &files->config, files->options, model,
                              error));
    return load_framing(files, model, error);
}

static sl_status load_place(const sl_location *place, const sl_load_options *options, sl_model **model,
                            sl_error *error) {
    checkpoint files = {.place = place, .options = options};
    sl_model *made = calloc(1, sizeof *made);
    sl_status status = made ? fill_model(&files, made, error) : sl_no_memory(error);
    sl_weights_close(files.weights);
    sl_config_close(&files.config);
    sl_config_close(&files.tokenizer_config);
    if (status == SL_OK)
        *model = made;
    else
        sl_model_free(made);
    return status;
}

/* Checksums cost a pass over every file, so a cached model is checked only once it has failed to load. */
static sl_status load_named(const char *name, const sl_load_options *options, sl_model **model,
                            sl_error *error) {
    sl_location place;
    sl_status status = sl_model_locate(name, options, SL_TRUST_CACHE, &place, error);
    if (status == SL_OK)
        status = load_place(&place, options, model, error);
    if (status != SL_BAD_MODEL || !*place.commit)
        return status;
    SL_TRY(sl_model_locate(name, options, SL_REPAIR_CACHE, &place, error));
    return place.repaired ? load_place(&place, options, model, error) : status;
}

static sl_status about(const char *name, sl_status status, sl_error *error) {
    return status == SL_OK ? SL_OK : sl_fail(error, status, "model %.200s: %s", name, error->detail);
}

static const sl_load_options no_options;

sl_status sl_model_load(const char *name, const sl_load_options *options, sl_model **model, sl_error *error) {
    *model = NULL;
    options = options ? options : &no_options;
    SL_TRY(sl_generation_check_ignored(options, error));
    return about(name, load_named(name, options, model, error), error);
}

sl_status sl_model_pull(const char *name, const sl_load_options *options, char **folder, sl_error *error) {
    sl_location place;
    *folder = NULL;
    SL_TRY(about(name, sl_model_locate(name, options ? options : &no_options, SL_UPDATE_CACHE, &place, error),
                 error));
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
    if (model->tokenizers[SL_TARGET] != model->tokenizers[SL_SOURCE])
        sl_tokenizer_free(model->tokenizers[SL_TARGET]);
    sl_tokenizer_free(model->tokenizers[SL_SOURCE]);
    sl_store_free(model->store);
    sl_arena_free(&model->arena);
    free(model);
}
