#include "engine/job.h"

#include "base/numbers.h"
#include "base/status.h"
#include "engine/request/edits.h"

#include <inttypes.h>
#include <stdlib.h>

sl_status sl_job_ticket(const sl_job *job, int item, int sentence, sl_ticket *ticket, sl_error *error) {
    *ticket = (sl_ticket){
        .item = item, .sentence = sentence, .plan = *sl_document_plan(job->items[item].document, sentence)};
    SL_TRY(sl_policy_search(&job->policy, &ticket->plan, &ticket->search, error));
    /* A translation is about as long as its source, and beams share all but their last few tokens. */
    const sl_search_options *search = &ticket->search;
    int expected = SL_MAX(ticket->plan.source.count, SL_MAX(search->forced.count, search->min_tokens));
    ticket->positions = SL_MIN(expected, search->max_tokens) + (search->whole ? 0 : 2 * search->beam);
    return SL_OK;
}

static sl_status too_many_numbers(const sl_job *job, int64_t numbers, sl_error *error) {
    return sl_fail(error, SL_TOO_LARGE,
                   "the reply would hold at least %" PRId64 " numbers, and the limit is %" PRId64
                   " (--max-reply-numbers); %s",
                   numbers, job->policy.text.limits->reply_numbers,
                   job->request.task == SL_INSPECT
                       ? "name fewer in layers, heads or include, or send less text"
                       : "set matrix to false, or send less text");
}

sl_status sl_job_count_numbers(sl_job *job, int64_t added, sl_error *error) {
    int64_t numbers = atomic_fetch_add(&job->numbers, added) + added;
    return numbers > job->policy.text.limits->reply_numbers ? too_many_numbers(job, numbers, error) : SL_OK;
}

static int64_t matrix_cells(const sl_output *output) {
    if (!output->alignment || !output->alignment->matrix.values)
        return 0;
    const int *tokens = output->alignment->matrix.shape, *words = output->alignment->word_matrix.shape;
    return (int64_t)tokens[0] * tokens[1] + (int64_t)words[0] * words[1];
}

sl_status sl_job_publish(sl_job *job, int index, sl_error *error) {
    sl_job_item *item = &job->items[index];
    int final_count = 0;
    SL_TRY(sl_document_publish(item->document, &final_count, error));
    int64_t cells = 0;
    for (; item->published < final_count; item->published++) {
        const sl_sentence *sentence = &item->result.sentences[item->published];
        cells += matrix_cells(&sentence->best);
        for (int at = 0; at < sentence->alternative_count; at++)
            cells += matrix_cells(&sentence->alternatives[at]);
    }
    SL_TRY(sl_job_count_numbers(job, cells, error));
    if (index == 0)
        job->progress.sentences = final_count;
    return SL_OK;
}

/* Whether an item would fail like this in any request, at any time. */
static bool is_own_fault(const sl_job *job, sl_status status) {
    return (status == SL_INVALID || status == SL_TOO_LARGE || status == SL_BAD_MODEL) &&
           job->numbers <= job->policy.text.limits->reply_numbers;
}

/* Trying again is no use when it is the job itself that fills the budget. */
static sl_status blame_size(const sl_job *job, sl_error *error) {
    size_t limit = job->budget.limit, own = job->budget.used + job->request.reserved;
    if (error->status != SL_BUSY || job->budget.parent->used > own + limit / 8)
        return error->status;
    return sl_fail(
        error, SL_TOO_LARGE,
        "the request needs more memory than the limit of %zu bytes (--max-memory) leaves; send less at "
        "once, or ask for fewer numbers",
        limit);
}

static void stop_locked(sl_job *job, const sl_error *error) {
    if (!job->stopped && !job->progress.done) {
        job->error = *error;
        blame_size(job, &job->error);
        job->stopped = true;
    }
}

void sl_job_stop(sl_job *job, const sl_error *error) {
    pthread_mutex_lock(&job->lock);
    stop_locked(job, error);
    pthread_mutex_unlock(&job->lock);
}

void sl_job_fail_item_locked(sl_job *job, int index, const sl_error *error) {
    if (!is_own_fault(job, error->status)) {
        stop_locked(job, error);
    } else if (!job->items[index].failed) {
        job->items[index].result.error = *error;
        job->items[index].failed = true;
    }
}

void sl_job_fail_item(sl_job *job, int index, const sl_error *error) {
    pthread_mutex_lock(&job->lock);
    sl_job_fail_item_locked(job, index, error);
    pthread_mutex_unlock(&job->lock);
}

void sl_job_end(sl_job *job) {
    sl_job_callback *callback = job->callback;
    void *user = job->user;
    pthread_mutex_lock(&job->lock);
    job->progress.source |= !job->stopped && job->request.item_count && !job->items[0].failed;
    job->progress.done = true;
    pthread_cond_broadcast(&job->ended);
    pthread_mutex_unlock(&job->lock);
    if (callback)
        callback(user, job, true);
}

/* Fails the item and gives SL_OK, or leaves the failure to the whole request. */
static sl_status blame_item(sl_job *job, int index, sl_status status, const sl_error *error) {
    if (status == SL_OK || !is_own_fault(job, status))
        return status;
    sl_job_fail_item(job, index, error);
    return SL_OK;
}

static sl_status create_documents(sl_job *job, int *sentence_count, sl_error *error) {
    const sl_limits *limits = job->policy.text.limits;
    int64_t sentences = 0, tokens = 0;
    for (int index = 0; index < job->request.item_count; index++) {
        sl_job_item *item = &job->items[index];
        sl_status status =
            sl_document_create(&job->policy.text, index, &item->result, &item->document, error);
        SL_TRY(blame_item(job, index, status, error));
        if (item->failed)
            continue;
        sentences += item->result.sentence_count;
        tokens += sl_document_tokens(item->document);
        if (sentences > limits->sentences)
            return sl_fail(error, SL_TOO_LARGE,
                           "text has more sentences than the limit of %" PRId64
                           " in a request (--max-sentences); send it in parts",
                           limits->sentences);
        if (tokens > limits->request_tokens)
            return sl_fail(error, SL_TOO_LARGE,
                           "text has more tokens than the limit of %" PRId64
                           " in a request (--max-request-tokens); send it in parts",
                           limits->request_tokens);
    }
    *sentence_count = (int)sentences;
    return SL_OK;
}

/* `ticket` is NULL when there is nothing to run. */
static sl_status start_record(sl_job *job, sl_job_item *item, const sl_ticket *ticket, sl_error *error) {
    if (ticket) {
        const sl_search_options *search = &ticket->search;
        int length = ticket->plan.source.count;
        int least_steps =
            SL_MIN(SL_MAX(SL_MAX(search->forced.count, search->min_tokens), 1), search->max_tokens);
        int64_t numbers = sl_record_numbers(&job->policy, length, least_steps);
        SL_TRY(sl_edits_fit(job->policy.edits, length, &job->arena, &item->edits, error));
        if (numbers > job->policy.text.limits->reply_numbers)
            return too_many_numbers(job, numbers, error);
    }
    return sl_record_start(&item->record, &job->policy, item->result.sentences,
                           ticket ? ticket->search.max_tokens : 0, error);
}

static sl_status queue_sentences(sl_job *job, int index, sl_error *error) {
    sl_job_item *item = &job->items[index];
    int count = job->ticket_count;
    for (int sentence = 0; job->request.task != SL_TOKENIZE && sentence < item->result.sentence_count;
         sentence++)
        if (sl_document_plan(item->document, sentence)->source.values)
            SL_TRY(sl_job_ticket(job, index, sentence, &job->tickets[count++], error));
    if (job->request.task == SL_INSPECT)
        SL_TRY(start_record(job, item, count > job->ticket_count ? &job->tickets[count - 1] : NULL, error));
    SL_TRY(sl_job_publish(job, index, error));
    job->ticket_count = count;
    return SL_OK;
}

static sl_status fill(sl_job *job, const sl_job_setting *setting, sl_error *error) {
    sl_arena *arena = &job->arena;
    SL_TRY(sl_policy_check(&job->request, setting->model, setting->profile, setting->limits, arena,
                           &job->policy, error));
    if (!(job->items = SL_NEW(arena, sl_job_item, job->request.item_count)) ||
        !(job->shares = SL_NEW(arena, sl_share, setting->workers)))
        return sl_fail_allocation(arena, error);
    int sentence_count = 0;
    SL_TRY(create_documents(job, &sentence_count, error));
    if (!(job->tickets = SL_NEW(arena, sl_ticket, sentence_count)))
        return sl_fail_allocation(arena, error);
    for (int index = 0; index < job->request.item_count; index++)
        if (!job->items[index].failed)
            SL_TRY(blame_item(job, index, queue_sentences(job, index, error), error));
    return SL_OK;
}

sl_status sl_job_create(const sl_request *request, const sl_job_setting *setting, sl_job **created,
                        sl_error *error) {
    sl_job *job = malloc(sizeof *job);
    if (!job)
        return sl_no_memory(error);
    *job = (sl_job){.request = *request,
                    .budget = {.limit = setting->budget->limit, .parent = setting->budget},
                    .arena.budget = &job->budget,
                    .lock = PTHREAD_MUTEX_INITIALIZER,
                    .ended = PTHREAD_COND_INITIALIZER};
    sl_status status = fill(job, setting, error);
    if (status != SL_OK) {
        status = blame_size(job, error);
        sl_job_free(job);
        return status;
    }
    *created = job;
    return SL_OK;
}

void sl_job_free(sl_job *job) {
    if (!job)
        return;
    for (int index = 0; job->items && index < job->request.item_count; index++) {
        sl_document_free(job->items[index].document);
        sl_arena_free(&job->items[index].record.arena);
    }
    sl_arena_free(&job->arena);
    pthread_cond_destroy(&job->ended);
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
    return &job->policy.text.model->info;
}

const sl_result *sl_job_result(const sl_job *job, int item) {
    return item >= 0 && item < job->request.item_count ? &job->items[item].result : NULL;
}
