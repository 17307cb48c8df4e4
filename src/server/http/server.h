/* The HTTP server. It answers from the moment it is created, and computes once it is given an engine. */
#ifndef SL_SERVER_HTTP_SERVER_H
#define SL_SERVER_HTTP_SERVER_H

#include "searchlight/engine.h"
#include "server/http/options.h"

sl_status sl_server_create(const sl_server_options *options, sl_server **server, sl_error *error);
void sl_server_free(sl_server *server);
const char *sl_server_url(const sl_server *server);

/* Makes the calling thread the event thread, until the server has been stopped and has drained. */
void sl_server_run(sl_server *server);

/* These three may be called from any thread. */
sl_status sl_server_attach(sl_server *server, sl_engine *engine, int model_count, sl_error *error);
/* The first call finishes what was accepted; a second gives that up. */
void sl_server_stop(sl_server *server);
bool sl_server_is_stopping(const sl_server *server);

#endif
