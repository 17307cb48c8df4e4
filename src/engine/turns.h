/* A job's turns on the text pool. A turn runs actions for a few milliseconds, and then the job goes to the
 * back of its lane: the light one, until it has shown that it is heavy. It ends when it has no action left
 * and awaits none. */
#ifndef SL_ENGINE_TURNS_H
#define SL_ENGINE_TURNS_H

#include "engine/job.h"

/* One of these two gives a new job its first turns, on the calling thread, beginning with its `first`. The
 * job may end meanwhile, and its callback free it. */

/* Goes on until it is prepared, or has to wait. After a refusal there is no callback, and the caller frees
 * the job. */
sl_status sl_job_prepare_here(sl_job *job, sl_error *error);
/* Takes one turn, or none for a large request. */
void sl_job_begin(sl_job *job);

/* These are for actions. Their arguments are borrowed until the action has run or been passed over. */

void sl_job_defer(sl_job *job, sl_action *action);
/* Queues a sequence, which starts once the job is prepared. `run->action` has its `perform` and `item`. An
 * action may queue its own run again, once it has released the sequence. */
void sl_job_run(sl_job *job, sl_run *run);
/* Keeps the job alive until some thread has called sl_job_resume, once, with the action to go on with. */
void sl_job_await(sl_job *job);
void sl_job_resume(sl_job *job, sl_action *action);

#endif
