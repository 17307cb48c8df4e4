/* The routes, and the forms that their replies take. */
#ifndef SL_SERVER_API_ROUTES_H
#define SL_SERVER_API_ROUTES_H

#include <stdbool.h>
#include <stddef.h>

/* Those before SL_ROUTE_MODELS compute: they take a POST and need the API key. */
typedef enum {
    SL_ROUTE_TRANSLATE,
    SL_ROUTE_ALIGN,
    SL_ROUTE_ATTENTION,
    SL_ROUTE_CONTEXT,
    SL_ROUTE_TOKENIZE,
    SL_ROUTE_ATTEND,
    SL_ROUTE_MODELS,
    SL_ROUTE_HEALTH,
    SL_ROUTE_READY,
    SL_ROUTE_METRICS,
    SL_ROUTE_ASSET,
    SL_ROUTE_UNKNOWN,
    SL_ROUTE_COUNT,
} sl_route;

typedef enum {
    SL_MEDIA_JSON,
    SL_MEDIA_EVENTS,
    SL_MEDIA_SAFETENSORS,
    SL_MEDIA_SVG,
} sl_media;

/* A file that is built into the program. */
typedef struct {
    const char *path, *type;
    const unsigned char *bytes;
    size_t length;
} sl_asset;

extern const sl_asset sl_assets[]; /* ends with a NULL path; written by cmake/embed.cmake */

sl_route sl_route_find(const char *path, const sl_asset **asset);
/* Its path, or a fixed word where the path is the caller's or one of many. */
const char *sl_route_name(sl_route route);

static inline bool sl_route_computes(sl_route route) {
    return route < SL_ROUTE_MODELS;
}

/* What an Accept header, which may be NULL, likes best; JSON unless it prefers tensors or a picture. */
sl_media sl_media_accepted(const char *accept);
const char *sl_media_type(sl_media media);

#endif
