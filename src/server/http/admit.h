/* Deciding whether to take a request, and taking its body. A refusal sets the exchange's status and detail.
 */
#ifndef SL_SERVER_HTTP_ADMIT_H
#define SL_SERVER_HTTP_ADMIT_H

#include "server/http/state.h"

void sl_admit_headers(sl_exchange *exchange, const char *path, const char *method);
void sl_admit_bytes(sl_exchange *exchange, const char *bytes, size_t length);
/* The body is parsed, or given up. */
void sl_admit_end(sl_exchange *exchange);

void sl_refuse_with(sl_exchange *exchange, int status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#endif
