/* All connections: their number, their deadlines, and noticing that they have gone. */
#ifndef SL_SERVER_HTTP_CONNECTIONS_H
#define SL_SERVER_HTTP_CONNECTIONS_H

#include "server/http/state.h"

/* libmicrohttpd's callbacks for a connection that opens or closes, and for a request's first line. */
void sl_peer_notify(void *server, struct MHD_Connection *connection, void **context,
                    enum MHD_ConnectionNotificationCode code);
void *sl_peer_begin_request(void *server, const char *target, struct MHD_Connection *connection);

void sl_peer_hung_up(sl_peer *peer);
/* Ends what is past its deadline, and sets the time of the next sweep. */
void sl_peers_sweep(sl_server *server);

#endif
