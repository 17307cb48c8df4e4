/* `searchlight serve`. The main thread runs the server from the start, while another loads the models. */
#include "base/clock.h"
#include "base/machine.h"
#include "base/numbers.h"
#include "base/status.h"
#include "cli/commands.h"
#include "cli/lineup.h"
#include "cli/read_settings.h"

#include <errno.h>
#include <inttypes.h>
#include <malloc.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/signalfd.h>
#include <unistd.h>

typedef struct {
    sl_settings *settings;
    sl_server *server;
    sl_lineup lineup;
    sl_engine *engine;
    sl_status status;
    sl_error error;
} service;

/* Caches and replies come from a few heaps that keep some room, so they cost no system call or page fault.
 * Fixed thresholds stop glibc from raising them, after which large blocks would never be given back. */
static void tune_allocator(int threads) {
#ifdef M_ARENA_MAX
    mallopt(M_ARENA_MAX, SL_MAX(threads, 2));
    mallopt(M_MMAP_THRESHOLD, 1 << 20);
    mallopt(M_TRIM_THRESHOLD, 16 << 20);
    mallopt(M_TOP_PAD, 1 << 20);
#endif
    (void)threads;
}

static sl_status start_engine(service *self) {
    sl_settings *settings = self->settings;
    const char *folders[2];
    sl_load_options load = sl_settings_load_options(settings);
    sl_engine_options options = {.threads = (int)settings->server.threads,
                                 .limits = settings->server.limits,
                                 .profile_folders = folders,
                                 .model_memory = sl_lineup_model_memory(&self->lineup),
                                 .load = &load};
    if (!options.limits.memory && settings->total_memory)
        options.limits.memory = SL_DIVIDE_UP(sl_lineup_memory_left(&self->lineup), 2);
    if (settings->profile_dir)
        folders[options.profile_folder_count++] = settings->profile_dir;
    if (settings->data_dir) {
        const char *shipped = sl_arena_printf(&settings->arena, "%s/profiles", settings->data_dir);
        if (!shipped)
            return sl_no_memory(&self->error);
        folders[options.profile_folder_count++] = shipped;
    }
    return sl_engine_create(self->lineup.models, self->lineup.count, &options, &self->engine, &self->error);
}

static void log_ready(const service *self, double seconds) {
    const sl_server_options *options = &self->settings->server;
    for (int i = 0; i < self->lineup.count; i++) {
        const sl_model_info *model = sl_model_describe(self->lineup.models[i]);
        sl_log_event(options->log, model->is_outline ? "listed" : "loaded",
                     json_pack("{ss ss* sI}", "model", model->id, "revision", model->revision, "bytes",
                               (json_int_t)model->weight_bytes));
    }
    sl_engine_counters counters = sl_engine_count(self->engine);
    sl_log_event(options->log, "ready",
                 json_pack("{ss si ss sI sb sf}", "url", sl_server_url(self->server), "threads",
                           counters.threads, "kernels", counters.kernels, "max_memory",
                           (json_int_t)counters.memory_limit, "api_key", options->access.api_key != NULL,
                           "seconds", round(seconds * 100) / 100));
}

static sl_status load(service *self) {
    double started = sl_now();
    SL_TRY(sl_lineup_gather(&self->lineup, &self->error));
    SL_TRY(start_engine(self));
    SL_TRY(sl_server_attach(self->server, self->engine, self->lineup.count, &self->error));
    log_ready(self, sl_now() - started);
    return SL_OK;
}

static void *run_loader(void *user) {
    service *self = user;
    sl_status status = load(self);
    if (status != SL_OK && !sl_server_is_stopping(self->server)) {
        self->status = status;
        sl_server_stop(self->server);
    }
    return NULL;
}

static sl_status run(service *self) {
    sl_settings *settings = self->settings;
    SL_TRY(sl_log_create((sl_log_format)settings->log_format, &settings->server.log, &self->error));
    SL_TRY(sl_server_create(&settings->server, &self->server, &self->error));
    self->lineup = (sl_lineup){.settings = settings, .server = self->server};
    printf("searchlight " SL_VERSION " is listening on %s\n", sl_server_url(self->server));
    fflush(stdout);
    pthread_t loader;
    int failure = pthread_create(&loader, NULL, run_loader, self);
    if (failure)
        return sl_fail(&self->error, SL_IO, "cannot start a thread: %s", strerror(failure));
    sl_server_run(self->server);
    pthread_join(loader, NULL);
    return self->status;
}

/* Before any thread starts, so that each inherits the mask. */
static int catch_signals(void) {
    signal(SIGPIPE, SIG_IGN);
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGINT);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    return signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
}

sl_status sl_command_serve(sl_settings *settings, sl_error *error) {
    sl_server_options *options = &settings->server;
    options->signals = catch_signals();
    if (options->signals < 0)
        return sl_fail(error, SL_IO, "cannot watch for signals: %s", strerror(errno));
    options->threads = options->threads ? options->threads : sl_machine_cores();
    options->log_requests = settings->log_requests;
    tune_allocator((int)options->threads);

    service self = {.settings = settings};
    sl_status status = run(&self);
    sl_server_free(self.server);
    if (self.engine)
        sl_engine_free(self.engine);
    sl_lineup_free(&self.lineup);
    sl_log_free(options->log);
    close(options->signals);
    *error = self.error;
    return status;
}
