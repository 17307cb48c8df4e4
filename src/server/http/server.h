/* The HTTP server. It answers from the moment it is created, and computes once it is given an engine. */
#ifndef SL_SERVER_HTTP_SERVER_H
#define SL_SERVER_HTTP_SERVER_H

#include "base/log.h"
#include "searchlight/engine.h"
#include "server/http/access.h"

typedef struct sl_server sl_server;

/* All that it points to is borrowed until the server is freed. */
typedef struct {
    const char *host;
    int64_t port;    /* 0: any free one */
    int64_t threads; /* of the engine; the server's own pools are sized from it */
    int64_t max_connections, idle_seconds, drain_delay;
    sl_limits limits;
    sl_access access;
    sl_log *log;
    bool log_requests;
    int signals; /* a signalfd; each signal on it counts as a call of sl_server_stop */
} sl_server_options;

sl_status sl_server_create(const sl_server_options *options, sl_server **server, sl_error *error);
void sl_server_free(sl_server *server);
const char *sl_server_url(const sl_server *server);

/* Makes the calling thread the event thread, until the server has been stopped and has drained. */
void sl_server_run(sl_server *server);

/* These three may be called from any thread. */
void sl_server_attach(sl_server *server, sl_engine *engine, sl_model *const *models, int model_count);
/* The first call finishes what was accepted; a second gives that up. */
void sl_server_stop(sl_server *server);
bool sl_server_is_stopping(const sl_server *server);

#endif
