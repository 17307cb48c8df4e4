/* libmicrohttpd's own timeout measures only silence, and it does not watch a suspended connection.
 * So each connection has a deadline here, and a place in the server's epoll set. */
#include "server/http/connections.h"

#include "server/http/exchange.h"
#include "server/http/peer.h"

#include <math.h>
#include <stdlib.h>
#include <sys/epoll.h>

void sl_peer_hung_up(sl_peer *peer) {
    peer->hung_up = true;
    sl_phase phase = peer->exchange ? peer->exchange->phase : SL_UPLOADING;
    if (phase == SL_COMPUTING || phase == SL_REPLYING) {
        sl_exchange_advance(peer->exchange);
        return;
    }
    /* What it sent last may be unread, and libmicrohttpd can miss a close that comes along with data.
     * So it gets a moment, and is the first to make room. */
    sl_peer_allow(peer, 1);
    TAILQ_REMOVE(&peer->server->peers, peer, link);
    TAILQ_INSERT_HEAD(&peer->server->peers, peer, link);
}

/* At the limit a newcomer takes the place of the connection that has had nothing computed for longest. */
static void make_room(sl_server *server) {
    sl_peer *peer;
    TAILQ_FOREACH(peer, &server->peers, link) {
        const sl_exchange *exchange = peer->exchange;
        bool busy = exchange && (exchange->phase == SL_COMPUTING ||
                                 (exchange->phase == SL_REPLYING && !sl_exchange_has_stalled(exchange)));
        if (!peer->dropped && !busy) {
            sl_peer_drop(peer);
            return;
        }
    }
}

static sl_peer *open_peer(sl_server *server, struct MHD_Connection *connection) {
    int socket = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    sl_peer *peer = malloc(sizeof *peer);
    struct epoll_event watch = {.events = EPOLLRDHUP | EPOLLONESHOT, .data.ptr = peer};
    if (!peer || epoll_ctl(server->events, EPOLL_CTL_ADD, socket, &watch) != 0) {
        free(peer);
        shutdown(socket, SHUT_RDWR);
        return NULL;
    }
    if (server->peer_count++ >= server->options.max_connections)
        make_room(server);
    *peer = (sl_peer){.server = server, .connection = connection, .socket = socket};
    TAILQ_INSERT_TAIL(&server->peers, peer, link);
    sl_peer_allow(peer, (double)server->options.idle_seconds);
    return peer;
}

static void close_peer(sl_peer *peer) {
    sl_server *server = peer->server;
    if (peer->exchange)
        sl_exchange_end(peer->exchange, false);
    epoll_ctl(server->events, EPOLL_CTL_DEL, peer->socket, NULL);
    TAILQ_REMOVE(&server->peers, peer, link);
    server->peer_count -= !peer->dropped;
    free(peer);
}

void sl_peer_notify(void *server, struct MHD_Connection *connection, void **context,
                    enum MHD_ConnectionNotificationCode code) {
    if (code == MHD_CONNECTION_NOTIFY_STARTED)
        *context = open_peer(server, connection);
    else if (*context)
        close_peer(*context);
}

void *sl_peer_begin_request(void *server, const char *target, struct MHD_Connection *connection) {
    (void)target;
    sl_peer *peer = sl_peer_of(connection);
    if (peer && !peer->hung_up)
        sl_peer_allow(peer, (double)((sl_server *)server)->options.limits.upload_seconds);
    return NULL;
}

static bool is_replying(const sl_peer *peer) {
    return peer->exchange && peer->exchange->phase == SL_REPLYING;
}

static double deadline_of(const sl_peer *peer) {
    return peer->deadline + (is_replying(peer) ? sl_pace_credit(&peer->exchange->pace) : 0);
}

/* Draining gives a slow reader as long as it gives a job, and a moment for the reply that says time is up. */
static bool is_reader_overdue(const sl_exchange *exchange, bool short_of_memory) {
    const sl_server *server = exchange->server;
    if (server->now >= server->drain_at + (double)server->options.limits.compute_seconds + 0.5)
        return true;
    return (short_of_memory || server->now >= server->drain_at) && sl_exchange_has_stalled(exchange);
}

static bool is_overdue(const sl_peer *peer, bool short_of_memory) {
    const sl_server *server = peer->server;
    const sl_exchange *exchange = peer->exchange;
    if (server->now >= deadline_of(peer) || server->stops > 1)
        return true;
    if (!exchange || exchange->phase == SL_COMPUTING)
        return false;
    if (is_replying(peer))
        return is_reader_overdue(exchange, short_of_memory);
    return server->now >= server->drain_at + SL_STALL_SECONDS;
}

void sl_peers_sweep(sl_server *server) {
    sl_engine *engine = server->engine;
    bool short_of_memory = engine && (size_t)sl_engine_count(engine).memory_used > server->memory_limit / 2;
    double next = server->exchange_count ? server->now + 1 : INFINITY;
    sl_peer *peer;
    TAILQ_FOREACH(peer, &server->peers, link) {
        if (peer->dropped)
            continue;
        if (is_replying(peer))
            sl_pace_look(&peer->exchange->pace, peer->socket, peer->exchange->sent, server->now);
        if (!is_overdue(peer, short_of_memory)) {
            next = fmin(next, deadline_of(peer));
            continue;
        }
        if (peer->exchange)
            sl_exchange_time_out(peer->exchange);
        sl_peer_drop(peer);
    }
    server->next_sweep = fmax(next, server->now + 0.1);
}
