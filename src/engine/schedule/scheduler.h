/* Who runs next. Each request has a queue of sequences; the queues stand in a line, and a worker takes one
 * sequence from each in turn, between two steps. There is no batching timer.
 * It knows ids and never text. Any thread may call it: all that happens under its lock is a walk along the
 * line. That lock comes before an owner's. */
#ifndef SL_ENGINE_SCHEDULE_SCHEDULER_H
#define SL_ENGINE_SCHEDULE_SCHEDULER_H

#include "engine/schedule/line.h"

void sl_scheduler_init(sl_scheduler *scheduler, const sl_limits *limits, sl_budget *budget);
/* Makes every turn end with false, once no sequence is left. */
void sl_scheduler_close(sl_scheduler *scheduler);
void sl_scheduler_destroy(sl_scheduler *scheduler);

/* Counts a request as waiting. With `may_refuse` it is SL_BUSY when too many are, or memory is short, so that
 * no work is spent on it. */
sl_status sl_scheduler_join(sl_scheduler *scheduler, sl_queue *queue, bool may_refuse, sl_error *error);
/* Takes all of `added`, which go before any that wait, and hears that `read` more of those handed back have
 * been released. */
void sl_scheduler_exchange(sl_scheduler *scheduler, sl_queue *queue, sl_sequences *added, int read);
/* Once all of its sequences are back and read. */
void sl_scheduler_leave(sl_scheduler *scheduler, sl_queue *queue);
/* Has a worker look for sequences that are no longer wanted. */
void sl_scheduler_wake(sl_scheduler *scheduler);
sl_engine_counters sl_scheduler_count(sl_scheduler *scheduler);

/* Hands back the sequences that have stopped running, of which only the finished may hold memory, and adds
 * some that are yet to start. It waits until the batch has something to run. */
bool sl_scheduler_turn(sl_scheduler *scheduler, sl_batch *batch);

sl_status sl_fail_deadline(const sl_limits *limits, sl_error *error);
sl_status sl_fail_full_budget(const sl_budget *budget, sl_error *error);

#endif
