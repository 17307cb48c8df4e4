/* The forms that a reply takes. */
#ifndef SL_SERVER_API_REQUEST_MEDIA_H
#define SL_SERVER_API_REQUEST_MEDIA_H

#include <stdbool.h>

typedef enum {
    SL_MEDIA_JSON,
    SL_MEDIA_EVENTS,
    SL_MEDIA_SAFETENSORS,
    SL_MEDIA_SVG,
} sl_media;

enum {
    SL_EXACT = -1,       /* as `decimals`: do not round */
    SL_MAX_DECIMALS = 12 /* up to here a float times the power of ten is exact in a double */
};

/* What an Accept header, which may be NULL, likes best; JSON unless it prefers tensors or a picture. */
sl_media sl_media_accepted(const char *accept);
const char *sl_media_type(sl_media media);
/* Whether a Content-Type is application/json, or one that ends in +json. */
bool sl_is_json_type(const char *type);

#endif
