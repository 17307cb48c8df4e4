/* A job's first action: settling each text's language, and with it the models that it goes through. */
#ifndef SL_ENGINE_ROUTE_ROUTE_H
#define SL_ENGINE_ROUTE_ROUTE_H

#include "engine/job.h"

sl_status sl_job_route(sl_job *job, sl_action *action, bool *more, sl_error *error);

#endif
