/* A thread that runs a batch, alone or at the head of a team: it encodes what is new, steps every live row of
 * a model together, and hands back what has finished. It computes numbers and never touches text. */
#ifndef SL_ENGINE_SCHEDULE_WORKER_H
#define SL_ENGINE_SCHEDULE_WORKER_H

#include "engine/schedule/scheduler.h"

typedef struct sl_worker sl_worker;

sl_status sl_worker_start(sl_scheduler *scheduler, int index, sl_crew *crew, bool leads, sl_worker **worker,
                          sl_error *error);
/* Waits for it to end, which it does once the scheduler is closed. */
void sl_worker_free(sl_worker *worker);

#endif
