/* The library's messages name its own limits, tasks and functions. Users of the daemon know them as flags
 * and routes. */
#ifndef SL_SERVER_API_REPLY_TERMS_H
#define SL_SERVER_API_REPLY_TERMS_H

#include "searchlight/types.h"

typedef struct {
    char text[2 * sizeof(sl_error)];
} sl_daemon_message;

typedef struct {
    const char *library, *daemon;
} sl_term;

/* `terms` end with a zeroed one. */
sl_daemon_message sl_in_terms(const sl_term *terms, const char *detail);
sl_daemon_message sl_in_daemon_terms(const char *detail);

#endif
