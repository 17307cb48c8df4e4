/* Errors as RFC 9457 problem details. */
#ifndef SL_SERVER_API_REPLY_PROBLEM_H
#define SL_SERVER_API_REPLY_PROBLEM_H

#include "server/api/reply/json.h"

enum {
    SL_CLIENT_LEFT = 499 /* for logs and metrics only; nobody is there to be told */
};

int sl_http_status(sl_status status);
const char *sl_http_title(int status);
void sl_draft_problem(sl_draft *draft, const char *key, int status, const char *detail);

#endif
