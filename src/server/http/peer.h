/* One connection: its deadline, and ending it. */
#ifndef SL_SERVER_HTTP_PEER_H
#define SL_SERVER_HTTP_PEER_H

#include "server/http/state.h"

/* NULL for a connection that there was no memory for. */
sl_peer *sl_peer_of(struct MHD_Connection *connection);
void sl_peer_allow(sl_peer *peer, double seconds);
/* Ends the connection. The peer stays valid until libmicrohttpd runs again. */
void sl_peer_drop(sl_peer *peer);

#endif
