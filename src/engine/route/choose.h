/* Which of the served models answer a request. */
#ifndef SL_ENGINE_ROUTE_CHOOSE_H
#define SL_ENGINE_ROUTE_CHOOSE_H

#include "engine/registry/registry.h"

#define SL_PIVOT "en"

enum {
    SL_NO_MODEL = -1
};

/* By their indices. A text that is in the target language already needs neither. */
typedef struct {
    int first; /* into the pivot language, or SL_NO_MODEL for a direct route */
    int last;
} sl_model_route;

/* The models that a request may use: the one that it names, or all. */
typedef struct {
    sl_models models;
    int start, end;
    bool is_named;
} sl_candidates;

sl_status sl_candidates_find(sl_models models, const char *name, sl_candidates *candidates, sl_error *error);

/* The first model that offers the direction, else the first two that do so through the pivot language.
 * Either language may be NULL. A single candidate is always chosen, and refuses in its own words. */
sl_status sl_choose_route(const sl_candidates *candidates, const char *source, const char *target,
                          sl_text prompt, sl_model_route *route, sl_error *error);
/* The first model that is known to translate just these two, or SL_NO_MODEL. */
int sl_choose_exact(sl_models models, const char *source, const char *target);

#endif
