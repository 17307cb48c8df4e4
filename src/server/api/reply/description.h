/* What the daemon says about itself and its models. */
#ifndef SL_SERVER_API_REPLY_DESCRIPTION_H
#define SL_SERVER_API_REPLY_DESCRIPTION_H

#include "server/api/reply/json.h"
#include "server/api/service/service.h"

void sl_draft_models(sl_draft *draft, const sl_service *service);
void sl_draft_health(sl_draft *draft, const sl_service *service);
void sl_draft_readiness(sl_draft *draft, const sl_service *service);

#endif
