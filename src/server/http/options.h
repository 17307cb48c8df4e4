/* What a server is made with. */
#ifndef SL_SERVER_HTTP_OPTIONS_H
#define SL_SERVER_HTTP_OPTIONS_H

#include "base/log.h"
#include "searchlight/limits.h"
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

#endif
