/* Occlusion: the output is replayed with each source token hidden in turn. A contrast shares the output's
 * tokens up to the first that differs, so the same replays give its log-probability there. */
#include "base/numbers.h"
#include "base/status.h"
#include "engine/inspect/aside.h"
#include "engine/inspect/explain/explanation.h"
#include "engine/inspect/explain/methods.h"

typedef struct {
    sl_ints contrast;
    float *log_odds; /* [source + 1]: in each replay, the last of which hides nothing */
} occluding;

static double cost(const sl_analysis *analysis, int length, int steps) {
    const occluding *work = analysis->state;
    return (length + (work->contrast.values ? 2 : 1)) * sl_analysis_pass_cost(analysis, length, steps);
}

static sl_status find_difference(const sl_analysis *analysis, sl_ints target, sl_error *error) {
    sl_ints contrast = ((const occluding *)analysis->state)->contrast;
    int step = 0, shared = SL_MIN(target.count, contrast.count);
    while (step < shared && target.values[step] == contrast.values[step])
        step++;
    if (step == shared)
        return sl_fail(error, SL_INVALID,
                       "contrast is the same as the target in each of their first %d tokens; give one that "
                       "differs from it",
                       shared);
    sl_explanation *explanation = analysis->sentence->explanation;
    int32_t id = contrast.values[step];
    explanation->contrast_step = step;
    explanation->contrast =
        (sl_candidate){sl_tokenizer_piece(analysis->model->tokenizers[SL_TARGET], id), id, 0};
    return SL_OK;
}

static sl_status check(sl_analysis *analysis, const sl_sequence *sequence, sl_error *error) {
    const sl_item *item = &analysis->job->request.items[analysis->item];
    occluding *work = analysis->state = SL_NEW(&analysis->job->arena, occluding, 1);
    if (!work)
        return sl_no_memory(error);
    SL_TRY(sl_explanation_start(analysis, sequence, error));
    if (!sequence)
        return SL_OK;
    int seen = 0;
    for (int position = 0; position < sequence->ids.count && seen < 2; position++)
        seen += !sl_edits_occlude(sequence->probe.edits, position);
    if (seen < 2)
        return sl_fail(error, SL_INVALID,
                       "method: the model sees one source token, so occlusion would hide everything; give a "
                       "longer text, or occlude fewer");
    if (!item->contrast.bytes)
        return SL_OK;
    sl_sequence_plan plan;
    SL_TRY(sl_aside_read(
        analysis->job,
        &(sl_item){.text = item->text, .source_ids = item->source_ids, .target = item->contrast}, "contrast",
        &plan, error));
    work->contrast = plan.forced;
    return sequence->options.whole ? find_difference(analysis, sequence->options.forced, error) : SL_OK;
}

static sl_status begin(sl_analysis *analysis, sl_error *error) {
    occluding *work = analysis->state;
    analysis->replays = analysis->source.count;
    if (work->contrast.values) {
        SL_TRY(find_difference(analysis, analysis->target, error));
        if (!(work->log_odds = SL_NEW(analysis->scratch, float, ++analysis->replays)))
            return sl_no_memory(error);
    }
    return sl_explanation_make_room(analysis, error);
}

static void vary(const sl_analysis *analysis, int index, sl_replay *replay) {
    const sl_explanation *explanation = analysis->sentence->explanation;
    sl_search_options *options = &replay->options;
    replay->is_edited = index < analysis->source.count;
    replay->indices[0] = index;
    replay->edit = (sl_edit){.kind = SL_EDIT_OCCLUDE, .mask = {replay->indices, 1}};
    options->rival =
        (sl_rival){explanation->contrast.token != NULL, explanation->contrast_step, explanation->contrast.id};
    if (!replay->is_edited)
        options->forced.count = options->max_tokens = explanation->contrast_step + 1;
}

static void take(sl_analysis *analysis, int index, const sl_search *search) {
    const occluding *work = analysis->state;
    sl_explanation *explanation = analysis->sentence->explanation;
    const float *logprobs = sl_search_result(search, 0)->logprobs;
    int length = analysis->source.count;
    if (work->log_odds)
        work->log_odds[index] = logprobs[explanation->contrast_step] - sl_search_rival_logprob(search);
    if (index == length) {
        explanation->contrast.logprob = sl_search_rival_logprob(search);
        return;
    }
    float *column = explanation->tensors[SL_SOURCE_ATTRIBUTION].values + index;
    for (int step = 0; step < analysis->target.count; step++)
        column[(size_t)step * (size_t)length] = analysis->logprobs[step] - logprobs[step];
}

static sl_status finish(sl_analysis *analysis, sl_error *error) {
    const float *log_odds = ((const occluding *)analysis->state)->log_odds;
    int length = analysis->source.count;
    for (int at = 0; log_odds && at < length; at++)
        analysis->sentence->explanation->tensors[SL_CONTRAST_ATTRIBUTION].values[at] =
            log_odds[length] - log_odds[at];
    return sl_explanation_finish(analysis, error);
}

const sl_analyser sl_occlusion = {
    .cost = cost, .check = check, .begin = begin, .vary = vary, .take = take, .finish = finish};
