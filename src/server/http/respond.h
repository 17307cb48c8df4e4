/* Sending a reply's status and headers, and the bodies that need no computing. */
#ifndef SL_SERVER_HTTP_RESPOND_H
#define SL_SERVER_HTTP_RESPOND_H

#include "server/http/state.h"

const char *sl_request_header(const sl_exchange *exchange, const char *name);

/* Consumes `response`, which may be NULL after a failed allocation. `type` may be NULL. */
enum MHD_Result sl_respond(sl_exchange *exchange, int status, const char *type,
                           struct MHD_Response *response);
/* The problem is the exchange's status with the detail in its work's error. */
enum MHD_Result sl_respond_with_problem(sl_exchange *exchange);
/* The same in the middle of an upload, where libmicrohttpd takes no reply. Nothing can be sent after it. */
void sl_interrupt_with_problem(sl_exchange *exchange);
/* A preflight, or a route that does not compute. */
enum MHD_Result sl_respond_at_once(sl_exchange *exchange);

#endif
