/* The event loop. libmicrohttpd has no thread of its own here: it runs inside this loop, so that suspending,
 * resuming and closing a connection need no locks. */
#include "server/http/server.h"

#include "base/clock.h"
#include "base/numbers.h"
#include "base/status.h"
#include "server/http/connections.h"
#include "server/http/exchange.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <unistd.h>

enum {
    SPARE_CONNECTIONS = 32, /* for newcomers, until those whose place they take have closed */
    SPARE_DESCRIPTORS = SPARE_CONNECTIONS + 32,
    EVENTS_AT_ONCE = 256
};

static void fit_descriptor_limit(int64_t *max_connections) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0)
        return;
    rlim_t wanted = (rlim_t)*max_connections + SPARE_DESCRIPTORS;
    struct rlimit raised = {SL_MIN(wanted, limit.rlim_max), limit.rlim_max};
    if (limit.rlim_cur < wanted && setrlimit(RLIMIT_NOFILE, &raised) == 0)
        limit = raised;
    if (limit.rlim_cur < wanted)
        *max_connections = SL_MAX((int64_t)limit.rlim_cur - SPARE_DESCRIPTORS, 1);
}

static sl_status start_library(sl_server *server, sl_error *error) {
    sl_server_options *options = &server->options;
    SL_TRY(sl_listen(options->host, (int)options->port, &server->listener, error));
    options->access.loopback = server->listener.loopback;
    fit_descriptor_limit(&options->max_connections);
    // clang-format off
    server->daemon = MHD_start_daemon(
        MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME, 0, NULL, NULL, sl_exchange_handle, server,
        MHD_OPTION_LISTEN_SOCKET, server->listener.socket,
        MHD_OPTION_CONNECTION_LIMIT, (unsigned)options->max_connections + SPARE_CONNECTIONS,
        MHD_OPTION_NOTIFY_CONNECTION, sl_peer_notify, server,
        MHD_OPTION_URI_LOG_CALLBACK, sl_peer_begin_request, server,
        MHD_OPTION_NOTIFY_COMPLETED, sl_exchange_completed, server,
        MHD_OPTION_END);
    // clang-format on
    return server->daemon ? SL_OK
                          : sl_fail(error, SL_IO, "cannot start the HTTP server: %s", strerror(errno));
}

/* An event whose pointer is NULL only wakes the loop. */
static bool watch(sl_server *server, int descriptor, void *pointer) {
    struct epoll_event event = {.events = EPOLLIN, .data.ptr = pointer};
    return epoll_ctl(server->events, EPOLL_CTL_ADD, descriptor, &event) == 0;
}

static sl_status start_events(sl_server *server, sl_error *error) {
    server->events = epoll_create1(EPOLL_CLOEXEC);
    server->wakeup = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (server->events < 0 || server->wakeup < 0 || !watch(server, server->wakeup, &server->wakeup) ||
        !watch(server, server->options.signals, &server->options.signals) ||
        !watch(server, MHD_get_daemon_info(server->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd, NULL) ||
        getrandom(&server->next_id, sizeof server->next_id, 0) < 0)
        return sl_fail(error, SL_IO, "cannot start the event loop: %s", strerror(errno));
    return SL_OK;
}

static sl_status start(sl_server *server, sl_error *error) {
    SL_TRY(start_library(server, error));
    SL_TRY(start_events(server, error));
    server->quick.threads = (int)SL_MAX(server->options.threads / 4, 2);
    server->bulk.threads = (int)SL_MAX(server->options.threads / 4, 2);
    SL_TRY(sl_pool_create(server->quick.threads, "http-quick", &server->quick.pool, error));
    return sl_pool_create(server->bulk.threads, "http-bulk", &server->bulk.pool, error);
}

sl_status sl_server_create(const sl_server_options *options, sl_server **out, sl_error *error) {
    sl_server *server = calloc(1, sizeof *server);
    if (!server)
        return sl_no_memory(error);
    server->options = *options;
    server->events = server->wakeup = -1;
    server->next_sweep = server->drain_at = INFINITY;
    pthread_mutex_init(&server->inbox_lock, NULL);
    STAILQ_INIT(&server->inbox);
    TAILQ_INIT(&server->peers);
    sl_status status = start(server, error);
    if (status == SL_OK)
        *out = server;
    else
        sl_server_free(server);
    return status;
}

void sl_server_free(sl_server *server) {
    if (!server)
        return;
    if (server->daemon)
        MHD_stop_daemon(server->daemon);
    sl_pool_free(server->quick.pool);
    sl_pool_free(server->bulk.pool);
    if (server->events >= 0)
        close(server->events);
    if (server->wakeup >= 0)
        close(server->wakeup);
    pthread_mutex_destroy(&server->inbox_lock);
    sl_arena_free(&server->arena);
    free(server);
}

const char *sl_server_url(const sl_server *server) {
    return server->listener.url;
}

sl_status sl_server_attach(sl_server *server, sl_engine *engine, int model_count, sl_error *error) {
    server->service = (sl_service){.engine = engine,
                                   .model_count = model_count,
                                   .limits = &server->options.limits,
                                   .api_key = server->options.access.api_key};
    if (!sl_served_languages_find(engine, model_count, &server->arena, &server->service.languages))
        return sl_no_memory(error);
    server->memory_limit = (size_t)sl_engine_count(engine).memory_limit;
    server->engine = engine;
    return SL_OK;
}

void sl_server_stop(sl_server *server) {
    server->stops++;
    eventfd_write(server->wakeup, 1);
}

bool sl_server_is_stopping(const sl_server *server) {
    return sl_server_is_draining(server);
}

static int milliseconds_to_wait(sl_server *server) {
    double next = fmin(server->next_sweep, server->drain_at > server->now ? server->drain_at : INFINITY);
    double wait = ceil((next - sl_now()) * 1000);
    MHD_UNSIGNED_LONG_LONG library_wait;
    if (MHD_get_timeout(server->daemon, &library_wait) == MHD_YES)
        wait = fmin(wait, (double)library_wait);
    return isinf(wait) ? -1 : (int)fmin(fmax(wait, 0), 1e9);
}

static void take_event(sl_server *server, void *source) {
    struct signalfd_siginfo signal;
    eventfd_t count;
    if (source == &server->wakeup)
        eventfd_read(server->wakeup, &count);
    else if (source == &server->options.signals)
        server->stops += read(server->options.signals, &signal, sizeof signal) > 0;
    else if (source)
        sl_peer_hung_up(source);
}

static void follow_stops(sl_server *server) {
    int stops = server->stops;
    if (stops && isinf(server->drain_at)) {
        server->drain_at = server->now + (server->engine ? (double)server->options.drain_delay : 0);
        if (server->engine)
            sl_log_event(server->options.log, "draining",
                         json_pack("{sI}", "requests", (json_int_t)server->exchange_count));
    }
    if (stops > 1)
        server->drain_at = server->next_sweep = fmin(server->drain_at, server->now);
}

void sl_server_run(sl_server *server) {
    struct epoll_event events[EVENTS_AT_ONCE];
    server->now = sl_now();
    while (server->now < server->drain_at || server->exchange_count) {
        int count = epoll_wait(server->events, events, EVENTS_AT_ONCE, milliseconds_to_wait(server));
        server->now = sl_now();
        for (int i = 0; i < count; i++)
            take_event(server, events[i].data.ptr);
        follow_stops(server);
        sl_exchanges_read_inbox(server);
        if (server->now >= server->next_sweep)
            sl_peers_sweep(server);
        MHD_run(server->daemon);
    }
}
