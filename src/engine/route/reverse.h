/* A pair is aligned better when the reverse model has read it too. That model runs first, as a child job, so
 * that a reply never depends on which models happen to be loaded. */
#ifndef SL_ENGINE_ROUTE_REVERSE_H
#define SL_ENGINE_ROUTE_REVERSE_H

#include "engine/job.h"

/* As sl_job_prepare, but an SL_ALIGN job first waits for the reverse model, if one is served. */
sl_status sl_job_prepare_both_ways(sl_job *job, int model, sl_error *error);

#endif
