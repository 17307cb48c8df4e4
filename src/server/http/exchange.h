/* The life of a request on the event thread. */
#ifndef SL_SERVER_HTTP_EXCHANGE_H
#define SL_SERVER_HTTP_EXCHANGE_H

#include "server/http/state.h"

/* libmicrohttpd's callbacks for a request's headers, body and end; and for the end of its reply. */
enum MHD_Result sl_exchange_handle(void *server, struct MHD_Connection *connection, const char *path,
                                   const char *method, const char *version, const char *bytes, size_t *length,
                                   void **context);
void sl_exchange_completed(void *server, struct MHD_Connection *connection, void **context,
                           enum MHD_RequestTerminationCode code);

/* Acts on what jobs and tasks have reported from other threads. */
void sl_exchanges_read_inbox(sl_server *server);

/* Does whatever can be done next. This and the next may free the exchange. */
void sl_exchange_advance(sl_exchange *exchange);
void sl_exchange_end(sl_exchange *exchange, bool delivered);

bool sl_exchange_has_stalled(const sl_exchange *exchange);
/* Its connection is about to be dropped; an upload is told why. */
void sl_exchange_time_out(sl_exchange *exchange);

#endif
