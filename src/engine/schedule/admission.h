/* Which waiting sequences a worker takes on in one turn. It runs under the scheduler's lock. */
#ifndef SL_ENGINE_SCHEDULE_ADMISSION_H
#define SL_ENGINE_SCHEDULE_ADMISSION_H

#include "engine/schedule/line.h"

#define SL_PATIENCE_SECONDS 2.0 /* with memory that is not there */

/* Sets each queue's allowance of rows and, with `takes_more`, fills the batch's free slots. */
void sl_admit_sequences(sl_scheduler *scheduler, sl_batch *batch, bool takes_more, double now);

#endif
