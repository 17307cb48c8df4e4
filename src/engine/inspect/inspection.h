/* What the tasks that look into a run add to a sentence's way: its edits, and its record or its analysis.
 * Each text of such a task is one sentence, which runs once. These are for actions. */
#ifndef SL_ENGINE_INSPECT_INSPECTION_H
#define SL_ENGINE_INSPECT_INSPECTION_H

#include "engine/job.h"

/* Checks what can be known ahead, and queues the run. It is NULL when there is nothing to translate. */
sl_status sl_inspection_start(sl_job *job, int item, sl_run *run, sl_error *error);
/* Once the item's result is published. */
sl_status sl_inspection_finish(sl_job *job, int item, sl_error *error);

#endif
