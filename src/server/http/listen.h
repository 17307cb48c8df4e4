/* The listening socket. */
#ifndef SL_SERVER_HTTP_LISTEN_H
#define SL_SERVER_HTTP_LISTEN_H

#include "searchlight/types.h"

typedef struct {
    int socket; /* the caller's to close */
    bool loopback;
    char url[96];
} sl_listener;

/* `host` is an address or a name. */
sl_status sl_listen(const char *host, int port, sl_listener *listener, sl_error *error);

#endif
