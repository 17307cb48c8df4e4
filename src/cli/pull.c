/* `searchlight pull`: downloads models, and prints the folder of each. */
#include "base/status.h"
#include "cli/commands.h"
#include "cli/progress.h"

#include <stdlib.h>

static bool show_progress(void *bar, const char *file, int64_t done, int64_t total) {
    sl_progress_show(bar, file, done, total);
    return true;
}

sl_status sl_command_pull(sl_settings *settings, sl_error *error) {
    if (!settings->models.count)
        return sl_fail(error, SL_INVALID, "name a model, as in: searchlight pull google-t5/t5-small");
    for (int i = 0; i < settings->models.count; i++) {
        sl_progress_bar bar = {0};
        sl_load_options options = {
            .bundled_folder = settings->data_dir, .progress = show_progress, .user = &bar};
        char *folder = NULL;
        sl_status status = sl_model_pull(settings->models.items[i], &options, &folder, error);
        sl_progress_close(&bar);
        SL_TRY(status);
        puts(folder);
        free(folder);
    }
    return SL_OK;
}
