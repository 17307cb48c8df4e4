/* Errors as HTTP statuses, and as RFC 9457 problem details. */
#ifndef SL_SERVER_API_REPLY_PROBLEM_H
#define SL_SERVER_API_REPLY_PROBLEM_H

#include "server/api/reply/json.h"

enum {
    SL_CLIENT_LEFT = 499 /* for logs and metrics only; nobody is there to be told */
};

/* How a protocol writes an error. */
typedef struct {
    const char *type;
    int (*status)(sl_status status);
    void (*draft)(sl_draft *draft, const char *key, int status, const char *detail);
} sl_error_form;

extern const sl_error_form sl_problem_form;

int sl_http_status(sl_status status);
/* The reason phrase of a status that the daemon refuses with. */
const char *sl_http_title(int status);
void sl_draft_problem(sl_draft *draft, const char *key, int status, const char *detail);

#endif
