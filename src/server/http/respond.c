#include "server/http/respond.h"

#include "base/status.h"

#include <string.h>

static const char content_policy[] = "default-src 'none'; script-src 'self'; style-src 'self'; img-src "
                                     "'self' data: blob:; connect-src 'self'; "
                                     "base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

typedef struct {
    struct {
        const char *name, *value;
    } items[16];
    int count;
} header_list;

const char *sl_request_header(const sl_exchange *exchange, const char *name) {
    return MHD_lookup_connection_value(exchange->peer->connection, MHD_HEADER_KIND, name);
}

/* Skips a value that is missing, or that came from the caller and is not fit to send back. */
static void add(header_list *headers, const char *name, const char *value) {
    if (!value || !*value || strlen(value) > 1024)
        return;
    for (const char *at = value; *at; at++)
        if (*at < ' ' || *at > '~')
            return;
    headers->items[headers->count].name = name;
    headers->items[headers->count++].value = value;
}

static const char *allowed_methods(sl_route route) {
    return sl_route_computes(route) ? "POST, OPTIONS" : "GET, HEAD, OPTIONS";
}

/* Any origin may read what it is sent: one that is not allowed is sent nothing but its refusal. */
static void add_cross_origin(header_list *headers, const sl_exchange *exchange, int status) {
    const char *origin = sl_request_header(exchange, "Origin");
    add(headers, "Vary", "Origin");
    if (!origin)
        return;
    add(headers, "Access-Control-Allow-Origin", origin);
    add(headers, "Access-Control-Expose-Headers", "Retry-After, X-Request-Id");
    if (status != MHD_HTTP_NO_CONTENT)
        return;
    add(headers, "Access-Control-Allow-Methods", "GET, HEAD, POST, OPTIONS");
    add(headers, "Access-Control-Allow-Headers",
        sl_request_header(exchange, "Access-Control-Request-Headers"));
    add(headers, "Access-Control-Allow-Private-Network", "true");
    add(headers, "Access-Control-Max-Age", "600");
}

static header_list headers_for(const sl_exchange *exchange, int status, const char *type) {
    header_list headers = {0};
    add(&headers, "Content-Type", type);
    add(&headers, "X-Request-Id", exchange->id);
    add(&headers, "X-Content-Type-Options", "nosniff");
    add(&headers, "Cache-Control", exchange->route == SL_ROUTE_ASSET ? "no-cache" : "no-store");
    add_cross_origin(&headers, exchange, status);
    if (exchange->route == SL_ROUTE_ASSET) {
        add(&headers, "Content-Security-Policy", content_policy);
        add(&headers, "Referrer-Policy", "no-referrer");
    }
    if (status == MHD_HTTP_UNAUTHORIZED)
        add(&headers, "WWW-Authenticate", "Bearer");
    if (status == MHD_HTTP_METHOD_NOT_ALLOWED || status == MHD_HTTP_NO_CONTENT)
        add(&headers, "Allow", allowed_methods(exchange->route));
    if (status == MHD_HTTP_TOO_MANY_REQUESTS || status == MHD_HTTP_SERVICE_UNAVAILABLE)
        add(&headers, "Retry-After", "1");
    if (type == sl_media_type(SL_MEDIA_EVENTS))
        add(&headers, "X-Accel-Buffering", "no"); /* or nginx holds the events back */
    return headers;
}

enum MHD_Result sl_respond(sl_exchange *exchange, int status, const char *type,
                           struct MHD_Response *response) {
    exchange->status = status;
    exchange->phase = SL_REPLYING;
    exchange->pace.moved_at = exchange->server->now;
    if (!response)
        return MHD_NO;
    header_list headers = headers_for(exchange, status, type);
    if (sl_server_is_draining(exchange->server))
        add(&headers, "Connection", "close");
    enum MHD_Result result = MHD_YES;
    for (int i = 0; i < headers.count && result == MHD_YES; i++)
        result = MHD_add_response_header(response, headers.items[i].name, headers.items[i].value);
    if (result == MHD_YES)
        result = MHD_queue_response(exchange->peer->connection, (unsigned)status, response);
    MHD_destroy_response(response);
    return result;
}

static enum MHD_Result respond_with_constant(sl_exchange *exchange, int status, const char *type,
                                             const void *bytes, size_t length) {
    exchange->sent = length;
    return sl_respond(exchange, status, type,
                      MHD_create_response_from_buffer(length, (void *)bytes, MHD_RESPMEM_PERSISTENT));
}

/* Consumes `body`. */
static enum MHD_Result respond_with_buffer(sl_exchange *exchange, int status, const char *type,
                                           sl_buffer body) {
    static const char no_memory[] = "{\"type\":\"about:blank\",\"title\":\"Service Unavailable\","
                                    "\"status\":503,\"detail\":\"out of memory\"}\n";
    struct MHD_Response *response =
        body.failed ? NULL : MHD_create_response_from_buffer(body.length, body.bytes, MHD_RESPMEM_MUST_COPY);
    exchange->sent = body.length;
    sl_buffer_free(&body);
    if (response)
        return sl_respond(exchange, status, type, response);
    return respond_with_constant(exchange, MHD_HTTP_SERVICE_UNAVAILABLE, sl_problem_form.type, no_memory,
                                 strlen(no_memory));
}

/* Consumes `draft`. */
static sl_buffer printed(sl_draft *draft) {
    sl_buffer body = {0};
    sl_draft_between(draft, "\n");
    sl_draft_print(draft, &body, SIZE_MAX);
    sl_draft_free(draft);
    return body;
}

static const sl_error_form *error_form(const sl_exchange *exchange) {
    return sl_routes[exchange->route].write_error;
}

static sl_buffer problem_body(const sl_exchange *exchange) {
    sl_draft draft = {0};
    error_form(exchange)->draft(&draft, NULL, exchange->status, exchange->answer.error.detail);
    return printed(&draft);
}

enum MHD_Result sl_respond_with_problem(sl_exchange *exchange) {
    return respond_with_buffer(exchange, exchange->status, error_form(exchange)->type,
                               problem_body(exchange));
}

void sl_interrupt_with_problem(sl_exchange *exchange) {
    sl_buffer body = problem_body(exchange), reply = {.failed = body.failed};
    header_list headers = headers_for(exchange, exchange->status, error_form(exchange)->type);
    sl_buffer_printf(&reply, "HTTP/1.1 %d %s\r\nConnection: close\r\nContent-Length: %zu\r\n",
                     exchange->status, sl_http_title(exchange->status), body.length);
    for (int i = 0; i < headers.count; i++)
        sl_buffer_printf(&reply, "%s: %s\r\n", headers.items[i].name, headers.items[i].value);
    sl_buffer_puts(&reply, "\r\n");
    if (sl_buffer_append(&reply, body.bytes, body.length))
        send(exchange->peer->socket, reply.bytes, reply.length, MSG_DONTWAIT | MSG_NOSIGNAL);
    shutdown(exchange->peer->socket, SHUT_WR);
    exchange->phase = SL_LINGERING;
    exchange->sent = body.length;
    sl_buffer_free(&body);
    sl_buffer_free(&reply);
}

static enum MHD_Result respond_with_metrics(sl_exchange *exchange) {
    sl_server *server = exchange->server;
    sl_gauges gauges = {.engine = server->engine,
                        .connections = server->peer_count,
                        .requests = server->exchange_count,
                        .log_lines_dropped = sl_log_dropped(server->options.log)};
    gauges.ready = gauges.engine && !sl_server_is_draining(server);
    sl_buffer body = {0};
    sl_metrics_write(&server->metrics, &gauges, &body);
    return respond_with_buffer(exchange, MHD_HTTP_OK, "text/plain; version=0.0.4; charset=utf-8", body);
}

static enum MHD_Result respond_with_description(sl_exchange *exchange) {
    const sl_server *server = exchange->server;
    sl_draft draft = {.decimals = SL_EXACT};
    sl_routes[exchange->route].describe(&draft, &server->service);
    return respond_with_buffer(exchange, MHD_HTTP_OK, sl_media_type(SL_MEDIA_JSON), printed(&draft));
}

enum MHD_Result sl_respond_at_once(sl_exchange *exchange) {
    const sl_asset *asset = exchange->asset;
    if (!strcmp(exchange->method, "OPTIONS"))
        return respond_with_constant(exchange, MHD_HTTP_NO_CONTENT, NULL, "", 0);
    if (exchange->route == SL_ROUTE_ASSET)
        return respond_with_constant(exchange, MHD_HTTP_OK, asset->type, asset->bytes, asset->length);
    if (exchange->route == SL_ROUTE_METRICS)
        return respond_with_metrics(exchange);
    return respond_with_description(exchange);
}
