#include "server/http/listen.h"

#include "base/status.h"

#include <errno.h>
#include <netdb.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static int open_socket(const struct addrinfo *address) {
    int listener = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listener < 0)
        return -1;
    setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    if (bind(listener, address->ai_addr, address->ai_addrlen) == 0 && listen(listener, SOMAXCONN) == 0)
        return listener;
    int cause = errno;
    close(listener);
    errno = cause;
    return -1;
}

static void describe(sl_listener *listener) {
    struct sockaddr_storage address = {0};
    socklen_t size = sizeof address;
    char host[64] = "", port[8] = "";
    getsockname(listener->socket, (struct sockaddr *)&address, &size);
    getnameinfo((struct sockaddr *)&address, size, host, sizeof host, port, sizeof port,
                NI_NUMERICHOST | NI_NUMERICSERV);
    snprintf(listener->url, sizeof listener->url, strchr(host, ':') ? "http://[%s]:%s" : "http://%s:%s", host,
             port);
    listener->loopback =
        !strncmp(host, "127.", 4) || !strncmp(host, "::ffff:127.", 11) || !strcmp(host, "::1");
}

sl_status sl_listen(const char *host, int port, sl_listener *listener, sl_error *error) {
    char service[8];
    snprintf(service, sizeof service, "%d", port);
    struct addrinfo *addresses = NULL;
    int failure = getaddrinfo(host, service, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &addresses);
    if (failure)
        return sl_fail(error, SL_IO, "cannot listen on %s: %s; give --host an address such as 127.0.0.1",
                       host, gai_strerror(failure));
    /* For a name with both kinds of address, IPv4 is the one that every client tries. */
    const struct addrinfo *chosen = addresses;
    while (chosen->ai_family != AF_INET && chosen->ai_next)
        chosen = chosen->ai_next;
    listener->socket = open_socket(chosen);
    int cause = errno;
    freeaddrinfo(addresses);
    if (listener->socket < 0)
        return sl_fail(error, SL_IO, "cannot listen on %s port %d: %s; choose another %s", host, port,
                       strerror(cause), cause == EADDRINUSE || cause == EACCES ? "--port" : "--host");
    describe(listener);
    return SL_OK;
}
