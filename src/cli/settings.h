/* Settings from flags, which beat variables, which beat a JSON file. One table drives all three and --help.
 */
#ifndef SL_CLI_SETTINGS_H
#define SL_CLI_SETTINGS_H

#include "base/arena.h"
#include "searchlight/model.h"
#include "server/http/server.h"

#include <stdio.h>

typedef struct {
    sl_names models, languages, ignored_settings;
    const char *try_model, *catalogue, *config, *data_dir, *profile_dir;
    int64_t precision, log_format, log_requests; /* indices of their choices */
    int64_t total_memory, model_memory;
    sl_server_options server;
    sl_arena arena; /* holds every text and list */
} sl_settings;

/* `arguments` are those after the command's name. The caller frees the arena, also after a failure. */
sl_status sl_settings_read(int count, char **arguments, sl_settings *settings, sl_error *error);
/* How these settings have a model found and loaded. It borrows from them. */
sl_load_options sl_settings_load_options(const sl_settings *settings);
void sl_settings_print_help(FILE *out);

#endif
