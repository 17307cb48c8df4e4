#include "server/http/access.h"

#include "base/status.h"
#include "server/api/service/service.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define LETTERS_AND_DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

/* In lower case, and the host without brackets. */
typedef struct {
    char scheme[32], host[256];
    long port; /* 0: not given */
} address;

static bool copy_lower(char *to, size_t size, const char *from, size_t length) {
    if (!length || length >= size)
        return false;
    for (size_t i = 0; i < length; i++)
        to[i] = (char)tolower((unsigned char)from[i]);
    to[length] = '\0';
    return true;
}

/* Reads host[:port] and gives what follows it, or NULL. */
static const char *read_authority(const char *text, address *out) {
    bool bracket = *text == '[';
    text += bracket;
    size_t length = strspn(text, bracket ? "0123456789abcdefABCDEF:." : LETTERS_AND_DIGITS ".-_");
    if (!copy_lower(out->host, sizeof out->host, text, length) || (bracket && text[length] != ']'))
        return NULL;
    text += length + bracket;
    out->port = 0;
    if (*text != ':' || !isdigit((unsigned char)text[1]))
        return text;
    char *end;
    out->port = strtol(text + 1, &end, 10);
    return out->port <= 65535 ? end : NULL;
}

static bool read_host(const char *text, address *out) {
    const char *rest = read_authority(text, out);
    return rest && !*rest;
}

static long usual_port(const char *scheme) {
    return !strcmp(scheme, "https") ? 443 : !strcmp(scheme, "http") ? 80 : 0;
}

static bool read_origin(const char *text, address *out) {
    size_t length = strspn(text, LETTERS_AND_DIGITS "+.-");
    if (!copy_lower(out->scheme, sizeof out->scheme, text, length) || strncmp(text + length, "://", 3) != 0)
        return false;
    const char *rest = read_authority(text + length + 3, out);
    if (rest && !out->port)
        out->port = usual_port(out->scheme);
    return rest && (!*rest || !strcmp(rest, "/"));
}

bool sl_is_origin(const char *text) {
    return !strcmp(text, "*") || !strcasecmp(text, "null") || read_origin(text, &(address){0});
}

bool sl_is_host(const char *text) {
    return !strcmp(text, "*") || read_host(text, &(address){0});
}

static bool is_loopback(const char *host) {
    struct in_addr four;
    struct in6_addr six;
    if (inet_pton(AF_INET, host, &four) == 1)
        return ntohl(four.s_addr) >> 24 == 127;
    if (inet_pton(AF_INET6, host, &six) == 1)
        return IN6_IS_ADDR_LOOPBACK(&six);
    const char *dot = strrchr(host, '.');
    return !strcmp(dot ? dot + 1 : host, "localhost");
}

static bool lists(sl_names names, const char *text) {
    for (int i = 0; i < names.count; i++)
        if (!strcasecmp(names.items[i], text))
            return true;
    return false;
}

static bool is_number(const char *host) {
    struct in6_addr either;
    return inet_pton(AF_INET, host, &either) == 1 || inet_pton(AF_INET6, host, &either) == 1;
}

bool sl_access_allows_host(const sl_access *access, const char *host, sl_error *error) {
    if ((!access->loopback && !access->hosts.count) || !host || lists(access->hosts, "*"))
        return true;
    address given, named;
    if (!read_host(host, &given)) {
        sl_error_set(error, SL_INVALID, "the Host header is not a name or address with an optional port");
        return false;
    }
    /* Rebinding needs a name, and probes call by number. */
    if (is_loopback(given.host) || (!access->loopback && is_number(given.host)))
        return true;
    for (int i = 0; i < access->hosts.count; i++)
        if (read_host(access->hosts.items[i], &named) && !strcmp(named.host, given.host))
            return true;
    sl_error_set(
        error, SL_INVALID,
        "the Host header names %s, which this daemon does not answer to; to allow that, start it with "
        "--allow-host %s",
        host, host);
    return false;
}

static bool is_own_origin(const address *origin, const char *host) {
    address own;
    return host && read_host(host, &own) && usual_port(origin->scheme) && !strcmp(own.host, origin->host) &&
           origin->port == (own.port ? own.port : usual_port(origin->scheme));
}

static bool is_named_origin(const address *origin, sl_names names) {
    address named;
    for (int i = 0; i < names.count; i++)
        if (read_origin(names.items[i], &named) && !strcmp(named.scheme, origin->scheme) &&
            !strcmp(named.host, origin->host) && named.port == origin->port)
            return true;
    return false;
}

bool sl_access_allows_origin(const sl_access *access, const char *origin, const char *host, sl_error *error) {
    if (!origin || lists(access->origins, "*") || lists(access->origins, origin))
        return true;
    address given;
    bool readable = read_origin(origin, &given);
    if (readable &&
        (is_loopback(given.host) || is_own_origin(&given, host) || is_named_origin(&given, access->origins)))
        return true;
    /* The message is meant to be pasted into a shell, so it quotes only what is known to be plain. */
    if (readable || !strcmp(origin, "null"))
        sl_error_set(error, SL_INVALID,
                     "pages from the origin %s may not call this daemon; to allow them, start it with "
                     "--cors-origin %s",
                     origin, origin);
    else
        sl_error_set(error, SL_INVALID, "the Origin header is not of the form scheme://host[:port]");
    return false;
}

bool sl_access_allows_key(const sl_access *access, const char *authorization, sl_error *error) {
    if (!access->api_key)
        return true;
    const char *scheme = "Bearer ";
    if (!authorization || strncasecmp(authorization, scheme, strlen(scheme)) != 0) {
        sl_error_set(error, SL_INVALID,
                     "this route needs the API key; send the header Authorization: Bearer KEY");
        return false;
    }
    const char *key = authorization + strlen(scheme);
    key += strspn(key, " ");
    size_t length = strlen(key);
    while (length && isblank((unsigned char)key[length - 1]))
        length--;
    if (sl_is_api_key(access->api_key, (sl_text){key, length}))
        return true;
    sl_error_set(error, SL_INVALID,
                 "the API key in the Authorization header is wrong; ask the daemon's operator");
    return false;
}
