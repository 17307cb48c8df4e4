/* From a JSON body to what the engine takes. Types and field names are checked here, values by the engine. */
#ifndef SL_SERVER_API_PARSE_H
#define SL_SERVER_API_PARSE_H

#include "base/arena.h"
#include "searchlight/attend.h"
#include "server/api/routes.h"

#include <jansson.h>

/* What a caller asks of a route that computes. It borrows from the tree and the arena. */
typedef struct {
    sl_route route;
    sl_media media;
    sl_request request;       /* of a model route */
    sl_attend_request attend; /* of /v1/attend */
    bool many;                /* `text` is an array, and so the reply is */
    int decimals;
} sl_call;

/* `call->route` and `call->media`, the form that the caller accepts, come in; the rest goes out. */
sl_status sl_parse_call(json_t *body, const sl_limits *limits, sl_arena *arena, sl_call *call,
                        sl_error *error);

#endif
