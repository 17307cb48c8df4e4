/* When a crew's workers part, and how they pass sequences to each other. A team reads each weight once for
 * all its threads, which suits a few rows. With many, workers apart are faster: none waits for another, or
 * reads what another wrote. The bits are the same either way. All but sl_crew_load need the scheduler's lock.
 */
#ifndef SL_ENGINE_SCHEDULE_CREW_H
#define SL_ENGINE_SCHEDULE_CREW_H

#include "engine/schedule/line.h"

/* How much a step of these rows argues for parting. */
int sl_crew_load(const sl_model *model, int rows);
/* Counts what the batch has just run; it may be nothing. */
void sl_crew_report(sl_scheduler *scheduler, sl_batch *batch);
/* Lets go of sequences or takes some over. False when this worker is to take no new ones. */
bool sl_crew_share_out(sl_scheduler *scheduler, sl_batch *batch);

#endif
