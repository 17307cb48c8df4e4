/* What a caller asks of a route, once parsed. */
#ifndef SL_SERVER_API_REQUEST_CALL_H
#define SL_SERVER_API_REQUEST_CALL_H

#include "searchlight/attend.h"
#include "server/api/request/media.h"
#include "server/api/service/service.h"
#include "text/detect.h"

/* The rows of the table of routes. */
typedef enum {
    SL_ROUTE_TRANSLATE,
    SL_ROUTE_ALIGN,
    SL_ROUTE_ATTENTION,
    SL_ROUTE_CONTEXT,
    SL_ROUTE_TOKENIZE,
    SL_ROUTE_ATTEND,
    SL_ROUTE_EXPLAIN,
    SL_ROUTE_HEADS,
    SL_ROUTE_LIBRE_TRANSLATE,
    SL_ROUTE_LIBRE_DETECT,
    SL_ROUTE_LIBRE_FILE,
    SL_ROUTE_LIBRE_SUGGEST,
    SL_ROUTE_MODELS,
    SL_ROUTE_LIBRE_LANGUAGES,
    SL_ROUTE_LIBRE_SETTINGS,
    SL_ROUTE_HEALTH,
    SL_ROUTE_READY,
    SL_ROUTE_METRICS,
    SL_ROUTE_ASSET,
    SL_ROUTE_UNKNOWN,
    SL_ROUTE_COUNT,
} sl_route;

/* It borrows from the tree and the arena. */
typedef struct {
    /* Known before the body is parsed. */
    sl_route route;
    const char *(*route_name)(sl_route route); /* for messages that point to another route */
    const sl_service *service;
    const sl_limits *limits;
    sl_media media; /* the form that the caller accepts; a stream turns it into events */

    sl_request request;       /* of a model route; its task is the route's */
    sl_attend_request attend; /* of /v1/attend */
    bool many;                /* `text` is an array, and so the reply is */
    int decimals;

    /* LibreTranslate's. */
    bool fails_whole; /* one bad text fails them all */
    bool detects;     /* the reply names the source's language */
    int alternatives; /* how many were asked for */
    sl_guesses guesses;
} sl_call;

#endif
