/* What the routes serve from. It does not change once the engine is there. */
#ifndef SL_SERVER_API_SERVICE_SERVICE_H
#define SL_SERVER_API_SERVICE_SERVICE_H

#include "server/api/service/languages.h"

typedef struct {
    sl_engine *engine;
    int model_count;
    sl_served_languages languages;
    const sl_limits *limits;
    const char *api_key; /* NULL: none is needed */
} sl_service;

/* It takes as long whichever byte differs. */
bool sl_is_api_key(const char *api_key, sl_text given);

#endif
