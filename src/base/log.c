#include "base/log.h"

#include "base/buffer.h"
#include "base/numbers.h"
#include "base/status.h"

#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    LINE_SIZE = 2048,
    BACKLOG_SIZE = 1 << 20,
    PATIENCE_MS = 500
};

struct sl_log {
    sl_log_format format;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t wake;
    sl_buffer backlog;
    atomic_bool closing;
    atomic_int_least64_t dropped;
};

/* Whole lines in pieces that a pipe takes at once, so that the thread never blocks for good. */
static void write_lines(sl_log *log, const char *bytes, size_t length) {
    while (length) {
        int ready = poll(&(struct pollfd){.fd = STDERR_FILENO, .events = POLLOUT}, 1, PATIENCE_MS);
        if (ready <= 0 && log->closing)
            return;
        if (ready <= 0)
            continue;
        const char *last = memrchr(bytes, '\n', SL_MIN(length, (size_t)PIPE_BUF));
        ssize_t written = write(STDERR_FILENO, bytes, last ? (size_t)(last - bytes) + 1 : length);
        if (written <= 0)
            return;
        bytes += written;
        length -= (size_t)written;
    }
}

static void *run(void *user) {
    sl_log *log = user;
    sl_buffer taken = {.ceiling = BACKLOG_SIZE};
    pthread_mutex_lock(&log->lock);
    while (log->backlog.length || !log->closing) {
        if (!log->backlog.length) {
            pthread_cond_wait(&log->wake, &log->lock);
            continue;
        }
        sl_buffer emptied = taken;
        taken = log->backlog;
        log->backlog = emptied;
        pthread_mutex_unlock(&log->lock);
        write_lines(log, taken.bytes, taken.length);
        taken.length = 0;
        if (!log->closing) /* let lines gather, so that a busy daemon does not wake this thread for each */
            nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
        pthread_mutex_lock(&log->lock);
    }
    pthread_mutex_unlock(&log->lock);
    sl_buffer_free(&taken);
    return NULL;
}

sl_status sl_log_create(sl_log_format format, sl_log **out, sl_error *error) {
    sl_log *log = malloc(sizeof *log);
    if (!log)
        return sl_no_memory(error);
    *log = (sl_log){.format = format,
                    .lock = PTHREAD_MUTEX_INITIALIZER,
                    .wake = PTHREAD_COND_INITIALIZER,
                    .backlog.ceiling = BACKLOG_SIZE};
    int failure = pthread_create(&log->thread, NULL, run, log);
    if (failure) {
        free(log);
        return sl_fail(error, SL_IO, "cannot start a thread: %s", strerror(failure));
    }
    *out = log;
    return SL_OK;
}

void sl_log_free(sl_log *log) {
    if (!log)
        return;
    pthread_mutex_lock(&log->lock);
    log->closing = true;
    pthread_cond_signal(&log->wake);
    pthread_mutex_unlock(&log->lock);
    pthread_join(log->thread, NULL);
    sl_buffer_free(&log->backlog);
    free(log);
}

static void append_value(sl_buffer *line, const json_t *value, bool bare_words) {
    const char *text = json_string_value(value);
    bool word = text && *text;
    for (const char *at = text; word && *at; at++)
        word = *at > ' ' && *at < 0x7f && *at != '"';
    if (word && bare_words) {
        sl_buffer_puts(line, text);
        return;
    }
    char encoded[LINE_SIZE];
    size_t length = json_dumpb(value, encoded, sizeof encoded, JSON_ENCODE_ANY | JSON_REAL_PRECISION(9));
    line->failed |= !length || length > sizeof encoded;
    sl_buffer_append(line, encoded, length);
}

static void format_line(sl_buffer *line, bool json, const char *event, json_t *fields) {
    struct timespec now;
    struct tm parts;
    char stamp[32];
    clock_gettime(CLOCK_REALTIME, &now);
    strftime(stamp, sizeof stamp, "%Y-%m-%dT%H:%M:%S", gmtime_r(&now.tv_sec, &parts));
    sl_buffer_printf(line, json ? "{\"time\":\"%s.%03ldZ\",\"event\":\"%s\"" : "%s.%03ldZ %s", stamp,
                     now.tv_nsec / 1000000, event);
    const char *key;
    json_t *value;
    json_object_foreach(fields, key, value) {
        sl_buffer_puts(line, json ? ",\"" : " ");
        sl_buffer_puts(line, key);
        sl_buffer_puts(line, json ? "\":" : "=");
        append_value(line, value, !json);
    }
    sl_buffer_puts(line, json ? "}\n" : "\n");
}

void sl_log_event(sl_log *log, const char *event, json_t *fields) {
    sl_buffer line = {.ceiling = LINE_SIZE, .failed = !fields};
    format_line(&line, log->format == SL_LOG_JSON, event, fields);
    json_decref(fields);
    pthread_mutex_lock(&log->lock);
    if (line.failed || !sl_buffer_append(&log->backlog, line.bytes, line.length))
        log->dropped++;
    log->backlog.failed = false;
    pthread_cond_signal(&log->wake);
    pthread_mutex_unlock(&log->lock);
    sl_buffer_free(&line);
}

int64_t sl_log_dropped(sl_log *log) {
    return log->dropped;
}
