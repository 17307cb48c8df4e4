/* What the parts of the server share. The event thread owns all of it and makes every call to libmicrohttpd.
 * Other threads reach it only through the inbox and the atomic fields. */
#ifndef SL_SERVER_HTTP_STATE_H
#define SL_SERVER_HTTP_STATE_H

#include "base/pool.h"
#include "server/api/answer.h"
#include "server/http/listen.h"
#include "server/http/metrics.h"
#include "server/http/options.h"
#include "server/http/pace.h"

#include <microhttpd.h>
#include <pthread.h>
#include <stdatomic.h>

typedef struct sl_exchange sl_exchange;

/* A connection. */
typedef struct sl_peer {
    sl_server *server;
    struct MHD_Connection *connection;
    int socket;
    double deadline;
    bool hung_up, dropped;
    sl_exchange *exchange; /* NULL between requests */
    TAILQ_ENTRY(sl_peer) link;
} sl_peer;

/* Documents, pictures and tensor files have threads of their own, so that they never hold up a sentence. */
typedef struct {
    sl_pool *pool;
    int threads;
    int64_t starting; /* requests that are yet to be parsed and submitted */
} sl_lane;

typedef enum {
    SL_UPLOADING,
    SL_LINGERING, /* refused in the middle of its upload; the rest is read and thrown away */
    SL_COMPUTING,
    SL_REPLYING,
} sl_phase;

/* A request and its reply. It outlives its connection until its job and its task are done. */
struct sl_exchange {
    sl_server *server;
    sl_peer *peer; /* NULL once the request is over */
    sl_phase phase;
    sl_route route;
    const sl_asset *asset;
    const char *method;
    char id[65];
    int status; /* 0 until it is known */
    bool suspended, timed_out, has_news, job_done;
    double started, uploaded;
    sl_pace pace;
    uint64_t expected, received, sent; /* bytes of the bodies; `expected` is UINT64_MAX when not declared */
    size_t counted_upload, chunk_at;

    sl_answer answer; /* while `in_pool`, it belongs to the task */
    bool in_pool;
    sl_lane *starting_in;
    sl_pool_task task;
    atomic_bool abandoned;

    unsigned news; /* under the inbox's lock, as is the link */
    STAILQ_ENTRY(sl_exchange) inbox_link;
};

struct sl_server {
    sl_server_options options;
    sl_listener listener;
    struct MHD_Daemon *daemon;
    int events, wakeup; /* an epoll set and an eventfd */
    sl_lane quick, bulk;

    _Atomic(sl_engine *) engine; /* the next three are set before it */
    sl_service service;
    sl_arena arena; /* of the service */
    size_t memory_limit;

    pthread_mutex_t inbox_lock;
    STAILQ_HEAD(, sl_exchange) inbox;

    TAILQ_HEAD(, sl_peer) peers; /* the one that has been quiet longest is first */
    int64_t peer_count, exchange_count;
    size_t upload_bytes; /* held by large bodies that are not yet parsed */
    double now, next_sweep;

    atomic_int stops;
    double drain_at; /* from then on new work is refused; infinite until the first stop */
    uint64_t next_id;
    sl_metrics metrics;
};

static inline bool sl_server_is_draining(const sl_server *server) {
    return server->stops > 0;
}

#endif
