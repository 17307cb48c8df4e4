/* The models that the settings ask for, in the order in which they are served. */
#ifndef SL_CLI_LINEUP_H
#define SL_CLI_LINEUP_H

#include "base/buffer.h"
#include "cli/progress.h"
#include "cli/settings.h"

/* Zeroed at first, but for its first two fields. */
typedef struct {
    const sl_settings *settings;
    sl_server *server; /* when it stops, so does the work here */
    sl_model **models;
    int count;
    int64_t weight_bytes; /* of them all, were they loaded together */
    sl_buffer room;       /* holds `models` */
    sl_progress_bar bar;
} sl_lineup;

/* Downloads them, and loads them or, where they are to load on first use, outlines them. */
sl_status sl_lineup_gather(sl_lineup *lineup, sl_error *error);
/* For sl_engine_options. */
int64_t sl_lineup_model_memory(const sl_lineup *lineup);
/* What the weights leave; 0 when it is not known. */
int64_t sl_lineup_memory_left(const sl_lineup *lineup);
void sl_lineup_free(sl_lineup *lineup);

#endif
