#include "cli/lineup.h"
#include "cli/read_settings.h"

#include "base/machine.h"
#include "base/numbers.h"
#include "neural/checkpoint/files.h"
#include "server/api/reply/terms.h"

#include <string.h>

static const char *bundled_models[] = {"lstm-en-fr", "lstm-en-fr-fixed"};

static bool loads_on_first_use(const sl_settings *settings) {
    return settings->languages.count || settings->model_memory;
}

/* The share is the engine's own, which knows nothing of total_memory. */
int64_t sl_lineup_model_memory(const sl_lineup *lineup) {
    const sl_settings *settings = lineup->settings;
    return settings->model_memory ? settings->model_memory : SL_DIVIDE_UP(settings->total_memory * 3, 8);
}

int64_t sl_lineup_memory_left(const sl_lineup *lineup) {
    int64_t total = lineup->settings->total_memory, weights = lineup->weight_bytes;
    if (loads_on_first_use(lineup->settings))
        weights = SL_MIN(weights, sl_lineup_model_memory(lineup));
    return total ? SL_MAX(total - weights, 1) : sl_machine_memory_left();
}

static bool on_progress(void *user, const char *file, int64_t done, int64_t total) {
    sl_lineup *lineup = user;
    sl_progress_show(&lineup->bar, file, done, total);
    return !sl_server_is_stopping(lineup->server);
}

static sl_load_options watched_options(sl_lineup *lineup) {
    sl_load_options options = sl_settings_load_options(lineup->settings);
    options.progress = on_progress;
    options.user = lineup;
    return options;
}

static sl_status add(sl_lineup *lineup, const char *name, bool offline, sl_error *error) {
    if (sl_server_is_stopping(lineup->server))
        return sl_fail(error, SL_CANCELLED, "the start was cancelled");
    sl_load_options options = watched_options(lineup);
    bool outline = loads_on_first_use(lineup->settings);
    sl_model *model;
    options.offline = offline;
    options.memory_available = outline ? lineup->settings->total_memory : sl_lineup_memory_left(lineup);
    sl_status status = (outline ? sl_model_outline : sl_model_load)(name, &options, &model, error);
    sl_progress_close(&lineup->bar);
    SL_TRY(status);
    if (!sl_buffer_append(&lineup->room, &model, sizeof(sl_model *))) {
        sl_model_free(model);
        return sl_no_memory(error);
    }
    lineup->models = (sl_model **)lineup->room.bytes;
    lineup->count++;
    lineup->weight_bytes += (int64_t)sl_model_describe(model)->weight_bytes;
    return SL_OK;
}

static sl_status add_named(sl_lineup *lineup, sl_names names, sl_error *error) {
    for (int i = 0; i < names.count; i++)
        SL_TRY(add(lineup, names.items[i], false, error));
    return SL_OK;
}

static sl_status add_found(void *user, const char *name, const char *folder, sl_error *error) {
    (void)folder;
    sl_lineup *lineup = user;
    for (int i = 0; i < lineup->count; i++)
        if (!strcmp(sl_model_describe(lineup->models[i])->name, name))
            return SL_OK;
    return add(lineup, name, true, error);
}

static sl_status add_languages(sl_lineup *lineup, sl_names languages, sl_error *error) {
    sl_load_options options = watched_options(lineup);
    sl_status status =
        sl_models_for_languages(languages.items, languages.count, false, &options, add_found, lineup, error);
    sl_progress_close(&lineup->bar);
    return status;
}

/* Or the hub would be asked for them. */
static sl_status check_bundled(const sl_settings *settings, sl_error *error) {
    const char *data = settings->data_dir ? settings->data_dir : "";
    for (int i = 0; i < SL_COUNT(bundled_models); i++)
        if (!sl_folder_has(sl_path_of("%s/%s", data, bundled_models[i]).text, "config.json"))
            return sl_fail(
                error, SL_NOT_FOUND,
                "the bundled model %s is not in %s; give its folder with --data-dir, or name a MODEL",
                bundled_models[i], data);
    return SL_OK;
}

static sl_status add_usual(sl_lineup *lineup, sl_error *error) {
    const sl_settings *settings = lineup->settings;
    SL_TRY(check_bundled(settings, error));
    if (settings->try_model && add(lineup, settings->try_model, false, error) != SL_OK &&
        !sl_server_is_stopping(lineup->server))
        sl_log_event(settings->server.log, "skipped",
                     json_pack("{ss ss}", "cause", sl_in_daemon_terms(error->detail).text, "serving",
                               "the bundled models only"));
    return add_named(lineup, (sl_names){bundled_models, SL_COUNT(bundled_models)}, error);
}

sl_status sl_lineup_gather(sl_lineup *lineup, sl_error *error) {
    const sl_settings *settings = lineup->settings;
    lineup->bar.log = settings->server.log;
    SL_TRY(add_named(lineup, settings->models, error));
    if (settings->languages.count)
        SL_TRY(add_languages(lineup, settings->languages, error));
    else if (!settings->models.count)
        SL_TRY(add_usual(lineup, error));
    sl_models_tell_apart(lineup->models, lineup->count);
    return SL_OK;
}

void sl_lineup_free(sl_lineup *lineup) {
    for (int i = 0; i < lineup->count; i++)
        sl_model_free(lineup->models[i]);
    sl_buffer_free(&lineup->room);
}
