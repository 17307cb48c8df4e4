/* A job's work once its model is chosen: getting the model, checking the request against it, and making each
 * text a document whose sentences are queued. */
#ifndef SL_ENGINE_PREPARE_H
#define SL_ENGINE_PREPARE_H

#include "engine/job.h"

/* For an action. It defers it all, and accepts the job at the end. `model` is an index of the registry. */
sl_status sl_job_prepare(sl_job *job, int model, sl_error *error);

#endif
