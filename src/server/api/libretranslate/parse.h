/* LibreTranslate's requests, as the engine's. Unknown fields are ignored. */
#ifndef SL_SERVER_API_LIBRETRANSLATE_PARSE_H
#define SL_SERVER_API_LIBRETRANSLATE_PARSE_H

#include "server/api/request/call.h"
#include "server/api/request/values.h"

/* The names that a form or a query string may give, and then NULL. */
extern const char *const sl_libre_fields[];

sl_status sl_parse_libre_translation(const sl_place *body, sl_call *call);
/* It also detects, which takes no longer than parsing. */
sl_status sl_parse_libre_detection(const sl_place *body, sl_call *call);

#endif
