#include "server/http/metrics.h"

#include "base/numbers.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static const double bounds[SL_LATENCY_BUCKETS] = {0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25,
                                                  0.5,   1,      2.5,   5,    10,    60,   300};

void sl_metrics_record(sl_metrics *metrics, sl_route route, int status, double seconds) {
    metrics->routes[route].statuses[status - SL_FIRST_STATUS]++;
    metrics->routes[route].count++;
    metrics->routes[route].seconds += seconds;
    for (int i = 0; i < SL_LATENCY_BUCKETS; i++)
        metrics->routes[route].buckets[i] += seconds <= bounds[i];
}

static void describe(sl_buffer *out, const char *name, const char *type, const char *help) {
    sl_buffer_printf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

static void sample(sl_buffer *out, const char *name, double value, const char *help) {
    describe(out, name, strstr(name, "_total") ? "counter" : "gauge", help);
    sl_buffer_printf(out, "%s %.15g\n", name, value);
}

static void write_requests(const sl_metrics *metrics, sl_buffer *out) {
    const char *name = "searchlight_requests_total";
    describe(out, name, "counter", "Requests that have ended. Status 499 means that the client left.");
    for (sl_route route = 0; route < SL_ROUTE_COUNT; route++)
        for (int i = 0; i < SL_STATUS_COUNT; i++)
            if (metrics->routes[route].statuses[i])
                sl_buffer_printf(out, "%s{route=\"%s\",status=\"%d\"} %" PRId64 "\n", name,
                                 sl_route_name(route), SL_FIRST_STATUS + i,
                                 metrics->routes[route].statuses[i]);
}

static void write_latency(const sl_metrics *metrics, sl_buffer *out) {
    const char *name = "searchlight_request_duration_seconds";
    describe(out, name, "histogram", "Time from a request's headers to the last byte of its reply.");
    for (sl_route route = 0; route < SL_ROUTE_COUNT; route++) {
        const char *label = sl_route_name(route);
        int64_t count = metrics->routes[route].count;
        if (!count)
            continue;
        for (int i = 0; i < SL_LATENCY_BUCKETS; i++)
            sl_buffer_printf(out, "%s_bucket{route=\"%s\",le=\"%g\"} %" PRId64 "\n", name, label, bounds[i],
                             metrics->routes[route].buckets[i]);
        sl_buffer_printf(out, "%s_bucket{route=\"%s\",le=\"+Inf\"} %" PRId64 "\n", name, label, count);
        sl_buffer_printf(out, "%s_sum{route=\"%s\"} %.6f\n", name, label, metrics->routes[route].seconds);
        sl_buffer_printf(out, "%s_count{route=\"%s\"} %" PRId64 "\n", name, label, count);
    }
}

static void write_engine(sl_engine *engine, sl_buffer *out) {
    sl_engine_counters now = sl_engine_count(engine);
    describe(out, "searchlight_build_info", "gauge",
             "The release, and the instruction set of the kernels in use.");
    sl_buffer_printf(out, "searchlight_build_info{version=\"" SL_VERSION "\",kernels=\"%s\"} 1\n",
                     now.kernels);
    sample(out, "searchlight_threads", now.threads, "Threads that run the models.");
    sample(out, "searchlight_jobs_waiting", now.jobs_waiting, "Requests in the queue.");
    sample(out, "searchlight_jobs_running", now.jobs_running, "Requests being computed.");
    sample(out, "searchlight_sequences_running", now.sequences_running, "Sentences being computed.");
    sample(out, "searchlight_batch_steps_total", now.steps, "Decoder steps, each over one batch.");
    sample(out, "searchlight_batch_rows_total", now.rows,
           "Rows in those steps; rows over steps is the batch size.");
    sample(out, "searchlight_source_tokens_total", now.source_tokens, "Tokens read.");
    sample(out, "searchlight_target_tokens_total", now.target_tokens, "Tokens written.");
    sample(out, "searchlight_memory_used_bytes", now.memory_used,
           "Bodies, caches, records and unsent replies.");
    sample(out, "searchlight_memory_limit_bytes", now.memory_limit, "The budget for those.");
    sample(out, "searchlight_models_loaded", now.models_loaded, "Models whose weights are in memory.");
    sample(out, "searchlight_model_loads_total", now.model_loads, "Loads of a model on demand.");
    sample(out, "searchlight_model_memory_used_bytes", now.model_memory_used, "Models loaded on demand.");
    sample(out, "searchlight_model_memory_limit_bytes", now.model_memory_limit,
           "The most that those may take.");
}

static void write_process(sl_buffer *out) {
    struct timespec used;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    sample(out, "process_cpu_seconds_total", (double)used.tv_sec + (double)used.tv_nsec * 1e-9,
           "Processor time used.");
    FILE *file = fopen("/proc/self/statm", "re");
    if (!file)
        return;
    char line[128];
    const char *resident = fgets(line, sizeof line, file) ? strchr(line, ' ') : NULL;
    if (resident)
        sample(out, "process_resident_memory_bytes", strtod(resident, NULL) * (double)sysconf(_SC_PAGESIZE),
               "Resident memory, weights included.");
    fclose(file);
}

void sl_metrics_write(const sl_metrics *metrics, const sl_gauges *gauges, sl_buffer *out) {
    sample(out, "searchlight_ready", gauges->ready, "1 when /ready answers 200.");
    sample(out, "searchlight_connections", gauges->connections, "Open connections.");
    sample(out, "searchlight_requests_in_flight", gauges->requests, "Requests under way, this one included.");
    write_requests(metrics, out);
    write_latency(metrics, out);
    sample(out, "searchlight_received_bytes_total", metrics->bytes_received, "Bytes of request bodies.");
    sample(out, "searchlight_sent_bytes_total", metrics->bytes_sent, "Bytes of reply bodies.");
    sample(out, "searchlight_log_lines_dropped_total", gauges->log_lines_dropped,
           "Log lines lost because standard error was blocked.");
    if (gauges->engine)
        write_engine(gauges->engine, out);
    write_process(out);
}
