#include "server/http/peer.h"

#include <math.h>

sl_peer *sl_peer_of(struct MHD_Connection *connection) {
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
}

void sl_peer_allow(sl_peer *peer, double seconds) {
    sl_server *server = peer->server;
    peer->deadline = server->now + seconds;
    server->next_sweep = fmin(server->next_sweep, peer->deadline);
    TAILQ_REMOVE(&server->peers, peer, link);
    TAILQ_INSERT_TAIL(&server->peers, peer, link);
}

void sl_peer_drop(sl_peer *peer) {
    if (peer->dropped)
        return;
    peer->dropped = true;
    peer->server->peer_count--;
    shutdown(peer->socket, SHUT_RDWR);
}
