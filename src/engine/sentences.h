/* Between a document and the scheduler: its sentences go out as sequences, and come back as hypotheses to
 * review and publish. All of it runs in the job's actions, but for the recording of inspected steps. */
#ifndef SL_ENGINE_SENTENCES_H
#define SL_ENGINE_SENTENCES_H

#include "engine/job.h"

/* Queues the sentences of a prepared item, and the publishing of those that need no model. */
sl_status sl_job_queue_sentences(sl_job *job, int item, sl_error *error);

#endif
