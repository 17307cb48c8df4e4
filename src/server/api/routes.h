/* The table of routes. */
#ifndef SL_SERVER_API_ROUTES_H
#define SL_SERVER_API_ROUTES_H

#include "server/api/reply/description.h"
#include "server/api/reply/writer.h"
#include "server/api/request/values.h"

typedef enum {
    SL_GET, /* HEAD too */
    SL_POST
} sl_method;

/* Where a caller puts the API key, if the daemon has one. */
typedef enum {
    SL_KEY_NONE,
    SL_KEY_BEARER,
    SL_KEY_FIELD, /* `api_key` */
} sl_key_place;

typedef struct {
    const char *path;
    sl_method method;
    sl_key_place key;
    const sl_error_form *write_error;

    /* A POST: its body is parsed, the engine runs `task`, and the reply is written a part at a time. */
    sl_status (*parse)(const sl_place *body, sl_call *call);
    sl_task task;
    sl_part_writer *write;
    unsigned media;                 /* a bit for each form beside JSON that Accept may ask for */
    bool without_model;             /* there is no task */
    bool needs_models;              /* for a GET */
    const char *const *form_fields; /* unless NULL, these may come in a form or the query, in place of JSON */
    const char *switched_off;       /* unless NULL, why every call gets a 403 */

    /* A GET, which is answered at once. */
    void (*describe)(sl_draft *draft, const sl_service *service);
} sl_route_row;

extern const sl_route_row sl_routes[SL_ROUTE_COUNT];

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
    return sl_routes[route].method == SL_POST;
}

#endif
