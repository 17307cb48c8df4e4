#include "engine/route/reverse.h"

#include "base/status.h"
#include "engine/prepare.h"
#include "engine/route/child.h"
#include "engine/route/choose.h"
#include "text/unicode.h"

typedef struct {
    sl_action action;
    sl_job *child;
    int model; /* of the job itself */
} waiting;

static bool uses_own_links(const sl_request *request) {
    bool has_pair = false, is_linked = request->alignment != SL_OFF || request->review;
    for (int at = 0; at < request->item_count; at++) {
        has_pair |= request->items[at].target.bytes != NULL;
        is_linked |= request->items[at].spans.count > 0;
    }
    return has_pair && is_linked && !request->prompt.bytes && !request->alignment_head_count;
}

static sl_item turned(const sl_item *item) {
    return item->target.bytes ? (sl_item){.text = item->target, .target = item->text}
                              : (sl_item){.text = SL_TEXT(""), .target = SL_TEXT("")};
}

/* What the request itself is at fault for, the job says in its own words. A reverse model that does not
 * load is done without. */
static sl_status follow(sl_job *job, sl_action *action, bool *more, sl_error *error) {
    (void)more;
    const waiting *state = SL_CONTAINER(action, waiting, action);
    sl_status status = state->child->error.status;
    if (status != SL_INVALID && status != SL_TOO_LARGE && status != SL_BAD_MODEL)
        SL_TRY(sl_child_status(state->child, error));
    SL_TRY(sl_job_make_items(job, error));
    for (int at = 0; status == SL_OK && at < job->request.item_count; at++)
        if (!state->child->items[at].failed && job->request.items[at].target.bytes)
            job->items[at].reverse = &state->child->items[at].result;
    return sl_job_prepare(job, state->model, error);
}

sl_status sl_job_prepare_both_ways(sl_job *job, int model, sl_error *error) {
    const sl_request *request = &job->request;
    if (request->task != SL_ALIGN)
        return sl_job_prepare(job, model, error);
    sl_models models = sl_registry_models(job->context->registry);
    sl_frame frame;
    SL_TRY(sl_policy_check_form(request, job->context->limits, error));
    SL_TRY(sl_model_frame(models.list[model], request->source_lang, request->target_lang, request->prompt,
                          &frame, error));
    const char *source = frame.target_code ? frame.target_code : frame.target_lang;
    const char *target = frame.source_code ? frame.source_code : frame.source_lang;
    bool helps = uses_own_links(request) && frame.translates && source && target;
    int reverse = helps ? sl_choose_exact(models, source, target) : SL_NO_MODEL;
    if (reverse == SL_NO_MODEL)
        return sl_job_prepare(job, model, error);
    sl_item *items = SL_NEW(&job->arena, sl_item, request->item_count);
    waiting *state = SL_NEW(&job->arena, waiting, 1);
    if (!items || !state)
        return sl_no_memory(error);
    for (int at = 0; at < request->item_count; at++)
        items[at] = turned(&request->items[at]);
    sl_request back = {.task = SL_ALIGN,
                       .items = items,
                       .item_count = request->item_count,
                       .source_lang = source,
                       .target_lang = target,
                       .guards = request->guards,
                       .keep = request->keep,
                       .keep_count = request->keep_count,
                       .format = request->format,
                       .matrix = SL_OFF};
    *state = (waiting){.action = {.perform = follow, .item = SL_WHOLE_JOB}, .model = model};
    return sl_job_spawn(job, &back, sl_job_prepare, reverse, &state->action, &state->child, error);
}
