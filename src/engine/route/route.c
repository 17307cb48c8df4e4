#include "engine/route/route.h"

#include "base/status.h"
#include "engine/route/groups.h"
#include "engine/route/reach.h"
#include "engine/route/reverse.h"
#include "engine/turns.h"
#include "text/detect.h"
#include "text/spans.h"
#include "text/unicode.h"
#include "translate/format/format.h"

#include <strings.h>

typedef struct {
    sl_action action;
    sl_candidates candidates;
    const char *target_lang; /* the request's, or else the only one that the candidates write; or NULL */
    sl_language target;      /* the same, where `has_target` */
    bool has_target;
    sl_codes sources; /* from which that can be reached; those that need no pivot come first */
    int direct_sources;
    sl_codes leanings; /* what a short text is taken for */
    sl_group *groups;
    int group_count;
    int detected; /* items */
} routing;

static const sl_model *model_at(const routing *state, int index) {
    return state->candidates.models.list[index];
}

static bool add_codes(sl_job *job, const routing *state, sl_side_name side, const sl_language *other,
                      sl_codes *codes) {
    for (int at = state->candidates.start; at < state->candidates.end; at++)
        if (!sl_codes_add(codes, model_at(state, at), side, other, &job->arena))
            return false;
    return true;
}

static int doubt_of(const char *code, const sl_language *other) {
    sl_language language;
    return sl_language_parse(code, &language) ? sl_language_doubt(&language, other) : SL_UNSERVED;
}

static bool has_pivot(const sl_codes *codes) {
    for (int at = 0; at < codes->count; at++)
        if (!strcmp(codes->codes[at], SL_PIVOT))
            return true;
    return false;
}

static bool find_sources(sl_job *job, routing *state) {
    sl_codes targets = {0};
    if (!state->target_lang) {
        if (!add_codes(job, state, SL_TARGET, NULL, &targets))
            return false;
        state->target_lang = targets.count == 1 && !targets.has_others ? targets.codes[0] : NULL;
        state->has_target = state->target_lang && sl_language_parse(state->target_lang, &state->target);
    }
    if (!add_codes(job, state, SL_SOURCE, state->has_target ? &state->target : NULL, &state->sources))
        return false;
    state->direct_sources = state->sources.count;
    if (state->candidates.is_named || !state->has_target || !has_pivot(&state->sources))
        return true;
    return add_codes(job, state, SL_SOURCE, &(sl_language){.own = SL_PIVOT, .iso = SL_PIVOT},
                     &state->sources);
}

/* The target itself, which the reverse model reads, is no other language to translate from. */
static bool reads_several(const routing *state) {
    int count = state->sources.has_others;
    for (int at = 0; at < state->sources.count && count < 2; at++)
        count += !state->has_target || doubt_of(state->sources.codes[at], &state->target) != SL_NO_DOUBT;
    return count > 1;
}

static bool knows_target(const routing *state) {
    for (int at = state->candidates.start; state->has_target && at < state->candidates.end; at++)
        if (sl_model_doubt(model_at(state, at), &state->target, NULL) < SL_UNSERVED ||
            sl_model_doubt(model_at(state, at), NULL, &state->target) < SL_UNSERVED)
            return true;
    return false;
}

/* Between two scripts of a language, or its twins, a text is translated only by models made for both. */
static bool stays_unchanged(const sl_job *job, const routing *state, const char *source) {
    sl_models models = state->candidates.models;
    if (job->request.task != SL_TRANSLATE || job->request.prompt.bytes || !source || !state->has_target)
        return false;
    int doubt = doubt_of(source, &state->target);
    if (doubt == SL_UNSERVED)
        return false;
    if (doubt == SL_AKIN && !state->candidates.is_named &&
        sl_choose_exact(models, source, SL_PIVOT) != SL_NO_MODEL &&
        sl_choose_exact(models, SL_PIVOT, state->target_lang) != SL_NO_MODEL)
        return false;
    return knows_target(state);
}

static sl_status refuse_pivot(const sl_job *job, const routing *state, const sl_group *group,
                              sl_error *error) {
    const sl_request *request = &job->request;
    const char *field = request->prompt.bytes           ? "prompt"
                        : request->alignment_head_count ? "alignment_heads"
                                                        : NULL;
    if (request->task == SL_TRANSLATE && !field)
        return SL_OK;
    return sl_fail(error, SL_INVALID,
                   "%s: %.40s to %.40s goes through " SL_PIVOT
                   ", and %s one model; ask for each leg by itself: "
                   "%.40s to " SL_PIVOT " (%.200s), then " SL_PIVOT " to %.40s (%.200s)",
                   field ? field : "source_lang, target_lang", group->source_lang, group->target_lang,
                   field ? "this field is for" : "only a translation can use more than", group->source_lang,
                   model_at(state, group->route.first)->info.id, group->target_lang,
                   model_at(state, group->route.last)->info.id);
}

static sl_status route_group(const sl_job *job, const routing *state, sl_group *group, sl_error *error) {
    group->route = (sl_model_route){SL_NO_MODEL, SL_NO_MODEL};
    group->target_lang = state->target_lang;
    if (stays_unchanged(job, state, group->source_lang))
        return SL_OK;
    group->target_lang = job->request.target_lang;
    SL_TRY(sl_choose_route(&state->candidates, group->source_lang, group->target_lang, job->request.prompt,
                           &group->route, error));
    return group->route.first == SL_NO_MODEL ? SL_OK : refuse_pivot(job, state, group, error);
}

static bool is_direct(const sl_group *group) {
    return !group->refusal && group->route.first == SL_NO_MODEL && group->route.last != SL_NO_MODEL;
}

static sl_status check_detected(const sl_job *job, const routing *state, sl_group *group, sl_error *error) {
    sl_frame frame;
    SL_TRY(route_group(job, state, group, error));
    if (!is_direct(group))
        return SL_OK;
    return sl_model_frame(model_at(state, group->route.last), group->source_lang, group->target_lang,
                          job->request.prompt, &frame, error);
}

/* NULL when memory runs out. */
static sl_group *group_of(sl_job *job, routing *state, const char *language) {
    for (int at = 0; at < state->group_count; at++)
        if (!strcmp(state->groups[at].source_lang, language))
            return &state->groups[at];
    if (!(state->groups = sl_grow(&job->arena, state->groups, state->group_count, sizeof(sl_group))))
        return NULL;
    sl_group *group = &state->groups[state->group_count++];
    *group = (sl_group){.source_lang = sl_arena_printf(&job->arena, "%s", language)};
    sl_error *refusal = SL_NEW(&job->arena, sl_error, 1);
    if (!group->source_lang || !refusal)
        return NULL;
    if (check_detected(job, state, group, refusal) != SL_OK) {
        sl_error_set(refusal, refusal->status, "the text's language was detected as %s; %s", language,
                     refusal->detail);
        group->refusal = refusal;
    }
    return group;
}

/* For a text that gives no sign of its language, such as a number. */
static const char *usual_source(const routing *state) {
    if (has_pivot(&state->sources) || (!state->sources.count && state->sources.has_others))
        return SL_PIVOT;
    return state->sources.count ? state->sources.codes[0] : state->target_lang;
}

/* A text that cannot be read gets no guess, and is left for its document to refuse. */
static sl_status guess_language(sl_job *job, const routing *state, sl_text text, sl_guesses *guesses,
                                sl_error *error) {
    sl_arena scratch = {.budget = &job->budget};
    sl_markup markup;
    sl_status status = text.bytes && sl_is_utf8(text)
                           ? sl_format_strip((sl_strip_options){.format = job->request.format, .typed = true},
                                             text, &scratch, &markup, error)
                           : SL_INVALID;
    if (status == SL_OK)
        status = sl_detect(markup.text, state->leanings.codes, state->leanings.count, guesses, error);
    sl_arena_free(&scratch);
    return status == SL_NO_MEMORY ? status : SL_OK;
}

static sl_status go_on(sl_job *job, routing *state, sl_error *error) {
    const sl_group *first = state->groups;
    if (state->group_count == 1 && is_direct(first)) {
        job->request.source_lang = first->source_lang;
        return sl_job_prepare_both_ways(job, first->route.last, error);
    }
    bool is_one_reply = job->request.task == SL_HEADS;
    if (is_one_reply && state->group_count > 1)
        return sl_fail(
            error, SL_INVALID,
            "source_lang: text[%d] was detected as %s and text[%d] as %s, but heads are averaged over "
            "one language; give source_lang",
            first->items[0], first->source_lang, first[1].items[0], first[1].source_lang);
    if (state->group_count == 1 && first->refusal && (job->request.item_count == 1 || is_one_reply)) {
        *error = *first->refusal;
        return error->status;
    }
    return sl_job_run_groups(job, state->groups, state->group_count, error);
}

static sl_status detect_some(sl_job *job, sl_action *action, bool *more, sl_error *error) {
    routing *state = SL_CONTAINER(action, routing, action);
    if (state->detected == job->request.item_count)
        return go_on(job, state, error);
    *more = true;
    int index = state->detected++;
    sl_guesses guesses = {0};
    SL_TRY(guess_language(job, state, job->request.items[index].text, &guesses, error));
    job->items[index].result.detection = guesses.count ? guesses.items[0].confidence : 0;
    sl_group *group = group_of(job, state, guesses.count ? guesses.items[0].language : usual_source(state));
    if (!group || !(group->items = sl_grow(&job->arena, group->items, group->count, sizeof(int))))
        return sl_no_memory(error);
    group->items[group->count++] = index;
    return SL_OK;
}

/* Short texts lean toward what this task can be done in, and a translation toward its target too. */
static sl_status start_detecting(sl_job *job, const routing *settled, sl_error *error) {
    SL_TRY(sl_policy_check_form(&job->request, job->context->limits, error));
    SL_TRY(sl_job_make_items(job, error));
    routing *state = SL_NEW(&job->arena, routing, 1);
    const char **codes = SL_NEW(&job->arena, const char *, settled->sources.count + 1);
    if (!state || !codes)
        return sl_no_memory(error);
    *state = *settled;
    bool translates = job->request.task == SL_TRANSLATE;
    int count = translates ? state->sources.count : state->direct_sources;
    for (int at = 0; at < count; at++)
        codes[at] = state->sources.codes[at];
    if (translates && state->has_target)
        codes[count++] = state->target_lang;
    state->leanings = (sl_codes){.codes = codes, .count = count};
    state->action = (sl_action){.perform = detect_some, .item = SL_WHOLE_JOB};
    sl_job_defer(job, &state->action);
    return SL_OK;
}

static sl_status route_all(sl_job *job, const routing *state, sl_error *error) {
    sl_group routed = {.source_lang = job->request.source_lang, .count = job->request.item_count};
    SL_TRY(route_group(job, state, &routed, error));
    if (is_direct(&routed))
        return sl_job_prepare_both_ways(job, routed.route.last, error);
    SL_TRY(sl_policy_check_form(&job->request, job->context->limits, error));
    SL_TRY(sl_job_make_items(job, error));
    sl_group *group = SL_NEW(&job->arena, sl_group, 1);
    if (!group || !(routed.items = SL_NEW(&job->arena, int, routed.count)))
        return sl_no_memory(error);
    for (int at = 0; at < routed.count; at++)
        routed.items[at] = at;
    *group = routed;
    return sl_job_run_groups(job, group, routed.count > 0, error);
}

static bool is_auto(const char *code) {
    sl_language language;
    return code && sl_language_parse(code, &language) && !strcasecmp(language.own, "auto");
}

static bool reads_only_ids(const sl_request *request) {
    for (int at = 0; at < request->item_count; at++)
        if (!request->items[at].source_ids.values)
            return false;
    for (int at = 0; at < request->edit_count; at++)
        if (request->edits[at].from.text.bytes)
            return false;
    return request->item_count > 0;
}

sl_status sl_job_route(sl_job *job, sl_action *action, bool *more, sl_error *error) {
    (void)action, (void)more;
    sl_request *request = &job->request;
    routing state = {.target_lang = request->target_lang};
    SL_TRY(sl_candidates_find(sl_registry_models(job->context->registry), request->model, &state.candidates,
                              error));
    state.has_target = state.target_lang && sl_language_parse(state.target_lang, &state.target);
    /* Ids hold their task prefix already, so the choice among a model's prefixes need not be made. */
    if (!request->prompt.bytes && !request->target_lang && reads_only_ids(request))
        request->prompt = SL_TEXT("");
    bool asks = is_auto(request->source_lang);
    bool is_open = !request->source_lang && !request->prompt.bytes &&
                   (request->target_lang || state.candidates.end - state.candidates.start == 1);
    if (!asks && !is_open)
        return route_all(job, &state, error);
    if (!find_sources(job, &state))
        return sl_no_memory(error);
    request->source_lang = NULL;
    bool is_reachable =
        request->target_lang ? knows_target(&state) : state.sources.count || state.sources.has_others;
    if (request->item_count && is_reachable && (asks || reads_several(&state)))
        return start_detecting(job, &state, error);
    return route_all(job, &state, error);
}
