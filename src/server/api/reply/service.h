/* What the daemon says about itself and its models. */
#ifndef SL_SERVER_API_REPLY_SERVICE_H
#define SL_SERVER_API_REPLY_SERVICE_H

#include "searchlight/engine.h"
#include "server/api/reply/json.h"

typedef struct {
    sl_engine *engine;
    int model_count;
    const sl_limits *limits;
} sl_service;

void sl_draft_models(sl_draft *draft, const sl_service *service);
void sl_draft_health(sl_draft *draft, const sl_service *service);
void sl_draft_readiness(sl_draft *draft, const sl_service *service);

#endif
