/* `searchlight serve`. The main thread runs the server from the start, while another loads the models. */
#include "base/clock.h"
#include "base/machine.h"
#include "base/numbers.h"
#include "base/status.h"
#include "cli/commands.h"
#include "cli/progress.h"
#include "neural/checkpoint/files.h"
#include "server/api/reply/terms.h"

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
    sl_model **models;
    int model_count;
    int64_t weight_bytes;
    sl_engine *engine;
    sl_progress_bar bar;
    sl_status status;
    sl_error error;
} service;

static const char *bundled_models[] = {"lstm-en-fr", "lstm-en-fr-fixed"};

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

static bool on_progress(void *user, const char *file, int64_t done, int64_t total) {
    service *self = user;
    sl_progress_show(&self->bar, file, done, total);
    return !sl_server_is_stopping(self->server);
}

/* 0 when it is not known. */
static int64_t memory_left(const service *self) {
    int64_t total = self->settings->total_memory;
    return total ? SL_MAX(total - self->weight_bytes, 1) : sl_machine_memory_left();
}

static sl_status load_model(service *self, const char *name) {
    const sl_settings *settings = self->settings;
    sl_load_options options = {.precision = (sl_precision)settings->precision,
                               .bundled_folder = settings->data_dir,
                               .ignored_settings = settings->ignored_settings.items,
                               .ignored_setting_count = settings->ignored_settings.count,
                               .memory_available = memory_left(self),
                               .progress = on_progress,
                               .user = self};
    sl_status status = sl_model_load(name, &options, &self->models[self->model_count], &self->error);
    sl_progress_close(&self->bar);
    SL_TRY(status);
    self->weight_bytes += (int64_t)sl_model_describe(self->models[self->model_count++])->weight_bytes;
    return SL_OK;
}

static sl_status start_engine(service *self) {
    sl_settings *settings = self->settings;
    const char *folders[2];
    sl_engine_options options = {.threads = (int)settings->server.threads,
                                 .limits = settings->server.limits,
                                 .profile_folders = folders};
    if (!options.limits.memory && settings->total_memory)
        options.limits.memory = SL_DIVIDE_UP(memory_left(self), 2);
    if (settings->profile_dir)
        folders[options.profile_folder_count++] = settings->profile_dir;
    if (settings->data_dir) {
        const char *shipped = sl_arena_printf(&settings->arena, "%s/profiles", settings->data_dir);
        if (!shipped)
            return sl_no_memory(&self->error);
        folders[options.profile_folder_count++] = shipped;
    }
    return sl_engine_create(self->models, self->model_count, &options, &self->engine, &self->error);
}

static void log_ready(const service *self, double seconds) {
    const sl_server_options *options = &self->settings->server;
    for (int i = 0; i < self->model_count; i++) {
        const sl_model_info *model = sl_model_describe(self->models[i]);
        sl_log_event(options->log, "loaded",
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

static void try_model(service *self, const char *name) {
    if (load_model(self, name) != SL_OK && !sl_server_is_stopping(self->server))
        sl_log_event(self->settings->server.log, "skipped",
                     json_pack("{ss ss}", "cause", sl_in_daemon_terms(self->error.detail).text, "serving",
                               "the bundled models only"));
}

/* Or the hub would be asked for them. */
static sl_status check_bundled(service *self) {
    const char *data = self->settings->data_dir ? self->settings->data_dir : "";
    for (int i = 0; i < SL_COUNT(bundled_models); i++)
        if (!sl_folder_has(sl_path_of("%s/%s", data, bundled_models[i]).text, "config.json"))
            return sl_fail(
                &self->error, SL_NOT_FOUND,
                "the bundled model %s is not in %s; give its folder with --data-dir, or name a MODEL",
                bundled_models[i], data);
    return SL_OK;
}

static sl_status load(service *self) {
    double started = sl_now();
    sl_names names = self->settings->models;
    if (!names.count) {
        SL_TRY(check_bundled(self));
        names = (sl_names){bundled_models, SL_COUNT(bundled_models)};
    }
    self->models = SL_NEW(&self->settings->arena, sl_model *, names.count + 1);
    if (!self->models)
        return sl_no_memory(&self->error);
    if (!self->settings->models.count && self->settings->try_model)
        try_model(self, self->settings->try_model);
    for (int i = 0; i < names.count && !sl_server_is_stopping(self->server); i++)
        SL_TRY(load_model(self, names.items[i]));
    if (sl_server_is_stopping(self->server))
        return SL_OK;
    sl_models_tell_apart(self->models, self->model_count);
    SL_TRY(start_engine(self));
    sl_server_attach(self->server, self->engine, self->models, self->model_count);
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
    self->bar.log = settings->server.log;
    SL_TRY(sl_server_create(&settings->server, &self->server, &self->error));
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
    for (int i = 0; i < self.model_count; i++)
        sl_model_free(self.models[i]);
    sl_log_free(options->log);
    close(options->signals);
    *error = self.error;
    return status;
}
