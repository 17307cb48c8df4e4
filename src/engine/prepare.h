/* A job's first work: checking the request, and making each of its texts a document whose sentences are
 * queued. */
#ifndef SL_ENGINE_PREPARE_H
#define SL_ENGINE_PREPARE_H

#include "engine/job.h"

/* Defers it all, and accepts the job at the end. `profile` is the model's own, or NULL. */
sl_status sl_job_prepare(sl_job *job, const sl_model *model, const sl_profile *profile, sl_error *error);

#endif
