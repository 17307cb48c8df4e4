#include "cli/progress.h"

#include "base/clock.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    BAR_WIDTH = 20,
    SECONDS_BETWEEN_LINES = 5
};

void sl_progress_close(sl_progress_bar *bar) {
    if (bar->bar_open)
        fputc('\n', stderr);
    bar->bar_open = false;
}

static void draw(sl_progress_bar *bar, int64_t done, int64_t total, double seconds) {
    int filled = done < total ? (int)((double)done / (double)total * BAR_WIDTH) : BAR_WIDTH;
    fprintf(stderr, "\r%-24.24s [%-*.*s] %6.1f/%.1f MB %5.1f MB/s\033[K", bar->file, BAR_WIDTH, filled,
            "####################", (double)done / 1e6, (double)total / 1e6,
            seconds > 0 ? (double)(done - bar->first_byte) / 1e6 / seconds : 0);
    bar->bar_open = true;
    if (bar->finished)
        sl_progress_close(bar);
}

void sl_progress_show(sl_progress_bar *bar, const char *file, int64_t done, int64_t total) {
    if (total <= 0)
        return;
    double now = sl_now();
    if (strncmp(bar->file, file, sizeof bar->file - 1) != 0 || (bar->finished && done < total)) {
        sl_progress_close(bar);
        *bar = (sl_progress_bar){.log = bar->log, .started = now, .first_byte = done};
        snprintf(bar->file, sizeof bar->file, "%s", file);
    }
    bool terminal = isatty(STDERR_FILENO), finished = done >= total;
    if (finished ? bar->finished : bar->shown && now - bar->shown < (terminal ? 0.1 : SECONDS_BETWEEN_LINES))
        return;
    bar->shown = now;
    bar->finished = finished;
    if (terminal)
        draw(bar, done, total, now - bar->started);
    else if (bar->log)
        sl_log_event(
            bar->log, "downloading",
            json_pack("{ss sI sI}", "file", file, "bytes", (json_int_t)done, "total", (json_int_t)total));
    else
        fprintf(stderr, "%s: %.1f of %.1f MB\n", bar->file, (double)done / 1e6, (double)total / 1e6);
}
