/* The scheduler's state: the line of queues, and each worker's batch. */
#ifndef SL_ENGINE_SCHEDULE_LINE_H
#define SL_ENGINE_SCHEDULE_LINE_H

#include "engine/schedule/sequence.h"
#include "searchlight/engine.h"

#include <pthread.h>

/* A worker runs at most this many sequences, and takes no more once it has this many rows. */
enum {
    SL_STEP_ROWS = 256
};

/* A queue's part in one worker, which alone touches it. */
typedef struct {
    int rows;                   /* of its running sequences */
    int step_rows, step_tokens; /* stepped and encoded in this turn; tokens also as owed from earlier ones */
    int allowance;              /* the rows that it may have in this turn */
} sl_share;

/* One request's sequences. Its maker fills the first four fields; the lock guards the others. */
typedef struct sl_queue {
    sl_owner *owner;
    sl_share *shares; /* [worker], zeroed */
    double deadline;
    bool will_grow; /* its first few sequences lead to many more */

    struct sl_queue *next;
    sl_sequences waiting;
    int running;
    int unread; /* handed back, and perhaps still holding memory */
    bool in_line, started, is_short;
    uint64_t number;      /* in the order of arrival */
    double served;        /* when it entered the line, or last had a sequence admitted */
    double blocked_since; /* when memory first kept it waiting; 0: it is not */
} sl_queue;

/* A sequence's place in a worker. */
typedef struct {
    sl_sequence *sequence;
    sl_queue *queue;
    int width;     /* the rows that it is counted as in its queue's share */
    bool overtook; /* it was let in beyond the batch's rows */
} sl_slot;

/* A worker for each of a few threads. Either the leader runs one batch on a team of that many while the
 * others rest, or they all work apart. */
typedef struct {
    int threads;
    bool apart;
    int idle;                    /* workers that wait, for whatever reason */
    int load, sequences;         /* of all its workers' last turns */
    sl_slot loose[SL_STEP_ROWS]; /* running, on their way from one worker to another */
    int loose_count;
} sl_crew;

/* What one worker is running, in the order in which it came by them. */
typedef struct {
    int worker;
    sl_crew *crew;
    bool leads, apart;   /* the latter as the crew was when this turn began */
    int load, sequences; /* its part of the crew's */
    int next_load;       /* of the turn under way */
    sl_slot slots[SL_STEP_ROWS];
    int count;
    int encoder_debt; /* tokens that it encoded beyond what its turns allowed */
    int64_t steps, rows, source_tokens, target_tokens; /* since the last turn, for the counters */
} sl_batch;

typedef struct {
    const sl_limits *limits;
    sl_budget *budget;
    pthread_mutex_t lock;
    pthread_cond_t work, parting; /* workers that may not run a batch wait for the latter */
    sl_queue *line;               /* those with sequences waiting or running, the next to be served first */
    uint64_t arrivals;
    int idle_workers;        /* those that wait for `work` */
    int unread;              /* of all queues */
    double short_queue_seen; /* when one of a few sequences was last here */
    double stalled_since;    /* when memory began to keep everything waiting; 0: it does not */
    bool closing;
    sl_engine_counters counters;
} sl_scheduler;

#endif
