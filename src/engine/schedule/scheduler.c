#include "engine/schedule/scheduler.h"

#include "base/clock.h"
#include "base/numbers.h"
#include "base/status.h"

#include <inttypes.h>

/* A short request takes as many steps as it has tokens, so its time is set by what shares those steps.
 * These are the rows that one job may have in a step, for each two threads. */
enum {
    ROWS_BESIDE_OTHERS = 12,
    ROWS_AFTER_SHORT_JOB = 32, /* another may come, and would wait for the step under way */
    ROWS_IN_ALL = 128,         /* of all jobs together: more would cost memory and gain little */
    ENCODER_TOKENS_PER_ROW = 2,
    SHORT_JOB_SENTENCES = 4,
};

#define LATELY_SECONDS 5.0
#define PATIENCE_SECONDS 2.0 /* with memory that is not there */
#define RETRY_SECONDS 0.02

void sl_scheduler_init(sl_scheduler *scheduler, const sl_limits *limits, sl_budget *budget) {
    *scheduler = (sl_scheduler){.limits = limits,
                                .budget = budget,
                                .lock = PTHREAD_MUTEX_INITIALIZER,
                                .short_job_seen = -LATELY_SECONDS};
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&scheduler->work, &attributes);
    pthread_condattr_destroy(&attributes);
}

void sl_scheduler_close(sl_scheduler *scheduler) {
    pthread_mutex_lock(&scheduler->lock);
    scheduler->closing = true;
    pthread_cond_broadcast(&scheduler->work);
    pthread_mutex_unlock(&scheduler->lock);
}

void sl_scheduler_destroy(sl_scheduler *scheduler) {
    pthread_cond_destroy(&scheduler->work);
    pthread_mutex_destroy(&scheduler->lock);
}

static sl_status check_room(const sl_scheduler *scheduler, sl_error *error) {
    if (scheduler->counters.jobs_waiting >= scheduler->limits->queue)
        return sl_fail(error, SL_BUSY,
                       "the queue is full, at its limit of %" PRId64
                       " requests (--max-queue); try again shortly",
                       scheduler->limits->queue);
    /* The last of the budget is left for the results of the jobs that have been accepted. */
    size_t limit = scheduler->budget->limit;
    if (scheduler->line && scheduler->budget->used > limit - limit / 8)
        return sl_fail(error, SL_BUSY, "the memory budget of %zu bytes is nearly full; try again shortly",
                       limit);
    return SL_OK;
}

sl_status sl_scheduler_check_room(sl_scheduler *scheduler, sl_error *error) {
    pthread_mutex_lock(&scheduler->lock);
    sl_status status = check_room(scheduler, error);
    pthread_mutex_unlock(&scheduler->lock);
    return status;
}

static void append(sl_job **line, sl_job *job) {
    while (*line)
        line = &(*line)->next;
    *line = job;
    job->next = NULL;
}

sl_status sl_scheduler_add(sl_scheduler *scheduler, sl_job *job, sl_error *error) {
    pthread_mutex_lock(&scheduler->lock);
    sl_status status = check_room(scheduler, error);
    if (status == SL_OK) {
        job->scheduler = scheduler;
        job->number = scheduler->arrivals++;
        job->deadline = sl_now() + (double)scheduler->limits->compute_seconds;
        if (!scheduler->line) /* an earlier job's stall is not this one's */
            scheduler->stalled_since = 0;
        append(&scheduler->line, job);
        scheduler->counters.jobs_waiting++;
        pthread_cond_signal(&scheduler->work);
    }
    pthread_mutex_unlock(&scheduler->lock);
    return status;
}

void sl_scheduler_cancel(sl_scheduler *scheduler, sl_job *job) {
    sl_error error;
    sl_error_set(&error, SL_CANCELLED, "the request was cancelled");
    pthread_mutex_lock(&scheduler->lock);
    sl_job_stop(job, &error);
    pthread_cond_signal(&scheduler->work);
    pthread_mutex_unlock(&scheduler->lock);
}

sl_engine_counters sl_scheduler_count(sl_scheduler *scheduler) {
    pthread_mutex_lock(&scheduler->lock);
    sl_engine_counters counters = scheduler->counters;
    pthread_mutex_unlock(&scheduler->lock);
    return counters;
}

static void take_back(sl_scheduler *scheduler, sl_batch *batch) {
    sl_engine_counters *counters = &scheduler->counters;
    counters->steps += batch->steps;
    counters->rows += batch->rows;
    counters->source_tokens += batch->source_tokens;
    batch->steps = batch->rows = batch->source_tokens = 0;
    int kept = 0;
    for (int at = 0; at < batch->count; at++) {
        const sl_sequence *sequence = &batch->sequences[at];
        sl_job *job = sequence->job;
        if (sequence->state == SL_SEQUENCE_RUNNING) {
            batch->sequences[kept++] = *sequence;
            continue;
        }
        if (sequence->state == SL_SEQUENCE_AGAIN)
            job->tickets[--job->next_ticket] = sequence->ticket;
        job->shares[batch->worker].rows -= sequence->width;
        job->running--;
        counters->sequences_running--;
        counters->target_tokens += sequence->written;
    }
    batch->count = kept;
}

/* The job's next sentence to run, or NULL. */
static const sl_ticket *next_ticket(sl_job *job) {
    while (job->next_ticket < job->ticket_count && job->items[job->tickets[job->next_ticket].item].failed)
        job->next_ticket++;
    return job->stopped || job->next_ticket == job->ticket_count ? NULL : &job->tickets[job->next_ticket];
}

static bool is_short(const sl_job *job) {
    return job->ticket_count <= SHORT_JOB_SENTENCES;
}

/* Takes the jobs that are over out of the line, and returns them. */
static sl_job *sweep(sl_scheduler *scheduler, double now) {
    sl_job *over = NULL;
    for (sl_job **link = &scheduler->line, *job; (job = *link);) {
        if (is_short(job))
            scheduler->short_job_seen = now;
        if (now > job->deadline && !job->stopped && (job->running || next_ticket(job))) {
            sl_error error;
            sl_error_set(&error, SL_TIMEOUT,
                         "the request passed its limit of %" PRId64
                         " s (--compute-seconds); send less at once",
                         scheduler->limits->compute_seconds);
            sl_job_stop(job, &error);
        }
        if (job->running || next_ticket(job)) {
            link = &job->next;
            continue;
        }
        *link = job->next;
        append(&over, job);
        --*(job->started ? &scheduler->counters.jobs_running : &scheduler->counters.jobs_waiting);
    }
    return over;
}

static int scaled(const sl_batch *batch, int rows) {
    return SL_MIN(rows * SL_DIVIDE_UP(batch->threads, 2), SL_STEP_ROWS);
}

/* Sets each job's allowance for this turn, and returns the rows that the batch then has. */
static int allot(const sl_scheduler *scheduler, const sl_batch *batch, double now) {
    bool crowded = scheduler->line && scheduler->line->next;
    bool wary = now - scheduler->short_job_seen < LATELY_SECONDS;
    int rows = 0;
    for (sl_job *job = scheduler->line; job; job = job->next) {
        sl_share *share = &job->shares[batch->worker];
        int allowance = crowded                  ? ROWS_BESIDE_OTHERS
                        : wary && !is_short(job) ? ROWS_AFTER_SHORT_JOB
                                                 : ROWS_IN_ALL;
        *share = (sl_share){.rows = share->rows, .allowance = scaled(batch, allowance)};
        rows += SL_MIN(share->rows, share->allowance);
    }
    return rows;
}

/* While others run, a quarter of the budget is left for them to grow in. */
static bool reserve(sl_scheduler *scheduler, sl_job *job, const sl_ticket *ticket, size_t *bytes,
                    double now) {
    size_t limit = scheduler->budget->limit, needed = sl_sequence_bytes(job, ticket);
    if (needed + (job->running ? 0 : job->budget.used) > limit) {
        sl_error error;
        sl_error_set(&error, SL_TOO_LARGE,
                     "text needs %zu bytes of memory, and the limit is %zu (--max-memory); send less at "
                     "once, lower beam_size or "
                     "max_tokens, or include less",
                     needed + job->budget.used, limit);
        sl_job_fail_item(job, ticket->item, &error);
        return false;
    }
    bool cramped =
        scheduler->counters.sequences_running && scheduler->budget->used + needed > limit - limit / 4;
    bool taken = !cramped && sl_budget_take(&job->budget, needed);
    job->blocked_since = taken || job->running ? 0 : job->blocked_since ? job->blocked_since : now;
    *bytes = needed;
    return taken;
}

/* What is left to hand out in one turn. */
typedef struct {
    int rows, tokens;
    double now;
} room;

static bool admit_one(sl_scheduler *scheduler, sl_batch *batch, sl_job *job, room *left) {
    const sl_ticket *ticket = next_ticket(job);
    sl_share *share = &job->shares[batch->worker];
    if (!ticket)
        return false;
    int forced_rows = SL_MIN(ticket->search.forced.count, share->allowance);
    int width = ticket->search.whole ? forced_rows : ticket->search.beam;
    size_t bytes = 0;
    if ((share->rows && share->rows + width > share->allowance) ||
        share->step_tokens >= ENCODER_TOKENS_PER_ROW * share->allowance ||
        !reserve(scheduler, job, ticket, &bytes, left->now))
        return false;
    batch->sequences[batch->count++] =
        (sl_sequence){.job = job, .ticket = *ticket, .reserved = bytes, .width = width};
    share->rows += width;
    share->step_tokens += ticket->plan.source.count;
    left->rows -= width;
    left->tokens -= ticket->plan.source.count;
    scheduler->counters.sequences_running++;
    scheduler->counters.jobs_running += !job->started;
    scheduler->counters.jobs_waiting -= !job->started;
    scheduler->stalled_since = 0;
    job->started = true;
    job->next_ticket++;
    job->running++;
    return true;
}

static bool has_room(const sl_batch *batch, const room *left) {
    return left->rows > 0 && left->tokens > 0 && batch->count < SL_STEP_ROWS;
}

/* Offers each job one place; those that take it go to the back of the line. A job that memory has long
 * kept waiting lets no one pass until what is running has ended. */
static bool go_round(sl_scheduler *scheduler, sl_batch *batch, room *left) {
    sl_job *served = NULL, **served_end = &served, **link = &scheduler->line;
    bool barred = false;
    for (sl_job *job; (job = *link);) {
        if (!barred && has_room(batch, left) && admit_one(scheduler, batch, job, left)) {
            *link = job->next;
            *served_end = job;
            served_end = &job->next;
            continue;
        }
        barred |= job->blocked_since && left->now - job->blocked_since > PATIENCE_SECONDS &&
                  scheduler->counters.sequences_running;
        link = &job->next;
    }
    *served_end = NULL;
    *link = served;
    return served != NULL;
}

static bool has_waiting_sentences(const sl_scheduler *scheduler) {
    for (sl_job *job = scheduler->line; job; job = job->next)
        if (next_ticket(job))
            return true;
    return false;
}

static void admit(sl_scheduler *scheduler, sl_batch *batch, double now) {
    int rows = scaled(batch, ROWS_IN_ALL);
    room left = {rows - allot(scheduler, batch, now), ENCODER_TOKENS_PER_ROW * rows, now};
    /* An idle worker gets new work first. */
    if (!batch->count || !scheduler->idle_workers)
        while (go_round(scheduler, batch, &left))
            continue;
    if (batch->count && scheduler->idle_workers && has_waiting_sentences(scheduler))
        pthread_cond_signal(&scheduler->work);
}

/* Waiting jobs hold memory too. When nothing runs and none comes free, the newest gives way. */
static void relieve_stall(sl_scheduler *scheduler, double now) {
    if (scheduler->counters.sequences_running || !scheduler->stalled_since)
        scheduler->stalled_since = now;
    if (now - scheduler->stalled_since < PATIENCE_SECONDS)
        return;
    sl_job *newest = scheduler->line;
    for (sl_job *job = newest; job; job = job->next)
        if (job->number > newest->number)
            newest = job;
    sl_error error;
    sl_error_set(&error, SL_BUSY, "the memory budget of %zu bytes is full; try again, or send less at once",
                 scheduler->budget->limit);
    sl_job_stop(newest, &error);
}

static void wait_for_work(sl_scheduler *scheduler, double now) {
    scheduler->idle_workers++;
    if (has_waiting_sentences(scheduler)) {
        /* Memory comes free in many places, none of which knows of the scheduler. */
        relieve_stall(scheduler, now);
        double until = now + RETRY_SECONDS;
        time_t seconds = (time_t)until;
        pthread_cond_timedwait(&scheduler->work, &scheduler->lock,
                               &(struct timespec){seconds, (long)((until - (double)seconds) * 1e9)});
    } else {
        scheduler->stalled_since = 0;
        pthread_cond_wait(&scheduler->work, &scheduler->lock);
    }
    scheduler->idle_workers--;
}

static void end_jobs(sl_scheduler *scheduler, sl_job *over) {
    pthread_mutex_unlock(&scheduler->lock);
    for (sl_job *next; over; over = next) {
        next = over->next;
        sl_job_end(over);
    }
    pthread_mutex_lock(&scheduler->lock);
}

bool sl_scheduler_turn(sl_scheduler *scheduler, sl_batch *batch) {
    pthread_mutex_lock(&scheduler->lock);
    take_back(scheduler, batch);
    for (;;) {
        double now = sl_now();
        sl_job *over = sweep(scheduler, now);
        if (!over) {
            admit(scheduler, batch, now);
            if (batch->count || (scheduler->closing && !scheduler->line))
                break;
            over = sweep(scheduler, now); /* admission may have refused a job's last sentence */
        }
        if (over)
            end_jobs(scheduler, over);
        else
            wait_for_work(scheduler, now);
    }
    pthread_mutex_unlock(&scheduler->lock);
    return batch->count > 0;
}
