/* Connections: their number, their deadlines, and noticing that they have gone. */
#ifndef SL_SERVER_HTTP_PEER_H
#define SL_SERVER_HTTP_PEER_H

#include "server/http/state.h"

/* libmicrohttpd's callbacks for a connection that opens or closes, and for a request's first line. */
void sl_peer_notify(void *server, struct MHD_Connection *connection, void **context,
                    enum MHD_ConnectionNotificationCode code);
void *sl_peer_begin_request(void *server, const char *target, struct MHD_Connection *connection);

/* NULL for a connection that there was no memory for. */
sl_peer *sl_peer_of(struct MHD_Connection *connection);
void sl_peer_allow(sl_peer *peer, double seconds);
void sl_peer_hung_up(sl_peer *peer);
/* Ends the connection. The peer stays valid until libmicrohttpd runs again. */
void sl_peer_drop(sl_peer *peer);

/* Ends what is past its deadline, and sets the time of the next sweep. */
void sl_peers_sweep(sl_server *server);

#endif
