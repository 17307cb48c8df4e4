/* A job's state as other threads see it: its making, its progress and its failures. */
#include "engine/job.h"

#include "base/clock.h"
#include "base/status.h"

#include <inttypes.h>
#include <stdlib.h>

sl_status sl_fail_reply_numbers(const sl_job *job, int64_t numbers, sl_error *error) {
    return sl_fail(error, SL_TOO_LARGE,
                   "the reply would hold at least %" PRId64 " numbers, and the limit is %" PRId64
                   " (limits.reply_numbers); %s",
                   numbers, job->context->limits->reply_numbers,
                   job->request.task == SL_INSPECT
                       ? "name fewer in layers, heads or include, or send less text"
                       : "set matrix to false, or send less text");
}

sl_status sl_job_count_numbers(sl_job *job, int64_t added, sl_error *error) {
    int64_t numbers = atomic_fetch_add(&job->numbers, added) + added;
    return numbers > job->context->limits->reply_numbers ? sl_fail_reply_numbers(job, numbers, error) : SL_OK;
}

sl_status sl_job_count_tokens(sl_job *job, int64_t added, sl_error *error) {
    int64_t limit = job->context->limits->request_tokens;
    job->tally.tokens += added;
    if (job->tally.tokens <= limit)
        return SL_OK;
    return sl_fail(error, SL_TOO_LARGE,
                   "text has more tokens than the limit of %" PRId64
                   " in a request (limits.request_tokens); send it in parts",
                   limit);
}

static int64_t matrix_cells(const sl_output *output) {
    if (!output->alignment || !output->alignment->matrix.values)
        return 0;
    const int *tokens = output->alignment->matrix.shape, *words = output->alignment->word_matrix.shape;
    return (int64_t)tokens[0] * tokens[1] + (int64_t)words[0] * words[1];
}

sl_status sl_job_count_matrices(sl_job *job, const sl_sentence *sentence, sl_error *error) {
    int64_t cells = matrix_cells(&sentence->best);
    for (int at = 0; at < sentence->alternative_count; at++)
        cells += matrix_cells(&sentence->alternatives[at]);
    return sl_job_count_numbers(job, cells, error);
}

/* Whether an item would fail like this in any request, at any time. */
static bool is_own_fault(const sl_job *job, sl_status status) {
    return (status == SL_INVALID || status == SL_TOO_LARGE || status == SL_BAD_MODEL) &&
           job->numbers <= job->context->limits->reply_numbers;
}

/* Tells the budget's refusal from the system's. Trying again is no use when the job itself fills the budget.
 */
static void explain_shortage(const sl_job *job, sl_error *error) {
    if (error->status == SL_NO_MEMORY && job->budget.refused)
        (void)sl_fail_full_budget(&job->budget, error);
    const sl_job *whole = job;
    while (whole->parent)
        whole = whole->parent;
    size_t limit = job->budget.limit, own = whole->budget.used + whole->request.reserved;
    if (error->status == SL_BUSY && job->context->budget->used <= own + limit / 8)
        sl_error_set(error, SL_TOO_LARGE,
                     "the request needs more memory than the limit of %zu bytes (limits.memory) leaves; send "
                     "less at once, or ask for fewer numbers",
                     limit);
}

void sl_job_fail(sl_job *job, int item, const sl_error *error) {
    pthread_mutex_lock(&job->lock);
    bool is_own = item != SL_WHOLE_JOB && is_own_fault(job, error->status);
    if (is_own && job->request.task != SL_HEADS) { /* whose one report needs every item */
        if (!job->items[item].failed)
            job->items[item].result.error = *error;
        job->items[item].failed = true;
    } else if (!job->budget.closed && !job->progress.done) {
        job->error = *error;
        if (is_own && job->request.item_count > 1)
            sl_error_set(&job->error, error->status, "for text[%d]: %s", item, error->detail);
        explain_shortage(job, &job->error);
        job->budget.closed = true;
        if (job->running_child)
            sl_job_fail(job->running_child, SL_WHOLE_JOB, &job->error);
    }
    pthread_mutex_unlock(&job->lock);
}

static void tell_reader(sl_job *job) {
    if (job->request.stream && job->callback)
        job->callback(job->user, job, false);
}

sl_status sl_job_make_items(sl_job *job, sl_error *error) {
    if (!job->items && !(job->items = SL_NEW(&job->arena, sl_job_item, job->request.item_count)))
        return sl_no_memory(error);
    return SL_OK;
}

void sl_job_accept(sl_job *job) {
    job->prepared = true;
    if (!job->awaited)
        return;
    pthread_mutex_lock(&job->lock);
    job->progress.accepted = true;
    pthread_mutex_unlock(&job->lock);
    if (job->announces)
        tell_reader(job);
}

void sl_job_publish_sentences(sl_job *job, int sentences) {
    pthread_mutex_lock(&job->lock);
    job->progress.sentences = sentences;
    pthread_mutex_unlock(&job->lock);
    if (job->prepared)
        tell_reader(job);
}

void sl_job_publish_steps(sl_job *job, int steps) {
    pthread_mutex_lock(&job->lock);
    job->progress.source = true;
    job->progress.steps = steps;
    pthread_mutex_unlock(&job->lock);
    tell_reader(job);
}

sl_status sl_job_create(const sl_job_context *context, const sl_request *request, sl_job *parent,
                        sl_job **created, sl_error *error) {
    sl_job *job = calloc(1, sizeof *job + (size_t)context->workers * sizeof(sl_share));
    if (!job)
        return sl_no_memory(error);
    *job = (sl_job){
        .context = context,
        .request = *request,
        .budget = {.limit = context->budget->limit, .parent = parent ? &parent->budget : context->budget},
        .parent = parent,
        .owner.budget = &job->budget,
        .queue = {.owner = &job->owner,
                  .shares = (sl_share *)(job + 1),
                  .deadline =
                      parent ? parent->queue.deadline : sl_now() + (double)context->limits->compute_seconds},
        .arena.budget = &job->budget,
        .actions = STAILQ_HEAD_INITIALIZER(job->actions),
        .outgoing = STAILQ_HEAD_INITIALIZER(job->outgoing),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .changed = PTHREAD_COND_INITIALIZER,
        .inbox = STAILQ_HEAD_INITIALIZER(job->inbox),
        .has_turn = true};
    if (!request->has_seed) /* once, so that a child has the same */
        job->request.seed = arc4random();
    job->request.has_seed = true;
    sl_status status =
        sl_scheduler_join(context->scheduler, &job->queue, !parent && request->task != SL_TOKENIZE, error);
    if (status == SL_OK)
        *created = job;
    else
        sl_job_free(job);
    return status;
}

void sl_job_free(sl_job *job) {
    if (!job)
        return;
    for (int index = 0; job->items && index < job->request.item_count; index++) {
        sl_document_free(job->items[index].document);
        sl_arena_free(&job->items[index].record.arena);
        sl_arena_free(&job->items[index].scratch);
    }
    for (sl_job *child = job->children, *next; child; child = next) {
        next = child->sibling;
        sl_job_free(child);
    }
    sl_arena_free(&job->arena);
    sl_resident_drop(job->lease.resident);
    pthread_cond_destroy(&job->changed);
    pthread_mutex_destroy(&job->lock);
    free(job);
}

sl_progress sl_job_progress(sl_job *job) {
    pthread_mutex_lock(&job->lock);
    sl_progress progress = job->progress;
    pthread_mutex_unlock(&job->lock);
    return progress;
}

size_t sl_job_memory(const sl_job *job) {
    return job->budget.used;
}

const sl_error *sl_job_error(const sl_job *job) {
    return &job->error;
}

const sl_model_info *sl_job_model(const sl_job *job) {
    if (job->policy.text.model)
        return &job->policy.text.model->info;
    return job->items && job->request.item_count ? job->items[0].result.model : NULL;
}

const sl_result *sl_job_result(const sl_job *job, int item) {
    return job->items && item >= 0 && item < job->request.item_count ? &job->items[item].result : NULL;
}
