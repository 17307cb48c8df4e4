#include "engine/turns.h"

#include "base/clock.h"
#include "base/status.h"

#define TURN_SECONDS 0.002
#define LIGHT_SECONDS 0.05 /* a job that has had more is heavy */

enum {
    LIGHT_BYTES = 32 << 10 /* one pass over more can outlast a turn */
};

static sl_run *run_of(sl_sequence *sequence) {
    return SL_CONTAINER(sequence, sl_run, sequence);
}

static void queue_turn(sl_job *job) {
    job->turn.heavy = job->is_large || job->spent > LIGHT_SECONDS;
    sl_pool_add(job->context->text_pool, &job->turn);
}

void sl_job_await(sl_job *job) {
    job->awaited++;
    job->has_waited = true;
}

void sl_job_resume(sl_job *job, sl_action *action) {
    pthread_mutex_lock(&job->lock);
    STAILQ_INSERT_TAIL(&job->inbox, action, link);
    bool sleeps = !job->has_turn;
    job->has_turn = true;
    pthread_mutex_unlock(&job->lock);
    if (sleeps)
        queue_turn(job);
}

static void on_hand_back(sl_owner *owner, sl_sequence *sequence) {
    sl_job_resume(SL_CONTAINER(owner, sl_job, owner), &run_of(sequence)->action);
}

static void on_failure(sl_owner *owner, sl_sequence *sequence, const sl_error *error) {
    sl_job_fail(SL_CONTAINER(owner, sl_job, owner), sequence ? run_of(sequence)->action.item : SL_WHOLE_JOB,
                error);
}

void sl_job_defer(sl_job *job, sl_action *action) {
    STAILQ_INSERT_TAIL(&job->actions, action, link);
}

void sl_job_run(sl_job *job, sl_run *run) {
    int item = run->action.item;
    run->action.run = run;
    run->scratch.budget = &job->budget;
    sl_sequence_init(&run->sequence, &job->owner,
                     item == SL_WHOLE_JOB ? &job->budget.closed : &job->items[item].failed);
    STAILQ_INSERT_TAIL(&job->outgoing, &run->sequence, link);
    job->awaited++;
}

static void read_inbox(sl_job *job) {
    sl_action *action;
    pthread_mutex_lock(&job->lock);
    STAILQ_FOREACH(action, &job->inbox, link) {
        job->awaited--;
    }
    STAILQ_CONCAT(&job->actions, &job->inbox);
    pthread_mutex_unlock(&job->lock);
}

static bool is_wanted(const sl_job *job, const sl_action *action) {
    return !job->budget.closed && (action->item == SL_WHOLE_JOB || !job->items[action->item].failed);
}

static void perform_first(sl_job *job, double now) {
    sl_action *action = STAILQ_FIRST(&job->actions);
    STAILQ_REMOVE_HEAD(&job->actions, link);
    sl_error error;
    if (now > job->queue.deadline && !job->budget.closed) {
        (void)sl_fail_deadline(job->context->limits, &error);
        sl_job_fail(job, SL_WHOLE_JOB, &error);
    }
    bool more = false;
    if (is_wanted(job, action) && action->perform(job, action, &more, &error) != SL_OK)
        sl_job_fail(job, action->item, &error);
    if (more) {
        STAILQ_INSERT_HEAD(&job->actions, action, link);
    } else if (action->run) {
        sl_sequence_release(&action->run->sequence);
        sl_arena_free(&action->run->scratch);
        job->read++;
    }
}

static void perform_some(sl_job *job) {
    read_inbox(job);
    /* Processor time, so that a busy machine does not make a short request heavy. */
    double start = sl_now(), now = start, worked = sl_seconds_on(CLOCK_THREAD_CPUTIME_ID);
    for (; !STAILQ_EMPTY(&job->actions) && now - start < TURN_SECONDS; now = sl_now())
        perform_first(job, now);
    job->spent += sl_seconds_on(CLOCK_THREAD_CPUTIME_ID) - worked;
}

static void send_sequences(sl_job *job) {
    if (job->budget.closed) {
        for (; !STAILQ_EMPTY(&job->outgoing); job->awaited--)
            STAILQ_REMOVE_HEAD(&job->outgoing, link);
    }
    if (job->read || (job->prepared && !STAILQ_EMPTY(&job->outgoing)))
        sl_scheduler_exchange(job->context->scheduler, &job->queue, &job->outgoing, job->read);
    job->read = 0;
}

static void leave(sl_job *job) {
    sl_scheduler_leave(job->context->scheduler, &job->queue);
    sl_registry_release(job->context->registry, &job->lease);
}

/* Tells the caller, who may free the job at once. */
static void end(sl_job *job) {
    sl_job_callback *callback = job->callback;
    void *user = job->user;
    leave(job);
    pthread_mutex_lock(&job->lock);
    job->progress.source |= !job->budget.closed && job->request.item_count && !job->items[0].failed;
    job->progress.done = true;
    pthread_cond_broadcast(&job->changed);
    pthread_mutex_unlock(&job->lock);
    if (callback)
        callback(user, job, true);
}

static void end_turn(sl_job *job) {
    send_sequences(job);
    bool has_actions = !STAILQ_EMPTY(&job->actions);
    if (!has_actions && !job->awaited) {
        end(job);
        return;
    }
    pthread_mutex_lock(&job->lock);
    bool goes_on = job->has_turn = has_actions || !STAILQ_EMPTY(&job->inbox);
    pthread_mutex_unlock(&job->lock);
    if (goes_on)
        queue_turn(job);
}

static void take_turn(void *job) {
    perform_some(job);
    end_turn(job);
}

/* Counts what it can in a moment; the lists themselves have not been checked yet. */
static bool is_large(const sl_job *job) {
    const sl_request *request = &job->request;
    size_t bytes = request->prompt.length + request->reserved / 8;
    for (int at = 0; request->items && at < request->item_count && bytes <= LIGHT_BYTES; at++)
        bytes += 1 + request->items[at].text.length + request->items[at].target.length +
                 request->items[at].prefix.length;
    return bytes > LIGHT_BYTES;
}

static void set_up(sl_job *job) {
    job->owner.fail = on_failure;
    job->owner.hand_back = on_hand_back;
    job->turn = (sl_pool_task){.run = take_turn, .user = job};
    job->is_large = is_large(job);
    sl_job_defer(job, &job->first);
}

sl_status sl_job_prepare_here(sl_job *job, sl_error *error) {
    set_up(job);
    while (!job->prepared && !STAILQ_EMPTY(&job->actions))
        perform_some(job);
    if (job->prepared || job->has_waited || !job->budget.closed) {
        end_turn(job);
        return SL_OK;
    }
    leave(job);
    *error = job->error;
    return error->status;
}

void sl_job_begin(sl_job *job) {
    set_up(job);
    job->announces = true;
    if (job->is_large)
        queue_turn(job);
    else
        take_turn(job);
}

/* A job that sleeps awaits sequences or a model, itself or through its child, and those now come back. */
void sl_job_cancel(sl_job *job) {
    const sl_job_context *context = job->context;
    sl_error error;
    sl_error_set(&error, SL_CANCELLED, "the request was cancelled");
    sl_job_fail(job, SL_WHOLE_JOB, &error);
    sl_scheduler_wake(context->scheduler);
    sl_registry_sweep(context->registry);
}
