#include "server/api/reply/problem.h"

#include "server/api/reply/terms.h"

const sl_error_form sl_problem_form = {"application/problem+json", sl_http_status, sl_draft_problem};

int sl_http_status(sl_status status) {
    switch (status) {
    case SL_OK:
        return 200;
    case SL_INVALID:
        return 400;
    case SL_NOT_FOUND:
        return 404;
    case SL_TOO_LARGE:
        return 413;
    case SL_BUSY:
        return 429;
    case SL_UNAVAILABLE:
    case SL_CANCELLED:
    case SL_NO_MEMORY:
        return 503;
    case SL_TIMEOUT:
        return 504;
    default:
        return 500;
    }
}

const char *sl_http_title(int status) {
    static const struct {
        int status;
        const char *title;
    } titles[] = {{400, "Bad Request"},       {401, "Unauthorized"},       {403, "Forbidden"},
                  {404, "Not Found"},         {405, "Method Not Allowed"}, {408, "Request Timeout"},
                  {413, "Content Too Large"}, {429, "Too Many Requests"},  {503, "Service Unavailable"},
                  {504, "Gateway Timeout"}};
    for (size_t i = 0; i < sizeof titles / sizeof *titles; i++)
        if (titles[i].status == status)
            return titles[i].title;
    return "Internal Server Error";
}

void sl_draft_problem(sl_draft *draft, const char *key, int status, const char *detail) {
    sl_draft_open(draft, key, '{');
    sl_draft_string(draft, "type", "about:blank");
    sl_draft_string(draft, "title", sl_http_title(status));
    sl_draft_integer(draft, "status", status);
    sl_draft_string(draft, "detail", sl_in_daemon_terms(detail).text);
    sl_draft_close(draft, '}');
}
