#include "server/http/admit.h"

#include "base/numbers.h"
#include "base/status.h"
#include "server/api/reply/problem.h"
#include "server/http/respond.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

void sl_refuse_with(sl_exchange *exchange, int status, const char *format, ...) {
    char detail[sizeof exchange->answer.error.detail];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(detail, sizeof detail, format, arguments);
    va_end(arguments);
    exchange->status = status;
    sl_error_set(&exchange->answer.error, SL_INVALID, "%s", detail);
}

/* Only words of our own go into the log. */
static const char *known_method(const char *method) {
    static const char *const methods[] = {"GET", "POST", "HEAD", "OPTIONS", "PUT", "DELETE", "PATCH"};
    for (int i = 0; i < SL_COUNT(methods); i++)
        if (!strcmp(method, methods[i]))
            return methods[i];
    return "OTHER";
}

static void choose_id(sl_exchange *exchange) {
    const char *given = sl_request_header(exchange, "X-Request-Id");
    size_t length =
        given ? strspn(given, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._:-") : 0;
    if (length && length < sizeof exchange->id && !given[length])
        memcpy(exchange->id, given, length + 1);
    else
        snprintf(exchange->id, sizeof exchange->id, "%016" PRIx64, exchange->server->next_id++);
}

static enum MHD_Result count_framing(void *count, enum MHD_ValueKind kind, const char *name,
                                     const char *value) {
    (void)kind;
    (void)value;
    *(int *)count += !strcasecmp(name, "Content-Length") || !strcasecmp(name, "Transfer-Encoding");
    return MHD_YES;
}

/* A proxy in front might take the end of the body to be elsewhere than we do. */
static bool check_framing(sl_exchange *exchange) {
    const char *length = sl_request_header(exchange, "Content-Length");
    const char *coding = sl_request_header(exchange, "Transfer-Encoding");
    int count = 0;
    MHD_get_connection_values(exchange->peer->connection, MHD_HEADER_KIND, count_framing, &count);
    exchange->expected = coding || count > 1 ? UINT64_MAX : length ? strtoull(length, NULL, 10) : 0;
    if (count > 1 || (coding && strcasecmp(coding, "chunked") != 0))
        sl_refuse_with(exchange, MHD_HTTP_BAD_REQUEST,
                       "send one Content-Length header or Transfer-Encoding: chunked, and not both");
    return !exchange->status;
}

/* A preflight passes from anywhere, so that a page can go on to read why its request is refused. */
static bool check_caller(sl_exchange *exchange) {
    const sl_access *access = &exchange->server->options.access;
    const char *host = sl_request_header(exchange, "Host"), *origin = sl_request_header(exchange, "Origin");
    bool preflight = !strcmp(exchange->method, "OPTIONS");
    if (!sl_access_allows_host(access, host, &exchange->answer.error) ||
        (!preflight && !sl_access_allows_origin(access, origin, host, &exchange->answer.error)))
        exchange->status = MHD_HTTP_FORBIDDEN;
    return !exchange->status && !preflight;
}

static bool check_route(sl_exchange *exchange, const char *path) {
    const char *method = exchange->method;
    bool computes = sl_route_computes(exchange->route);
    if (exchange->route == SL_ROUTE_UNKNOWN)
        sl_refuse_with(
            exchange, MHD_HTTP_NOT_FOUND,
            "there is no route %.100s; there are /v1/translate, /v1/align, /v1/attention, /v1/context, "
            "/v1/attend, /v1/tokenize and /v1/models, all described in /openapi.json",
            path);
    else if (computes ? strcmp(method, "POST") != 0
                      : strcmp(method, "GET") != 0 && strcmp(method, "HEAD") != 0)
        sl_refuse_with(exchange, MHD_HTTP_METHOD_NOT_ALLOWED, "%s does not take this method; use %s", path,
                       computes ? "POST with a JSON body" : "GET");
    else if (sl_routes[exchange->route].switched_off)
        sl_refuse_with(exchange, MHD_HTTP_FORBIDDEN, "%s", sl_routes[exchange->route].switched_off);
    else if (sl_routes[exchange->route].key == SL_KEY_BEARER &&
             !sl_access_allows_key(&exchange->server->options.access,
                                   sl_request_header(exchange, "Authorization"), &exchange->answer.error))
        exchange->status = MHD_HTTP_UNAUTHORIZED;
    return !exchange->status;
}

static bool check_readiness(sl_exchange *exchange) {
    const sl_server *server = exchange->server;
    sl_route route = exchange->route;
    if (!sl_route_computes(route) && !sl_routes[route].needs_models)
        return true;
    if (route == SL_ROUTE_READY ? sl_server_is_draining(server) : server->now >= server->drain_at)
        sl_refuse_with(exchange, MHD_HTTP_SERVICE_UNAVAILABLE,
                       "the daemon is draining before it stops; try again on a new connection");
    else if (!server->engine)
        sl_refuse_with(exchange, MHD_HTTP_SERVICE_UNAVAILABLE,
                       "the models are loading; try again when /ready answers 200");
    return !exchange->status;
}

static void take_failure(sl_exchange *exchange) {
    if (exchange->answer.error.status != SL_OK)
        exchange->status = sl_answer_status(&exchange->answer);
}

static enum MHD_Result add_argument(void *answer, enum MHD_ValueKind kind, const char *name,
                                    size_t name_length, const char *value, size_t length) {
    (void)kind;
    sl_answer_add_argument(answer, (sl_text){name, name_length}, (sl_text){value ? value : "", length});
    return MHD_YES;
}

static void open_answer(sl_exchange *exchange) {
    sl_server *server = exchange->server;
    const char *encoding = sl_request_header(exchange, "Content-Encoding");
    if (encoding && strcasecmp(encoding, "identity") != 0) {
        sl_refuse_with(exchange, MHD_HTTP_BAD_REQUEST,
                       "a Content-Encoding is not supported; send plain JSON");
        return;
    }
    sl_answer_open(&exchange->answer, &server->service, exchange->route,
                   sl_media_accepted(sl_request_header(exchange, "Accept")));
    if (sl_routes[exchange->route].form_fields) {
        sl_answer_set_type(&exchange->answer, sl_request_header(exchange, "Content-Type"));
        MHD_get_connection_values_n(exchange->peer->connection, MHD_GET_ARGUMENT_KIND, add_argument,
                                    &exchange->answer);
    }
    if (exchange->expected != UINT64_MAX)
        sl_answer_check_length(&exchange->answer, exchange->expected);
    take_failure(exchange);
}

void sl_admit_headers(sl_exchange *exchange, const char *path, const char *method) {
    exchange->route = sl_route_find(path, &exchange->asset);
    exchange->method = known_method(method);
    choose_id(exchange);
    if (check_framing(exchange) && check_caller(exchange) && check_route(exchange, path) &&
        check_readiness(exchange) && sl_route_computes(exchange->route))
        open_answer(exchange);
}

void sl_admit_end(sl_exchange *exchange) {
    exchange->server->upload_bytes -= exchange->counted_upload;
    exchange->counted_upload = 0;
}

/* Large uploads share a quarter of the budget, so that ones which never finish cannot crowd out the rest. */
static void count_upload(sl_exchange *exchange) {
    sl_server *server = exchange->server;
    size_t length = exchange->answer.body.length;
    sl_admit_end(exchange);
    if (length <= SL_ANSWER_ALLOWANCE)
        return;
    if (server->upload_bytes && server->upload_bytes + length > server->memory_limit / 4)
        sl_refuse_with(
            exchange, MHD_HTTP_TOO_MANY_REQUESTS,
            "large uploads already hold their share of the memory budget, %zu bytes; try again shortly",
            server->memory_limit / 4);
    exchange->counted_upload = length;
    server->upload_bytes += length;
}

void sl_admit_bytes(sl_exchange *exchange, const char *bytes, size_t length) {
    exchange->received += length;
    if (exchange->status || !exchange->answer.limits)
        return;
    sl_answer_receive(&exchange->answer, bytes, length);
    take_failure(exchange);
    if (!exchange->status)
        count_upload(exchange);
    if (exchange->status) {
        sl_admit_end(exchange);
        sl_answer_drop_body(&exchange->answer);
    }
}
