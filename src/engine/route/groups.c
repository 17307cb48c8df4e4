#include "engine/route/groups.h"

#include "base/status.h"
#include "engine/route/child.h"
#include "engine/route/reverse.h"
#include "engine/turns.h"
#include "translate/pivot/join.h"
#include "translate/pivot/legs.h"
#include "translate/pivot/unchanged.h"

/* Its one action changes what it performs as the group at hand moves on. */
typedef struct {
    sl_action action;
    sl_group *group, *end;
    sl_job *first, *last; /* the group's children */
    int *places;          /* [group->count]: each item's index in `first` */
    int item, sentence;   /* the next to finish */
    sl_pivot *pivot;
    sl_unchanged_review unchanged;
} progress;

static sl_status start_group(sl_job *job, sl_action *action, bool *more, sl_error *error);

static progress *progress_of(sl_action *action) {
    return SL_CONTAINER(action, progress, action);
}

static sl_status next_group(progress *state, bool *more) {
    *state = (progress){.action = state->action, .group = state->group + 1, .end = state->end};
    state->action.perform = start_group;
    *more = state->group < state->end;
    return SL_OK;
}

/* False when the child failed that item, which then fails in the job too. */
static bool has_succeeded(sl_job *job, int index, const sl_job *child, int place) {
    const sl_job_item *item = &child->items[place];
    if (item->failed)
        sl_job_fail(job, index, &item->result.error);
    return !item->failed;
}

static sl_status take_results(sl_job *job, sl_action *action, bool *more, sl_error *error) {
    progress *state = progress_of(action);
    SL_TRY(sl_child_status(state->last, error));
    job->tally = state->last->tally;
    job->numbers = state->last->numbers;
    job->operations = state->last->operations;
    for (int at = 0; at < state->group->count; at++) {
        sl_result *result = &job->items[state->group->items[at]].result;
        float detection = result->detection;
        if (has_succeeded(job, state->group->items[at], state->last, at))
            *result = state->last->items[at].result;
        result->detection = detection;
    }
    return next_group(state, more);
}

static sl_status start_joining(sl_job *job, progress *state, sl_error *error) {
    int index = state->group->items[state->item];
    const sl_result *first = &state->first->items[state->places[state->item]].result;
    const sl_result *last = &state->last->items[state->item].result;
    sl_result *joined = &job->items[index].result;
    state->pivot =
        sl_pivot_create(&job->request, &job->request.items[index], first, last, &job->arena, joined);
    state->sentence = 0;
    return state->pivot ? SL_OK : sl_no_memory(error);
}

static sl_status join_some(sl_job *job, sl_action *action, bool *more, sl_error *error) {
    progress *state = progress_of(action);
    SL_TRY(sl_child_status(state->last, error));
    if (state->item == state->group->count) {
        job->tally = state->first->tally;
        job->tally.reply_bytes = state->last->tally.reply_bytes;
        return next_group(state, more);
    }
    *more = true;
    int index = state->group->items[state->item];
    const sl_result *joined = &job->items[index].result;
    if (!state->pivot && has_succeeded(job, index, state->last, state->item))
        return start_joining(job, state, error);
    if (state->pivot && state->sentence < joined->sentence_count) {
        if (!sl_pivot_join(state->pivot, state->sentence))
            return sl_no_memory(error);
        return sl_job_count_matrices(job, &joined->sentences[state->sentence++], error);
    }
    if (state->pivot && index == 0)
        sl_job_publish_sentences(job, joined->sentence_count);
    state->pivot = NULL;
    state->item++;
    return SL_OK;
}

static sl_status start_last_leg(sl_job *job, sl_action *action, bool *more, sl_error *error) {
    progress *state = progress_of(action);
    sl_group *group = state->group;
    SL_TRY(sl_child_status(state->first, error));
    sl_item *items = SL_NEW(&job->arena, sl_item, group->count);
    if (!items || !(state->places = SL_NEW(&job->arena, int, group->count)))
        return sl_no_memory(error);
    int count = 0;
    sl_request request = sl_last_leg_request(&job->request);
    for (int at = 0; at < group->count; at++) {
        int index = group->items[at];
        if (!has_succeeded(job, index, state->first, at))
            continue;
        if (!sl_last_leg_keep_terms(&request, &state->first->items[at].result, &job->arena))
            return sl_no_memory(error);
        items[count] = sl_last_leg_item(&job->request.items[index], &state->first->items[at].result);
        state->places[count] = at;
        group->items[count++] = index;
    }
    if (!(group->count = count))
        return next_group(state, more);
    request.items = items;
    request.item_count = count;
    request.source_lang = SL_PIVOT;
    request.target_lang = group->target_lang;
    action->perform = join_some;
    return sl_job_spawn(job, &request, sl_job_prepare_both_ways, group->route.last, action, &state->last,
                        error);
}

static sl_status leave_some_unchanged(sl_job *job, sl_action *action, bool *more, sl_error *error) {
    progress *state = progress_of(action);
    const sl_group *group = state->group;
    if (state->item == group->count)
        return next_group(state, more);
    *more = true;
    int index = group->items[state->item];
    sl_result *result = &job->items[index].result;
    if (sl_unchanged_review_goes_on(&state->unchanged)) { /* a reviewed word counts as a token */
        int words = 0;
        SL_TRY(sl_unchanged_review_some(&state->unchanged, &job->arena, &words, error));
        SL_TRY(sl_job_count_tokens(job, words, error));
    } else {
        result->source_lang = group->source_lang;
        result->target_lang = group->target_lang;
        if (sl_leave_unchanged(&job->request, &job->request.items[index], &job->arena, result,
                               &state->unchanged, error) != SL_OK)
            sl_job_fail(job, index, error);
    }
    if (sl_unchanged_review_goes_on(&state->unchanged))
        return SL_OK;
    if (index == 0)
        sl_job_publish_sentences(job, result->sentence_count);
    state->item++;
    return SL_OK;
}

static sl_status start_group(sl_job *job, sl_action *action, bool *more, sl_error *error) {
    progress *state = progress_of(action);
    const sl_group *group = state->group;
    if (group->refusal) {
        for (int at = 0; at < group->count; at++)
            sl_job_fail(job, group->items[at], group->refusal);
        return next_group(state, more);
    }
    if (group->route.last == SL_NO_MODEL) {
        action->perform = leave_some_unchanged;
        *more = true;
        return SL_OK;
    }
    bool pivots = group->route.first != SL_NO_MODEL;
    sl_item *items = SL_NEW(&job->arena, sl_item, group->count);
    if (!items)
        return sl_no_memory(error);
    for (int at = 0; at < group->count; at++) {
        const sl_item *item = &job->request.items[group->items[at]];
        items[at] = pivots ? sl_first_leg_item(item) : *item;
    }
    sl_request request = pivots ? sl_first_leg_request(&job->request) : job->request;
    request.items = items;
    request.item_count = group->count;
    request.source_lang = group->source_lang;
    request.target_lang = pivots ? SL_PIVOT : group->target_lang;
    action->perform = pivots ? start_last_leg : take_results;
    return sl_job_spawn(job, &request, sl_job_prepare_both_ways,
                        pivots ? group->route.first : group->route.last, action,
                        pivots ? &state->first : &state->last, error);
}

sl_status sl_job_run_groups(sl_job *job, sl_group *groups, int count, sl_error *error) {
    progress *state = SL_NEW(&job->arena, progress, 1);
    if (!state)
        return sl_no_memory(error);
    *state = (progress){
        .action = {.perform = start_group, .item = SL_WHOLE_JOB}, .group = groups, .end = groups + count};
    if (count)
        sl_job_defer(job, &state->action);
    return SL_OK;
}
