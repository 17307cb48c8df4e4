/* The event thread only moves bytes. To parse or to write, it lends the exchange's work to a pool, and
 * suspends the connection whenever there is nothing to send. Jobs and tasks report through the inbox. */
#include "server/http/exchange.h"

#include "base/clock.h"
#include "base/numbers.h"
#include "base/status.h"
#include "server/api/reply/problem.h"
#include "server/http/admit.h"
#include "server/http/peer.h"
#include "server/http/respond.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>

enum {
    JOB_PUBLISHED = 1,
    JOB_DONE = 2,
    ANSWER_RETURNED = 4
};

enum {
    QUICK_BODY = 16 << 10,     /* a larger body is parsed in the bulk lane */
    QUICK_VECTORS = 4 << 10,   /* the same for /v1/attend, whose work grows as the square */
    HEAVY_FACTOR = 16,         /* a body this many times larger again cannot hold up an ordinary document */
    DISCARDED_BODY = 64 << 10, /* up to here a refused body is read first, and the connection kept */
    LINGERING_BODY = 256 << 20,
    SEND_BLOCK = 64 << 10
};

static void report(sl_exchange *exchange, unsigned news) {
    sl_server *server = exchange->server;
    pthread_mutex_lock(&server->inbox_lock);
    bool first = STAILQ_EMPTY(&server->inbox);
    if (!exchange->news)
        STAILQ_INSERT_TAIL(&server->inbox, exchange, inbox_link);
    exchange->news |= news;
    /* Under the lock, since the last report lets the server go away. */
    if (first)
        eventfd_write(server->wakeup, 1);
    pthread_mutex_unlock(&server->inbox_lock);
}

static void on_job(void *exchange, sl_job *job, bool done) {
    (void)job;
    report(exchange, done ? JOB_DONE : JOB_PUBLISHED);
}

static void start_task(void *user) {
    sl_exchange *exchange = user;
    int64_t seconds = exchange->answer.limits->compute_seconds;
    if (sl_now() > exchange->uploaded + (double)seconds)
        sl_error_set(&exchange->answer.error, SL_TIMEOUT,
                     "the request waited for more than %" PRId64 " s (--compute-seconds); try again later",
                     seconds);
    else if (!exchange->abandoned)
        sl_answer_start(&exchange->answer, on_job, exchange);
    report(exchange, ANSWER_RETURNED);
}

static void write_task(void *user) {
    sl_exchange *exchange = user;
    if (!exchange->abandoned)
        sl_answer_write(&exchange->answer);
    report(exchange, ANSWER_RETURNED);
}

static void hand_to_pool(sl_exchange *exchange, sl_lane *lane, bool heavy, void (*run)(void *)) {
    exchange->in_pool = true;
    exchange->answer.job_done = exchange->job_done;
    exchange->task = (sl_pool_task){.run = run, .user = exchange, .heavy = heavy};
    sl_pool_add(lane->pool, &exchange->task);
}

static void suspend(sl_exchange *exchange) {
    exchange->suspended = true;
    MHD_suspend_connection(exchange->peer->connection);
}

static void resume(sl_exchange *exchange) {
    if (exchange->suspended)
        MHD_resume_connection(exchange->peer->connection);
    exchange->suspended = false;
    exchange->pace.moved_at = exchange->server->now;
}

static void give_up(sl_exchange *exchange) {
    if (exchange->peer) {
        sl_peer_drop(exchange->peer);
        resume(exchange);
    }
    exchange->abandoned = true;
    if (exchange->in_pool)
        return;
    if (exchange->answer.job && !exchange->job_done) {
        sl_job_cancel(exchange->answer.job);
    } else if (!exchange->peer) {
        exchange->server->exchange_count--;
        sl_answer_close(&exchange->answer);
        free(exchange);
    }
}

/* The later chunks of long replies take turns among themselves. */
static void write_more(sl_exchange *exchange) {
    sl_media media = exchange->answer.call.media;
    bool file = media == SL_MEDIA_SVG || media == SL_MEDIA_SAFETENSORS;
    exchange->has_news = false;
    exchange->chunk_at = 0;
    hand_to_pool(exchange, file ? &exchange->server->bulk : &exchange->server->quick,
                 media == SL_MEDIA_SVG || exchange->answer.state == SL_WRITER_FULL, write_task);
}

void sl_exchange_advance(sl_exchange *exchange) {
    const sl_answer *answer = &exchange->answer;
    if (!exchange->peer || (exchange->peer->hung_up && exchange->suspended)) {
        give_up(exchange);
        return;
    }
    if (exchange->in_pool || !exchange->suspended)
        return;
    if (answer->error.status != SL_OK && exchange->phase == SL_COMPUTING && answer->job &&
        !exchange->job_done)
        return; /* it has failed, and its last callback is on the way */
    bool stream_can_start =
        answer->call.media == SL_MEDIA_EVENTS && exchange->phase == SL_COMPUTING && exchange->has_news;
    if (answer->error.status != SL_OK || answer->state == SL_WRITER_DONE ||
        exchange->chunk_at < answer->chunk.length || stream_can_start)
        resume(exchange);
    else if (answer->state == SL_WRITER_FULL || exchange->has_news)
        write_more(exchange);
}

static void take_news(sl_exchange *exchange, unsigned news) {
    exchange->has_news |= (news & (JOB_PUBLISHED | JOB_DONE)) != 0;
    exchange->job_done |= (news & JOB_DONE) != 0;
    if (news & ANSWER_RETURNED) {
        exchange->in_pool = false;
        if (exchange->starting_in)
            exchange->starting_in->starting--;
        exchange->starting_in = NULL;
        sl_admit_end(exchange);
    }
    if (news & JOB_DONE && exchange->peer)
        sl_peer_allow(exchange->peer, (double)exchange->server->options.limits.read_seconds);
    sl_exchange_advance(exchange);
}

void sl_exchanges_read_inbox(sl_server *server) {
    for (;;) {
        pthread_mutex_lock(&server->inbox_lock);
        sl_exchange *exchange = STAILQ_FIRST(&server->inbox);
        unsigned news = 0;
        if (exchange) {
            STAILQ_REMOVE_HEAD(&server->inbox, inbox_link);
            news = exchange->news;
            exchange->news = 0;
        }
        pthread_mutex_unlock(&server->inbox_lock);
        if (!exchange)
            return;
        take_news(exchange, news);
    }
}

static ssize_t read_reply(void *user, uint64_t position, char *bytes, size_t room) {
    (void)position;
    sl_exchange *exchange = user;
    const sl_answer *answer = &exchange->answer;
    if (exchange->abandoned || answer->error.status != SL_OK)
        return MHD_CONTENT_READER_END_WITH_ERROR;
    size_t length = SL_MIN(room, answer->chunk.length - exchange->chunk_at);
    if (length) {
        memcpy(bytes, answer->chunk.bytes + exchange->chunk_at, length);
        exchange->chunk_at += length;
        exchange->sent += length;
        return (ssize_t)length;
    }
    if (answer->state == SL_WRITER_DONE)
        return MHD_CONTENT_READER_END_OF_STREAM;
    suspend(exchange);
    sl_exchange_advance(exchange);
    return 0;
}

static enum MHD_Result respond_with_answer(sl_exchange *exchange) {
    sl_answer *answer = &exchange->answer;
    if (answer->error.status == SL_OK && answer->call.media == SL_MEDIA_EVENTS)
        sl_answer_begin_stream(answer);
    if (answer->error.status != SL_OK) {
        exchange->status = sl_answer_status(answer);
        sl_answer_close(answer);
        return sl_respond_with_problem(exchange);
    }
    bool whole = answer->state == SL_WRITER_DONE;
    struct MHD_Response *response;
    if (whole && answer->chunk.length <= SL_ANSWER_CHUNK) {
        exchange->sent = answer->chunk.length;
        response = MHD_create_response_from_buffer(answer->chunk.length, answer->chunk.bytes,
                                                   MHD_RESPMEM_PERSISTENT);
    } else {
        response = MHD_create_response_from_callback(whole ? answer->chunk.length : MHD_SIZE_UNKNOWN,
                                                     SEND_BLOCK, read_reply, exchange, NULL);
    }
    return sl_respond(exchange, MHD_HTTP_OK, sl_media_type(answer->call.media), response);
}

static enum MHD_Result respond(sl_exchange *exchange) {
    /* A stream's reader is timed from the end of its job. */
    if (!exchange->answer.job)
        sl_peer_allow(exchange->peer, (double)exchange->server->options.limits.read_seconds);
    if (exchange->status)
        return sl_respond_with_problem(exchange);
    return exchange->phase == SL_COMPUTING ? respond_with_answer(exchange) : sl_respond_at_once(exchange);
}

static enum MHD_Result finish_upload(sl_exchange *exchange) {
    sl_server *server = exchange->server;
    if (exchange->status || !exchange->answer.limits)
        return respond(exchange);
    size_t quick = exchange->route == SL_ROUTE_ATTEND ? QUICK_VECTORS : QUICK_BODY;
    size_t length = exchange->answer.body.length;
    sl_lane *lane = length <= quick ? &server->quick : &server->bulk;
    if (lane->starting >= server->options.limits.queue + lane->threads) {
        sl_refuse_with(exchange, MHD_HTTP_TOO_MANY_REQUESTS,
                       "the queue is full at %" PRId64 " requests (--max-queue); try again shortly",
                       server->options.limits.queue);
        return respond(exchange);
    }
    if (exchange->peer->hung_up)
        return MHD_NO;
    lane->starting++;
    exchange->starting_in = lane;
    exchange->phase = SL_COMPUTING;
    exchange->uploaded = server->now;
    exchange->answer.parsed.abandoned = &exchange->abandoned;
    sl_peer_allow(exchange->peer, INFINITY); /* the engine keeps the deadline for computing */
    suspend(exchange);
    hand_to_pool(exchange, lane, length > HEAVY_FACTOR * quick, start_task);
    return MHD_YES;
}

/* Some clients look for a reply while they send, and others fail if the connection closes before they have
 * sent all. So a large upload is refused at once, and then read to its end. */
static enum MHD_Result continue_upload(sl_exchange *exchange) {
    if (exchange->phase == SL_UPLOADING && exchange->status && exchange->expected > DISCARDED_BODY)
        sl_interrupt_with_problem(exchange);
    return exchange->phase == SL_LINGERING && exchange->received > LINGERING_BODY ? MHD_NO : MHD_YES;
}

static enum MHD_Result begin(sl_peer *peer, const char *path, const char *method, void **context) {
    sl_exchange *exchange = calloc(1, sizeof *exchange);
    if (!exchange)
        return MHD_NO;
    sl_server *server = exchange->server = peer->server;
    exchange->peer = peer;
    exchange->started = server->now;
    *context = peer->exchange = exchange;
    server->exchange_count++;
    server->next_sweep = fmin(server->next_sweep, server->now + 1);
    sl_admit_headers(exchange, path, method);
    /* A reply at this point closes the connection, so it is only for a client that waits to be asked. */
    if (exchange->status && sl_request_header(exchange, "Expect"))
        return respond(exchange);
    return continue_upload(exchange);
}

enum MHD_Result sl_exchange_handle(void *server, struct MHD_Connection *connection, const char *path,
                                   const char *method, const char *version, const char *bytes, size_t *length,
                                   void **context) {
    (void)server;
    (void)version;
    sl_exchange *exchange = *context;
    sl_peer *peer = sl_peer_of(connection);
    if (!peer || peer->dropped)
        return MHD_NO;
    if (!exchange)
        return begin(peer, path, method, context);
    if (*length) {
        sl_admit_bytes(exchange, bytes, *length);
        *length = 0;
        return continue_upload(exchange);
    }
    if (exchange->phase == SL_UPLOADING)
        return finish_upload(exchange);
    return exchange->phase == SL_COMPUTING ? respond(exchange) : MHD_NO;
}

static int final_status(const sl_exchange *exchange, bool delivered) {
    if (exchange->phase == SL_LINGERING)
        return exchange->status;
    if (exchange->in_pool || !exchange->status)
        return SL_CLIENT_LEFT;
    const sl_answer *answer = &exchange->answer;
    if (exchange->status == MHD_HTTP_OK && answer->error.status != SL_OK)
        return sl_answer_status(answer);
    if (!delivered)
        return exchange->timed_out ? MHD_HTTP_REQUEST_TIMEOUT : SL_CLIENT_LEFT;
    return answer->writer.ended != SL_OK ? sl_http_status(answer->writer.ended) : exchange->status;
}

static void record(const sl_exchange *exchange, int status) {
    sl_server *server = exchange->server;
    double seconds = server->now - exchange->started;
    sl_metrics_record(&server->metrics, exchange->route, status, seconds);
    server->metrics.bytes_received += (int64_t)exchange->received;
    server->metrics.bytes_sent += (int64_t)exchange->sent;
    if (server->options.log_requests)
        sl_log_event(server->options.log, "request",
                     json_pack("{ss ss ss si sf sI sI ss*}", "id", exchange->id, "method", exchange->method,
                               "route", sl_route_name(exchange->route), "status", status, "ms",
                               round(seconds * 1e4) / 10, "received", (json_int_t)exchange->received, "sent",
                               (json_int_t)exchange->sent, "model",
                               exchange->in_pool ? NULL : exchange->answer.model));
}

void sl_exchange_end(sl_exchange *exchange, bool delivered) {
    sl_admit_end(exchange);
    if (!exchange->in_pool)
        sl_answer_note_model(&exchange->answer);
    record(exchange, final_status(exchange, delivered));
    exchange->peer->exchange = NULL;
    exchange->peer = NULL;
    give_up(exchange);
}

void sl_exchange_completed(void *server, struct MHD_Connection *connection, void **context,
                           enum MHD_RequestTerminationCode code) {
    sl_peer *peer = sl_peer_of(connection);
    if (*context)
        sl_exchange_end(*context, code == MHD_REQUEST_TERMINATED_COMPLETED_OK);
    *context = NULL;
    /* libmicrohttpd forgets a connection whose reply fails just after a resume, and so keeps its socket for
     * good. One with a timeout of its own is looked at again, and freed. */
    if (code != MHD_REQUEST_TERMINATED_COMPLETED_OK)
        MHD_set_connection_option(connection, MHD_CONNECTION_OPTION_TIMEOUT, 1U);
    if (peer)
        sl_peer_allow(peer, peer->hung_up ? 1 : (double)((sl_server *)server)->options.idle_seconds);
}

bool sl_exchange_has_stalled(const sl_exchange *exchange) {
    return !exchange->suspended && sl_pace_has_stalled(&exchange->pace, exchange->server->now);
}

void sl_exchange_time_out(sl_exchange *exchange) {
    const sl_server *server = exchange->server;
    exchange->timed_out = true;
    if (exchange->phase != SL_UPLOADING || exchange->peer->hung_up)
        return;
    if (!exchange->status && server->now >= server->drain_at)
        sl_refuse_with(exchange, MHD_HTTP_SERVICE_UNAVAILABLE,
                       "the daemon is stopping; send the request again");
    else if (!exchange->status)
        sl_refuse_with(exchange, MHD_HTTP_REQUEST_TIMEOUT,
                       "the request did not arrive within %" PRId64
                       " seconds; send less, or raise --upload-seconds",
                       server->options.limits.upload_seconds);
    sl_interrupt_with_problem(exchange);
}
