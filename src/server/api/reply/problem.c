#include "server/api/reply/problem.h"

#include <microhttpd.h>

int sl_http_status(sl_status status) {
    switch (status) {
    case SL_OK:
        return MHD_HTTP_OK;
    case SL_INVALID:
        return MHD_HTTP_BAD_REQUEST;
    case SL_NOT_FOUND:
        return MHD_HTTP_NOT_FOUND;
    case SL_TOO_LARGE:
        return MHD_HTTP_CONTENT_TOO_LARGE;
    case SL_BUSY:
        return MHD_HTTP_TOO_MANY_REQUESTS;
    case SL_UNAVAILABLE:
    case SL_CANCELLED:
    case SL_NO_MEMORY:
        return MHD_HTTP_SERVICE_UNAVAILABLE;
    case SL_TIMEOUT:
        return MHD_HTTP_GATEWAY_TIMEOUT;
    default:
        return MHD_HTTP_INTERNAL_SERVER_ERROR;
    }
}

const char *sl_http_title(int status) {
    return MHD_get_reason_phrase_for((unsigned)status);
}

void sl_draft_problem(sl_draft *draft, const char *key, int status, const char *detail) {
    sl_draft_open(draft, key, '{');
    sl_draft_string(draft, "type", "about:blank");
    sl_draft_string(draft, "title", sl_http_title(status));
    sl_draft_integer(draft, "status", status);
    sl_draft_string(draft, "detail", detail);
    sl_draft_close(draft, '}');
}
