#include "engine/schedule/scheduler.h"

#include "base/clock.h"
#include "base/status.h"
#include "engine/schedule/admission.h"
#include "engine/schedule/crew.h"

#include <inttypes.h>
#include <math.h>

enum {
    SHORT_QUEUE = 4 /* sequences */
};

#define RETRY_SECONDS 0.02

void sl_scheduler_init(sl_scheduler *scheduler, const sl_limits *limits, sl_budget *budget) {
    *scheduler = (sl_scheduler){.limits = limits,
                                .budget = budget,
                                .lock = PTHREAD_MUTEX_INITIALIZER,
                                .work = PTHREAD_COND_INITIALIZER,
                                .parting = PTHREAD_COND_INITIALIZER,
                                .short_queue_seen = -INFINITY};
}

void sl_scheduler_close(sl_scheduler *scheduler) {
    pthread_mutex_lock(&scheduler->lock);
    scheduler->closing = true;
    pthread_cond_broadcast(&scheduler->work);
    pthread_cond_broadcast(&scheduler->parting);
    pthread_mutex_unlock(&scheduler->lock);
}

void sl_scheduler_destroy(sl_scheduler *scheduler) {
    pthread_cond_destroy(&scheduler->work);
    pthread_cond_destroy(&scheduler->parting);
    pthread_mutex_destroy(&scheduler->lock);
}

sl_status sl_fail_deadline(const sl_limits *limits, sl_error *error) {
    return sl_fail(error, SL_TIMEOUT,
                   "the request passed its limit of %" PRId64
                   " s (limits.compute_seconds); send less at once",
                   limits->compute_seconds);
}

sl_status sl_fail_full_budget(const sl_budget *budget, sl_error *error) {
    return sl_fail(error, SL_BUSY, "the memory budget of %zu bytes is full; try again, or send less at once",
                   budget->limit);
}

static sl_status check_room(const sl_scheduler *scheduler, sl_error *error) {
    const sl_engine_counters *counters = &scheduler->counters;
    if (counters->jobs_waiting >= scheduler->limits->queue)
        return sl_fail(error, SL_BUSY,
                       "the queue is full, at its limit of %" PRId64
                       " requests (limits.queue); try again shortly",
                       scheduler->limits->queue);
    /* The last of the budget is left for the results of the jobs that have been accepted. */
    size_t limit = scheduler->budget->limit;
    if (counters->jobs_waiting + counters->jobs_running && scheduler->budget->used > limit - limit / 8)
        return sl_fail(error, SL_BUSY, "the memory budget of %zu bytes is nearly full; try again shortly",
                       limit);
    return SL_OK;
}

sl_status sl_scheduler_join(sl_scheduler *scheduler, sl_queue *queue, bool may_refuse, sl_error *error) {
    pthread_mutex_lock(&scheduler->lock);
    sl_status status = may_refuse ? check_room(scheduler, error) : SL_OK;
    if (status == SL_OK) {
        STAILQ_INIT(&queue->waiting);
        queue->number = scheduler->arrivals++;
        scheduler->counters.jobs_waiting++;
    }
    pthread_mutex_unlock(&scheduler->lock);
    return status;
}

void sl_scheduler_leave(sl_scheduler *scheduler, sl_queue *queue) {
    pthread_mutex_lock(&scheduler->lock);
    --*(queue->started ? &scheduler->counters.jobs_running : &scheduler->counters.jobs_waiting);
    pthread_mutex_unlock(&scheduler->lock);
}

static bool are_few(const sl_sequences *sequences) {
    int count = 0;
    for (const sl_sequence *next = STAILQ_FIRST(sequences); next && count <= SHORT_QUEUE;
         next = STAILQ_NEXT(next, link))
        count++;
    return count <= SHORT_QUEUE;
}

static void enter_line(sl_scheduler *scheduler, sl_queue *queue) {
    sl_queue **end = &scheduler->line;
    if (!*end) /* an earlier queue's stall is not this one's */
        scheduler->stalled_since = 0;
    while (*end)
        end = &(*end)->next;
    *end = queue;
    queue->next = NULL;
    queue->in_line = true;
    queue->is_short = (queue->is_short || !queue->started) && !queue->will_grow && are_few(&queue->waiting);
    queue->served = sl_now();
}

void sl_scheduler_exchange(sl_scheduler *scheduler, sl_queue *queue, sl_sequences *added, int read) {
    pthread_mutex_lock(&scheduler->lock);
    queue->unread -= read;
    scheduler->unread -= read;
    STAILQ_CONCAT(added, &queue->waiting);
    STAILQ_CONCAT(&queue->waiting, added);
    if (!STAILQ_EMPTY(&queue->waiting) && !queue->in_line)
        enter_line(scheduler, queue);
    if (scheduler->line)
        pthread_cond_signal(&scheduler->work);
    pthread_mutex_unlock(&scheduler->lock);
}

void sl_scheduler_wake(sl_scheduler *scheduler) {
    pthread_mutex_lock(&scheduler->lock);
    pthread_cond_signal(&scheduler->work);
    pthread_mutex_unlock(&scheduler->lock);
}

sl_engine_counters sl_scheduler_count(sl_scheduler *scheduler) {
    pthread_mutex_lock(&scheduler->lock);
    sl_engine_counters counters = scheduler->counters;
    pthread_mutex_unlock(&scheduler->lock);
    return counters;
}

static void retire(sl_scheduler *scheduler, sl_queue *queue, sl_sequence *sequence, sl_sequences *over) {
    STAILQ_INSERT_TAIL(over, sequence, link);
    queue->unread++;
    scheduler->unread++;
}

static void take_back(sl_scheduler *scheduler, sl_batch *batch, sl_sequences *over) {
    sl_engine_counters *counters = &scheduler->counters;
    counters->steps += batch->steps;
    counters->rows += batch->rows;
    counters->source_tokens += batch->source_tokens;
    counters->target_tokens += batch->target_tokens;
    batch->steps = batch->rows = batch->source_tokens = batch->target_tokens = 0;
    int kept = 0;
    for (int at = 0; at < batch->count; at++) {
        sl_slot slot = batch->slots[at];
        if (slot.sequence->state == SL_SEQUENCE_RUNNING) {
            batch->slots[kept++] = slot;
            continue;
        }
        if (slot.sequence->state == SL_SEQUENCE_AGAIN)
            STAILQ_INSERT_HEAD(&slot.queue->waiting, slot.sequence, link);
        else
            retire(scheduler, slot.queue, slot.sequence, over);
        slot.queue->shares[batch->worker].rows -= slot.width;
        slot.queue->running--;
        counters->sequences_running--;
    }
    batch->count = kept;
}

static void drop_unwanted(sl_scheduler *scheduler, sl_queue *queue, sl_sequences *over) {
    for (sl_sequence *first; (first = STAILQ_FIRST(&queue->waiting)) && !sl_sequence_is_wanted(first);) {
        STAILQ_REMOVE_HEAD(&queue->waiting, link);
        first->state = SL_SEQUENCE_DROPPED;
        retire(scheduler, queue, first, over);
    }
}

static bool is_empty(const sl_queue *queue) {
    return !queue->running && STAILQ_EMPTY(&queue->waiting);
}

/* Enforces deadlines, and takes the queues that have nothing left out of the line. */
static void sweep(sl_scheduler *scheduler, double now, sl_sequences *over) {
    for (sl_queue **link = &scheduler->line, *queue; (queue = *link);) {
        if (queue->is_short)
            scheduler->short_queue_seen = now;
        if (now > queue->deadline && !queue->owner->budget->closed && !is_empty(queue)) {
            sl_error error;
            (void)sl_fail_deadline(scheduler->limits, &error);
            queue->owner->fail(queue->owner, NULL, &error);
        }
        drop_unwanted(scheduler, queue, over);
        queue->in_line = !is_empty(queue);
        if (queue->in_line)
            link = &queue->next;
        else
            *link = queue->next;
    }
}

static bool has_waiting_sequences(const sl_scheduler *scheduler) {
    for (const sl_queue *queue = scheduler->line; queue; queue = queue->next)
        if (!STAILQ_EMPTY(&queue->waiting))
            return true;
    return false;
}

static void admit(sl_scheduler *scheduler, sl_batch *batch, double now) {
    bool may_take = sl_crew_share_out(scheduler, batch);
    /* An idle worker gets new work first. */
    if (may_take || batch->count)
        sl_admit_sequences(scheduler, batch, may_take && (!batch->count || !scheduler->idle_workers), now);
    if (batch->count && scheduler->idle_workers && has_waiting_sequences(scheduler))
        pthread_cond_signal(&scheduler->work);
}

/* Waiting requests hold memory too. When nothing runs and none comes free, the newest gives way. */
static void relieve_stall(sl_scheduler *scheduler, double now) {
    if (scheduler->counters.sequences_running || scheduler->unread || !scheduler->stalled_since)
        scheduler->stalled_since = now;
    if (!scheduler->line || now - scheduler->stalled_since < SL_PATIENCE_SECONDS)
        return;
    sl_queue *newest = scheduler->line;
    for (sl_queue *queue = newest; queue; queue = queue->next)
        if (queue->number > newest->number)
            newest = queue;
    sl_error error;
    (void)sl_fail_full_budget(scheduler->budget, &error);
    newest->owner->fail(newest->owner, NULL, &error);
}

static void wait_for_work(sl_scheduler *scheduler, double now) {
    scheduler->idle_workers++;
    if (has_waiting_sequences(scheduler)) {
        /* Memory comes free in many places, none of which knows of the scheduler. */
        relieve_stall(scheduler, now);
        sl_wait_until(&scheduler->work, &scheduler->lock, now + RETRY_SECONDS);
    } else {
        scheduler->stalled_since = 0;
        pthread_cond_wait(&scheduler->work, &scheduler->lock);
    }
    scheduler->idle_workers--;
}

static void idle(sl_scheduler *scheduler, sl_batch *batch, double now) {
    sl_crew *crew = batch->crew;
    sl_crew_report(scheduler, batch);
    if (batch->leads && crew->loose_count && !crew->apart)
        return; /* the crew has just joined */
    crew->idle++;
    if (batch->leads || crew->apart) {
        wait_for_work(scheduler, now);
    } else {
        if (scheduler->line) /* it may have left a sequence there to start again */
            pthread_cond_signal(&scheduler->work);
        pthread_cond_wait(&scheduler->parting, &scheduler->lock);
    }
    crew->idle--;
}

/* An owner may go away with its last sequence, so the sweep must have taken its queue out of the line. */
static void hand_back(sl_scheduler *scheduler, sl_sequences *over) {
    pthread_mutex_unlock(&scheduler->lock);
    for (sl_sequence *first; (first = STAILQ_FIRST(over));) {
        STAILQ_REMOVE_HEAD(over, link);
        first->owner->hand_back(first->owner, first);
    }
    pthread_mutex_lock(&scheduler->lock);
}

bool sl_scheduler_turn(sl_scheduler *scheduler, sl_batch *batch) {
    sl_sequences over = STAILQ_HEAD_INITIALIZER(over);
    pthread_mutex_lock(&scheduler->lock);
    sl_crew_report(scheduler, batch);
    take_back(scheduler, batch, &over);
    for (;;) {
        double now = sl_now();
        sweep(scheduler, now, &over);
        if (STAILQ_EMPTY(&over)) {
            admit(scheduler, batch, now);
            if (batch->count || (scheduler->closing && !scheduler->line))
                break;
            sweep(scheduler, now, &over); /* admission may have refused a sequence for good */
        }
        if (STAILQ_EMPTY(&over))
            idle(scheduler, batch, now);
        else
            hand_back(scheduler, &over);
    }
    pthread_mutex_unlock(&scheduler->lock);
    return batch->count > 0;
}
