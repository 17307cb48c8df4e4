/* Who runs next. Jobs stand in a line, and a worker takes one sentence from each in turn, between two
 * steps. There is no batching timer. Its lock comes before any job's, and no callback runs under it. */
#ifndef SL_ENGINE_SCHEDULE_SCHEDULER_H
#define SL_ENGINE_SCHEDULE_SCHEDULER_H

#include "engine/schedule/sequence.h"

/* A worker runs at most this many sequences, and takes no more once it has this many rows. */
enum {
    SL_STEP_ROWS = 256
};

/* What one worker is running, oldest first. */
typedef struct {
    int worker, threads;
    sl_sequence sequences[SL_STEP_ROWS];
    int count;
    int64_t steps, rows, source_tokens; /* since the last turn, for the counters */
} sl_batch;

typedef struct sl_scheduler {
    const sl_limits *limits;
    sl_budget *budget;
    pthread_mutex_t lock;
    pthread_cond_t work;
    sl_job *line; /* the next to be served first */
    uint64_t arrivals;
    int idle_workers;
    double short_job_seen; /* when a job of a few sentences was last here */
    double stalled_since;  /* when memory began to keep everything waiting; 0: it does not */
    bool closing;
    sl_engine_counters counters;
} sl_scheduler;

void sl_scheduler_init(sl_scheduler *scheduler, const sl_limits *limits, sl_budget *budget);
/* Makes every turn end with false, once no job is left. */
void sl_scheduler_close(sl_scheduler *scheduler);
void sl_scheduler_destroy(sl_scheduler *scheduler);

/* SL_BUSY when the queue is full, so that a request can be refused before any work is spent on it. */
sl_status sl_scheduler_check_room(sl_scheduler *scheduler, sl_error *error);
/* From SL_OK on, the job may end at any moment. */
sl_status sl_scheduler_add(sl_scheduler *scheduler, sl_job *job, sl_error *error);
void sl_scheduler_cancel(sl_scheduler *scheduler, sl_job *job);
sl_engine_counters sl_scheduler_count(sl_scheduler *scheduler);

/* Takes back the sequences that have stopped running, which must have been released, ends the jobs that
 * are over, and adds sequences that are yet to start. It waits until the batch has something to run. */
bool sl_scheduler_turn(sl_scheduler *scheduler, sl_batch *batch);

#endif
