#include "engine/inspect/aside.h"

#include "base/status.h"

static bool keep_ids(sl_arena *arena, sl_ints *ids) {
    return !ids->values || (ids->values = (const int32_t *)sl_arena_copy(
                                arena, ids->values, (size_t)ids->count * sizeof(int32_t)));
}

static sl_status make_plan(sl_job *job, sl_document *document, sl_sequence_plan *plan, sl_error *error) {
    for (bool more = true; more;)
        SL_TRY(sl_document_prepare(document, &more, error));
    const sl_sequence_plan *made = sl_document_plan(document, 0);
    *plan = (sl_sequence_plan){.source = made->source,
                               .forced = made->forced,
                               .whole = made->whole,
                               .max_tokens = made->max_tokens,
                               .stop_loops = made->stop_loops};
    if (!keep_ids(&job->arena, &plan->source) || !keep_ids(&job->arena, &plan->forced))
        return sl_no_memory(error);
    sl_search_options options;
    return plan->source.values ? sl_policy_search(&job->policy, plan, &options, error) : SL_OK;
}

sl_status sl_aside_read(sl_job *job, const sl_item *item, const char *field, sl_sequence_plan *plan,
                        sl_error *error) {
    sl_request request = job->request;
    request.items = item;
    request.item_count = 1;
    sl_document_options options = job->policy.text;
    options.request = &request;
    sl_result result = {0};
    sl_document *document;
    sl_status status = sl_document_create(&options, 0, &result, &document, error);
    if (status == SL_OK)
        status = make_plan(job, document, plan, error);
    sl_document_free(document);
    if (status == SL_INVALID || status == SL_TOO_LARGE)
        sl_error_set(error, status, "%s: %s", field, error->detail);
    return status;
}
