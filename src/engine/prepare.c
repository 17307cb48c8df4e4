#include "engine/prepare.h"

#include "base/status.h"
#include "engine/inspect/patches.h"
#include "engine/sentences.h"
#include "engine/turns.h"

#include <inttypes.h>

/* The text in a reply may be this many bytes, and this many times the request's own. */
enum {
    REPLY_TEXT_BYTES = 28000000,
    REPLY_TEXT_GROWTH = 12
};

/* Every text is read and counted before any is queued, so that a request past a limit costs no more. */
typedef struct {
    sl_action action;
    int read, queued; /* items */
    int64_t text_bytes;
} preparation;

static int64_t count_text_bytes(const sl_request *request) {
    int64_t bytes = 0;
    for (int index = 0; index < request->item_count; index++)
        bytes += (int64_t)request->items[index].text.length;
    return bytes;
}

static sl_status count_item(sl_job *job, const preparation *state, const sl_job_item *item, sl_error *error) {
    const sl_limits *limits = job->context->limits;
    job->tally.sentences += item->result.sentence_count;
    if (job->tally.sentences > limits->sentences)
        return sl_fail(error, SL_TOO_LARGE,
                       "text has more sentences than the limit of %" PRId64
                       " in a request (limits.sentences); send it in parts",
                       limits->sentences);
    SL_TRY(sl_job_count_tokens(job, sl_document_tokens(item->document), error));
    job->tally.reply_bytes += sl_document_reply_bytes(item->document);
    int64_t most_bytes = REPLY_TEXT_BYTES + REPLY_TEXT_GROWTH * state->text_bytes;
    if (job->tally.reply_bytes > most_bytes)
        return sl_fail(error, SL_TOO_LARGE,
                       "the reply would hold about %" PRId64
                       " bytes of text, and the limit for this request is %" PRId64
                       "; ask for fewer in n_best, or set alignment to false",
                       job->tally.reply_bytes, most_bytes);
    return SL_OK;
}

static sl_status read_some(sl_job *job, preparation *state, sl_error *error) {
    int index = state->read;
    sl_job_item *item = &job->items[index];
    bool more = true;
    sl_status status =
        item->document ? sl_document_prepare(item->document, &more, error)
                       : sl_document_create(&job->policy.text, index, &item->result, &item->document, error);
    if (status != SL_OK) {
        sl_job_fail(job, index, error);
        sl_document_free(item->document);
        item->document = NULL;
        item->result = (sl_result){.error = item->result.error};
    }
    state->read += status != SL_OK || !more;
    return status != SL_OK || more ? SL_OK : count_item(job, state, item, error);
}

static sl_status accept(sl_job *job, sl_action *action, bool *more, sl_error *error) {
    (void)action, (void)more, (void)error;
    sl_job_accept(job);
    return SL_OK;
}

static sl_status prepare_some(sl_job *job, sl_action *action, bool *more, sl_error *error) {
    preparation *state = SL_CONTAINER(action, preparation, action);
    int count = job->request.item_count;
    *more = state->queued < count;
    if (state->read < count)
        return read_some(job, state, error);
    if (*more) {
        int index = state->queued++;
        if (job->items[index].failed)
            return SL_OK;
        sl_document_set_reverse(job->items[index].document, job->items[index].reverse);
        if (sl_job_queue_sentences(job, index, error) != SL_OK)
            sl_job_fail(job, index, error);
        return SL_OK;
    }
    action->perform = accept; /* behind the publishing of what needs no model, which may yet be too much */
    sl_job_defer(job, action);
    return SL_OK;
}

/* A model that takes any language on a side does not know which it was given. */
static void sign_results(sl_job *job) {
    const sl_frame *frame = &job->policy.text.frame;
    const sl_request *request = &job->request;
    for (int index = 0; index < request->item_count; index++) {
        sl_result *result = &job->items[index].result;
        result->model = &job->policy.text.model->info;
        result->source_lang = frame->source_code ? frame->source_code : request->source_lang;
        result->target_lang = frame->target_code ? frame->target_code : request->target_lang;
    }
}

static sl_status prepare(sl_job *job, sl_action *action, bool *more, sl_error *error) {
    (void)action, (void)more;
    const sl_resident *resident = job->lease.resident;
    if (!resident) { /* one that gave up waiting has failed already, and does not come here */
        *error = job->lease.error;
        return error->status;
    }
    sl_arena *arena = &job->arena;
    SL_TRY(sl_policy_check(&job->request, resident->model, resident->profile, job->context->limits, arena,
                           &job->policy, error));
    SL_TRY(sl_job_make_items(job, error));
    preparation *state = SL_NEW(arena, preparation, 1);
    if (!state)
        return sl_no_memory(error);
    sign_results(job);
    state->text_bytes = count_text_bytes(job->parent ? &job->parent->request : &job->request);
    SL_TRY(sl_patches_prepare(job, error));
    state->action = (sl_action){.perform = prepare_some, .item = SL_WHOLE_JOB};
    sl_job_defer(job, &state->action);
    return SL_OK;
}

static void on_settled(sl_lease *lease) {
    sl_job *job = SL_CONTAINER(lease, sl_job, lease);
    sl_job_resume(job, &job->first);
}

sl_status sl_job_prepare(sl_job *job, int model, sl_error *error) {
    sl_registry *registry = job->context->registry;
    const sl_model *listed = sl_registry_models(registry).list[model];
    if (listed->info.is_outline) { /* a request that is wrong on its face costs no load */
        sl_frame frame;
        const sl_request *request = &job->request;
        SL_TRY(sl_policy_check_form(request, job->context->limits, error));
        SL_TRY(sl_model_frame(listed, request->source_lang, request->target_lang, request->prompt, &frame,
                              error));
    }
    job->lease = (sl_lease){.model = model,
                            .deadline = job->queue.deadline,
                            .unwanted = &job->budget.closed,
                            .settled = on_settled};
    job->first.perform = prepare;
    if (sl_registry_acquire(registry, &job->lease))
        sl_job_defer(job, &job->first);
    else
        sl_job_await(job);
    return SL_OK;
}
