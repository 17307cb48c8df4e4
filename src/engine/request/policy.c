#include "engine/request/policy.h"

#include "base/numbers.h"
#include "base/status.h"
#include "engine/request/analysis.h"
#include "engine/request/edits.h"
#include "engine/request/indices.h"
#include "engine/request/item.h"
#include "engine/request/sample.h"
#include "translate/align/project.h"
#include "translate/document/shared.h"
#include "translate/format/format.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum {
    DEFAULT_CANDIDATES = 5,
    MOST_LENGTH_PENALTY = 10, /* beyond it, length to that power leaves float32 */
};

#define SEQUENCE_LIMIT "the model's own, or limits.sequence_tokens"

static sl_status check_count(const char *field, int count, int64_t limit, const char *setting,
                             sl_error *error) {
    if (count < 0)
        return sl_fail(error, SL_INVALID, "%s is %d; give a positive number, or leave it out", field, count);
    if (count > limit)
        return sl_fail(error, SL_TOO_LARGE, "%s is %d, and the limit is %" PRId64 " (%s); ask for fewer",
                       field, count, limit, setting);
    return SL_OK;
}

static sl_status check_list(const char *field, const void *list, int count, int64_t limit,
                            const char *setting, sl_error *error) {
    if (count < 0 || (count > 0 && !list))
        return sl_fail(error, SL_INVALID, "%s: the list is missing or its length is negative", field);
    if (count > limit)
        return sl_fail(error, SL_TOO_LARGE,
                       "%s has %d entries, and the limit is %" PRId64 " (%s); send fewer at once", field,
                       count, limit, setting);
    return SL_OK;
}

static sl_status check_spans(const sl_request *request, int at, sl_error *error) {
    const sl_item *item = &request->items[at];
    if (!item->spans.values && !item->spans.count)
        return SL_OK;
    if ((request->task != SL_TRANSLATE && request->task != SL_ALIGN) || !item->text.bytes)
        return sl_fail(error, SL_INVALID, "spans are of use only to SL_TRANSLATE and SL_ALIGN, with a text");
    char field[sizeof "spans[2147483647]"] = "spans";
    if (request->item_count > 1)
        snprintf(field, sizeof field, "spans[%d]", at);
    return sl_spans_check(item->spans, item->text, request->offsets, field, error);
}

/* What needs no model to be wrong, and so is refused before a load or a first leg. */
static sl_status check_search(const sl_request *request, const sl_limits *limits, sl_error *error) {
    SL_TRY(check_count("beam_size", request->beam_size, limits->beam, "limits.beam", error));
    SL_TRY(check_count("n_best", request->n_best, limits->beam, "limits.beam", error));
    if (request->has_length_penalty && !(fabsf(request->length_penalty) <= MOST_LENGTH_PENALTY))
        return sl_fail(error, SL_INVALID, "length_penalty is %g; give a number from %d to %d",
                       request->length_penalty, -MOST_LENGTH_PENALTY, MOST_LENGTH_PENALTY);
    return SL_OK;
}

sl_status sl_policy_check_form(const sl_request *request, const sl_limits *limits, sl_error *error) {
    if ((unsigned)request->task > SL_HEADS || (unsigned)request->sample > SL_OFF ||
        (unsigned)request->method >= SL_METHOD_COUNT || request->attentions >> SL_ATTENTION_KINDS ||
        (unsigned)request->guards > SL_OFF || (unsigned)request->alignment > SL_OFF ||
        (unsigned)request->matrix > SL_OFF || (unsigned)request->offsets > SL_UTF16 ||
        (unsigned)request->split > SL_SPLIT_NONE || !sl_format_is_known(request->format) ||
        request->include >= SL_INCLUDE(SL_CAPTURE_COUNT))
        return sl_fail(error, SL_INVALID,
                       "task, sample, method, attentions, guards, alignment, "
                       "matrix, offsets, split or include is none of its type's values");
    SL_TRY(check_list("text", request->items, request->item_count, limits->items, "limits.items", error));
    SL_TRY(check_list("edits", request->edits, request->edit_count, limits->edits, "limits.edits", error));
    SL_TRY(check_list("keep", request->keep, request->keep_count, INT32_MAX, "", error));
    SL_TRY(check_list("glossary", request->glossary, request->glossary_count, INT32_MAX, "", error));
    SL_TRY(check_list("alignment_heads", request->alignment_heads, request->alignment_head_count, INT32_MAX,
                      "", error));
    if (request->stream && request->item_count != 1)
        return sl_fail(error, SL_INVALID, "stream takes one text, and there are %d; send each alone",
                       request->item_count);
    if (request->task != SL_INSPECT && (request->include || request->layers.values || request->heads.values))
        return sl_fail(error, SL_INVALID, "include, layers and heads are of use only to SL_INSPECT");
    if (request->task != SL_INSPECT && request->task != SL_EXPLAIN && request->edit_count)
        return sl_fail(error, SL_INVALID, "edits are of use only to SL_INSPECT and SL_EXPLAIN");
    for (int at = 0; at < request->item_count; at++)
        SL_TRY(check_spans(request, at, error));
    if (request->review && request->task != SL_TRANSLATE && request->task != SL_ALIGN)
        return sl_fail(error, SL_INVALID, "review is of use only to SL_TRANSLATE and SL_ALIGN; leave it out");
    for (int at = 0; at < request->keep_count; at++)
        if (!request->keep[at].bytes || !request->keep[at].length)
            return sl_fail(error, SL_INVALID, "keep[%d] is empty; give the text to carry across", at);
    for (int at = 0; at < request->item_count; at++)
        if (sl_item_check(&request->items[at], request->task, error) != SL_OK)
            return request->item_count > 1 ? sl_fail(error, SL_INVALID, "for text[%d]: %s", at, error->detail)
                                           : SL_INVALID;
    return check_search(request, limits, error);
}

static sl_status settle_search(sl_policy *policy, sl_error *error) {
    const sl_request *request = policy->text.request;
    const sl_limits *limits = policy->text.limits;
    const sl_model_info *info = &policy->text.model->info;
    policy->most_source_tokens = (int)SL_MIN(limits->sequence_tokens, info->max_source_tokens);
    policy->most_target_tokens = (int)SL_MIN(limits->sequence_tokens, info->max_target_tokens);
    SL_TRY(check_count("min_tokens", request->min_tokens, policy->most_target_tokens, SEQUENCE_LIMIT, error));
    SL_TRY(check_count("max_tokens", request->max_tokens, policy->most_target_tokens, SEQUENCE_LIMIT, error));
    if (request->max_tokens && request->min_tokens > request->max_tokens)
        return sl_fail(error, SL_INVALID,
                       "min_tokens is %d, above max_tokens, which is %d; change one of them",
                       request->min_tokens, request->max_tokens);
    SL_TRY(sl_sample_check(request, info, &policy->sampling, error));
    bool samples = policy->sampling.top_k;
    if (!samples && request->beam_size && request->n_best > request->beam_size)
        return sl_fail(error, SL_INVALID,
                       "n_best is %d, above beam_size, which is %d; widen the beam or ask for fewer",
                       request->n_best, request->beam_size);
    if (request->n_best > 1 && request->task != SL_TRANSLATE)
        return sl_fail(error, SL_INVALID, "n_best is of use only to SL_TRANSLATE; leave it out");
    int own_beam = (int)SL_MIN(info->beam_size, limits->beam);
    policy->n_best = SL_MAX(request->n_best, 1);
    policy->beam = samples              ? policy->n_best
                   : request->beam_size ? request->beam_size
                                        : SL_MAX(own_beam, policy->n_best);
    policy->text.beam = policy->beam;
    policy->text.samples = samples;
    policy->length_penalty = request->has_length_penalty ? request->length_penalty : info->length_penalty;
    return SL_OK;
}

static sl_status settle_include(sl_policy *policy, sl_error *error) {
    const sl_request *request = policy->text.request;
    const sl_model_info *info = &policy->text.model->info;
    policy->captures = (sl_capture_plan){.model = policy->text.model, .include = request->include};
    SL_TRY(sl_captures_check(request->include, info, error));
    if (!info->has_attention && request->alignment_head_count)
        return sl_fail(error, SL_INVALID, "alignment_heads: %s has no attention; choose another model",
                       info->id);
    SL_TRY(check_count("candidates", request->candidates, policy->text.limits->candidates,
                       "limits.candidates", error));
    if (request->candidates && !(request->include & SL_INCLUDE(SL_CANDIDATES)))
        return sl_fail(error, SL_INVALID,
                       "candidates is of use only when include names candidates; add it there");
    int most = (int)SL_MIN(policy->text.limits->candidates, info->vocabulary);
    if (request->include & SL_INCLUDE(SL_CANDIDATES))
        policy->captures.candidates =
            SL_MIN(request->candidates ? request->candidates : DEFAULT_CANDIDATES, most);
    return SL_OK;
}

static sl_status select_indices(sl_ints given, int size, const char *field, const char *things,
                                sl_arena *arena, sl_ints *selected, sl_error *error) {
    if (given.values)
        return sl_indices_check(given, size, field, things, arena, selected, error);
    int32_t *all = SL_NEW(arena, int32_t, size);
    if (!all)
        return sl_no_memory(error);
    for (int at = 0; at < size; at++)
        all[at] = at;
    *selected = (sl_ints){all, size};
    return SL_OK;
}

/* The two stacks may differ in size, so the lists are read against each that is reported. */
static sl_status settle_selections(sl_policy *policy, sl_arena *arena, sl_error *error) {
    const sl_request *request = policy->text.request;
    const sl_model_info *info = &policy->text.model->info;
    sl_capture_plan *plan = &policy->captures;
    if (sl_captures_from(plan->include, SL_FROM_ENCODER_HEADS)) {
        SL_TRY(select_indices(request->layers, info->encoder_layers, "layers", "encoder layers", arena,
                              &plan->encoder.layers, error));
        SL_TRY(select_indices(request->heads, info->encoder_heads, "heads", "encoder heads", arena,
                              &plan->encoder.heads, error));
        plan->decoder = plan->encoder;
        if (!(plan->include & SL_INCLUDE(SL_LENS)) && !sl_captures_from(plan->include, SL_FROM_CROSS_HEADS) &&
            !sl_captures_from(plan->include, SL_FROM_DECODER_HEADS))
            return SL_OK;
    }
    SL_TRY(select_indices(request->layers, info->layers, "layers", "layers", arena, &plan->decoder.layers,
                          error));
    return select_indices(request->heads, info->heads, "heads", "heads", arena, &plan->decoder.heads, error);
}

sl_status sl_policy_check(const sl_request *request, const sl_model *model, const sl_profile *profile,
                          const sl_limits *limits, sl_arena *arena, sl_policy *policy, sl_error *error) {
    *policy = (sl_policy){.text = {.request = request,
                                   .limits = limits,
                                   .model = model,
                                   .profile = profile,
                                   .own_profile = profile,
                                   .budget = arena->budget}};
    SL_TRY(sl_policy_check_form(request, limits, error));
    policy->text.guards = request->guards != SL_OFF;
    SL_TRY(sl_model_frame(model, request->source_lang, request->target_lang, request->prompt,
                          &policy->text.frame, error));
    SL_TRY(settle_search(policy, error));
    SL_TRY(settle_include(policy, error));
    SL_TRY(sl_shared_prepare(&policy->text, arena, error));
    for (int at = 0; !profile && at < request->item_count; at++)
        if (request->items[at].spans.count)
            return sl_fail(error, SL_INVALID,
                           "spans: %s has no attention to project them by; use another model",
                           model->info.id);
    if (request->alignment_head_count) {
        SL_TRY(sl_profile_from_heads(model, request->alignment_heads, request->alignment_head_count, arena,
                                     &policy->requested_profile, error));
        policy->text.profile = &policy->requested_profile;
    }
    if (!sl_task_looks_inside(request->task))
        return SL_OK;
    SL_TRY(request->task == SL_INSPECT
               ? settle_selections(policy, arena, error)
               : sl_analysis_check(request, &model->info, &policy->attentions, error));
    return sl_edits_check(request, &model->info, arena, &policy->edits, error);
}

static sl_status check_plan(const sl_policy *policy, const sl_sequence_plan *plan, sl_error *error) {
    const char *field = plan->whole ? "target" : "prefix";
    int vocabulary = policy->text.model->info.vocabulary;
    if (plan->source.count > policy->most_source_tokens)
        return sl_fail(error, SL_TOO_LARGE,
                       "text has %d tokens in one sequence, and the limit is %d (" SEQUENCE_LIMIT
                       "); split it",
                       plan->source.count, policy->most_source_tokens);
    if (plan->forced.count > policy->most_target_tokens)
        return sl_fail(error, SL_TOO_LARGE,
                       "%s has %d tokens, and the limit is %d (" SEQUENCE_LIMIT "); shorten it", field,
                       plan->forced.count, policy->most_target_tokens);
    if (plan->whole && !plan->forced.count)
        return sl_fail(error, SL_INVALID, "target_ids is empty; give at least one id");
    for (int at = 0; at < plan->forced.count; at++)
        if (plan->forced.values[at] < 0 || plan->forced.values[at] >= vocabulary)
            return sl_fail(error, SL_INVALID, "%s_ids holds %d; the model's ids run from 0 to %d", field,
                           plan->forced.values[at], vocabulary - 1);
    return SL_OK;
}

/* The request counts tokens after a prefix, as max_new_tokens does; the model counts them all. */
static void settle_lengths(const sl_policy *policy, const sl_sequence_plan *plan,
                           sl_search_options *options) {
    const sl_request *request = policy->text.request;
    const sl_model_info *info = &policy->text.model->info;
    bool has_min = request->has_min_tokens || request->min_tokens;
    int ample = options->prompt + 3 * plan->source.count + 32;
    int most = info->max_tokens ? info->max_tokens : ample;
    if (plan->max_tokens)
        most = SL_MIN(most, options->prompt + plan->max_tokens);
    options->min_tokens = has_min ? options->prompt + request->min_tokens : info->min_tokens;
    if (request->max_tokens)
        most = options->prompt + request->max_tokens;
    else
        most = SL_MAX(most, SL_MAX(options->min_tokens, plan->forced.count + 1));
    options->max_tokens = SL_MIN(most, policy->most_target_tokens);
}

sl_status sl_policy_search(const sl_policy *policy, const sl_sequence_plan *plan, sl_search_options *options,
                           sl_error *error) {
    SL_TRY(check_plan(policy, plan, error));
    const sl_generation *generation = &policy->text.model->generation;
    sl_task task = policy->text.request->task;
    sl_ints forced = plan->forced;
    bool has_prefix = forced.count > (policy->text.frame.forced_first >= 0);
    bool whole = plan->whole || (has_prefix && forced.values[forced.count - 1] == generation->end);
    *options = (sl_search_options){
        .start = policy->text.frame.start,
        .forced = forced,
        .whole = whole,
        .prompt = has_prefix ? forced.count : 0,
        .beam = whole ? 1 : SL_MAX(policy->beam, plan->beam),
        .n_best = whole ? 1 : SL_MAX(policy->n_best, plan->beam),
        .max_tokens = forced.count,
        .length_penalty = policy->length_penalty,
        .banned = plan->banned,
        .steering = plan->steering,
        .stop_loops = plan->stop_loops && !whole,
        .candidates = policy->captures.candidates,
        .full_head = policy->captures.candidates || policy->captures.include & SL_INCLUDE(SL_LENS) ||
                     task == SL_EXPLAIN || task == SL_HEADS,
        .keep_positions = plan->needs_attention || sl_task_looks_inside(policy->text.request->task),
        .sampling = policy->sampling.top_k && !whole ? &policy->sampling : NULL,
        .seed = policy->text.request->seed};
    if (whole)
        return SL_OK;
    settle_lengths(policy, plan, options);
    if (plan->resumed.count > forced.count)
        options->forced = plan->resumed;
    /* With room for one token, a forced end wins over a forced beginning. */
    if (options->max_tokens == 1 && !has_prefix && generation->forced_last >= 0)
        options->forced.count = 0;
    return SL_OK;
}
