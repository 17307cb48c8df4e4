/* Who may call: the rules on Host, Origin and the API key. */
#ifndef SL_SERVER_HTTP_ACCESS_H
#define SL_SERVER_HTTP_ACCESS_H

#include "searchlight/types.h"

typedef struct {
    const char **items;
    int count;
} sl_names;

typedef struct {
    sl_names origins, hosts;
    const char *api_key; /* NULL: none is needed */
    bool loopback;       /* the daemon listens on a loopback address only */
} sl_access;

/* Headers that were not sent are NULL. Each fills `error` with the way out when it refuses. */
bool sl_access_allows_host(const sl_access *access, const char *host, sl_error *error);
bool sl_access_allows_origin(const sl_access *access, const char *origin, const char *host, sl_error *error);
bool sl_access_allows_key(const sl_access *access, const char *authorization, sl_error *error);

/* Whether a setting could ever match: scheme://host[:port] with at most a slash after it, `*` or `null`. */
bool sl_is_origin(const char *text);
/* host[:port], or `*`. */
bool sl_is_host(const char *text);

#endif
