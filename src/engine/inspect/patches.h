/* The runs that patches take their states from. They serve all of a job's items, which wait for them. */
#ifndef SL_ENGINE_INSPECT_PATCHES_H
#define SL_ENGINE_INSPECT_PATCHES_H

#include "engine/job.h"

/* Defers the reading and running of their texts, if the request has any. */
sl_status sl_patches_prepare(sl_job *job, sl_error *error);

/* Fits the request's edits to an item's run, as far as its patches are known. */
sl_status sl_fit_edits(sl_job *job, sl_run *run, sl_error *error);
/* Queues it, or holds it until they have their states. Call it before the job is accepted. */
void sl_run_when_patched(sl_job *job, sl_run *run);

#endif
