/* Part of a job's work, done by another model as a job of its own. A child has its parent's place in the
 * queue, its deadline and its budget, and fails when the parent does. Its model is let go when it is done, so
 * a job never holds one model while it waits for another. */
#ifndef SL_ENGINE_ROUTE_CHILD_H
#define SL_ENGINE_ROUTE_CHILD_H

#include "engine/job.h"

/* For an action of a job that runs nothing yet. `sequel` is performed once `*child` is done, whether or not
 * it failed. The child starts from its parent's counts against the limits, and is freed with its parent. */
sl_status sl_job_spawn(sl_job *parent, const sl_request *request, sl_job_start *start, int model,
                       sl_action *sequel, sl_job **child, sl_error *error);

/* Hands a finished child's failure as a whole to the caller. */
sl_status sl_child_status(const sl_job *child, sl_error *error);

#endif
