/* Shows downloads on standard error: a bar on a terminal, a line now and then elsewhere. */
#ifndef SL_CLI_PROGRESS_H
#define SL_CLI_PROGRESS_H

#include "base/log.h"

/* Zeroed at first. */
typedef struct {
    sl_log *log; /* takes the lines, if there is one */
    char file[128];
    double started, shown;
    int64_t first_byte;
    bool bar_open, finished;
} sl_progress_bar;

void sl_progress_show(sl_progress_bar *bar, const char *file, int64_t done, int64_t total);
/* Ends the line of a download that was cut short. */
void sl_progress_close(sl_progress_bar *bar);

#endif
