/* Counters in Prometheus's text format. They belong to the event thread. */
#ifndef SL_SERVER_HTTP_METRICS_H
#define SL_SERVER_HTTP_METRICS_H

#include "base/buffer.h"
#include "searchlight/engine.h"
#include "server/api/routes.h"

enum {
    SL_LATENCY_BUCKETS = 15,
    SL_FIRST_STATUS = 200,
    SL_STATUS_COUNT = 400
};

typedef struct {
    struct {
        int64_t statuses[SL_STATUS_COUNT], buckets[SL_LATENCY_BUCKETS], count;
        double seconds;
    } routes[SL_ROUTE_COUNT];
    int64_t bytes_received, bytes_sent;
} sl_metrics;

typedef struct {
    bool ready;
    int64_t connections, requests, log_lines_dropped;
    sl_engine *engine; /* NULL while loading */
} sl_gauges;

void sl_metrics_record(sl_metrics *metrics, sl_route route, int status, double seconds);
void sl_metrics_write(const sl_metrics *metrics, const sl_gauges *gauges, sl_buffer *out);

#endif
