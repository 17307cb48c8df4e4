/* `searchlight pull`: downloads models, and prints the folder of each. */
#include "base/status.h"
#include "cli/commands.h"
#include "cli/progress.h"
#include "cli/read_settings.h"

#include <stdlib.h>

static bool show_progress(void *bar, const char *file, int64_t done, int64_t total) {
    sl_progress_show(bar, file, done, total);
    return true;
}

static sl_status print_folder(void *user, const char *name, const char *folder, sl_error *error) {
    (void)user, (void)name, (void)error;
    puts(folder);
    return SL_OK;
}

static sl_status pull_all(const sl_settings *settings, const sl_load_options *options, sl_error *error) {
    for (int i = 0; i < settings->models.count; i++) {
        char *folder = NULL;
        SL_TRY(sl_model_pull(settings->models.items[i], options, &folder, error));
        puts(folder);
        free(folder);
    }
    sl_names languages = settings->languages;
    if (!languages.count)
        return SL_OK;
    return sl_models_for_languages(languages.items, languages.count, true, options, print_folder, NULL,
                                   error);
}

sl_status sl_command_pull(sl_settings *settings, sl_error *error) {
    if (!settings->models.count && !settings->languages.count)
        return sl_fail(error, SL_INVALID,
                       "name a model or some languages, as in: searchlight pull google-t5/t5-small, or "
                       "searchlight pull --languages en,pt");
    sl_progress_bar bar = {0};
    sl_load_options options = sl_settings_load_options(settings);
    options.progress = show_progress;
    options.user = &bar;
    sl_status status = pull_all(settings, &options, error);
    sl_progress_close(&bar);
    return status;
}
