#include "engine/route/child.h"

#include "base/status.h"
#include "engine/turns.h"

static sl_status begin(sl_job *child, sl_action *action, bool *more, sl_error *error) {
    (void)action, (void)more;
    return child->start(child, child->lease.model, error);
}

static void set_running_child(sl_job *parent, sl_job *child) {
    pthread_mutex_lock(&parent->lock);
    parent->running_child = child;
    if (child && parent->budget.closed)
        sl_job_fail(child, SL_WHOLE_JOB, &parent->error);
    pthread_mutex_unlock(&parent->lock);
}

static void on_done(void *user, sl_job *child, bool done) {
    (void)done;
    sl_job *parent = user;
    sl_error ignored;
    set_running_child(parent, NULL);
    (void)sl_scheduler_join(parent->context->scheduler, &parent->queue, false, &ignored);
    sl_job_resume(parent, child->sequel);
}

sl_status sl_job_spawn(sl_job *parent, const sl_request *request, sl_job_start *start, int model,
                       sl_action *sequel, sl_job **spawned, sl_error *error) {
    SL_TRY(sl_job_create(parent->context, request, parent, spawned, error));
    sl_job *child = *spawned;
    child->request.stream = false;
    child->callback = on_done;
    child->user = parent;
    child->start = start;
    child->sequel = sequel;
    child->first = (sl_action){.perform = begin, .item = SL_WHOLE_JOB};
    child->lease.model = model;
    child->tally = parent->tally;
    child->numbers = parent->numbers;
    child->operations = parent->operations;
    child->spent = parent->spent;
    child->sibling = parent->children;
    parent->children = child;
    sl_scheduler_leave(parent->context->scheduler, &parent->queue);
    sl_job_await(parent);
    set_running_child(parent, child);
    sl_job_begin(child);
    return SL_OK;
}

sl_status sl_child_status(const sl_job *child, sl_error *error) {
    if (child->error.status != SL_OK)
        *error = child->error;
    return child->error.status;
}
