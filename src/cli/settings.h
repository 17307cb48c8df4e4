/* All that the commands can be told. */
#ifndef SL_CLI_SETTINGS_H
#define SL_CLI_SETTINGS_H

#include "base/arena.h"
#include "searchlight/model.h"
#include "server/http/server.h"

typedef struct {
    sl_names models, languages, ignored_settings;
    const char *try_model, *catalogue, *config, *data_dir, *profile_dir;
    int64_t precision, log_format, log_requests; /* indices of their choices */
    int64_t total_memory, model_memory;
    sl_server_options server;
    sl_arena arena; /* holds every text and list */
} sl_settings;

#endif
