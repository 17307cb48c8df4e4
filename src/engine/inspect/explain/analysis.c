#include "engine/inspect/explain/analysis.h"

#include "base/numbers.h"
#include "base/status.h"
#include "base/tensor.h"
#include "engine/turns.h"

#include <inttypes.h>
#include <string.h>

enum {
    REPLAYS_PER_CREW = 32 /* at once, for one sentence: enough to fill the steps even if it is short */
};

typedef struct {
    sl_run run;
    sl_analysis *analysis;
    int index;
    sl_replay replay;
    sl_edit *edits; /* room for the item's and its own */
} replayer;

double sl_analysis_pass_cost(const sl_analysis *analysis, int length, int steps) {
    sl_cost cost = analysis->model->architecture->cost(analysis->model, length, steps);
    return cost.encoding + cost.decoding;
}

int sl_analysis_weights(const sl_analysis *analysis, sl_site site, float *weights) {
    const sl_trace *trace = &analysis->trace;
    sl_attention attention =
        trace->model->architecture->recall(trace->model, trace->source, trace->path, site);
    sl_attended out = {.weights = weights};
    sl_attention_run(&attention, &out);
    if (out.ablated)
        memset(weights, 0, (size_t)attention.count * sizeof *weights);
    return attention.count;
}

sl_status sl_analysis_tensor(const sl_analysis *analysis, int rows, int columns, sl_tensor *tensor,
                             sl_error *error) {
    *tensor = columns < 0 ? (sl_tensor){.rank = 1, .shape = {rows}}
                          : (sl_tensor){.rank = 2, .shape = {rows, columns}};
    size_t size = sl_tensor_size(tensor, 0);
    SL_TRY(sl_job_count_numbers(analysis->job, (int64_t)size, error));
    tensor->values = SL_NEW(&analysis->job->arena, float, size);
    return tensor->values ? SL_OK : sl_no_memory(error);
}

/* The count only ever grows, so whether it passes the limit does not depend on the order of the texts. */
static sl_status charge(sl_analysis *analysis, int length, int steps, sl_error *error) {
    sl_job *job = analysis->job;
    double added = SL_MAX(analysis->analyser->cost(analysis, length, steps) - analysis->charged, 0);
    int64_t limit = job->context->limits->explain_operations;
    analysis->charged += added;
    job->operations += added;
    if (job->operations <= (double)limit)
        return SL_OK;
    sl_error_set(error, SL_TOO_LARGE,
                 "text would take at least %.0f multiply-adds, and the limit is %" PRId64
                 " (limits.explain_operations); send fewer or shorter texts%s",
                 job->operations, limit,
                 job->request.task == SL_HEADS         ? ", or name fewer in attention"
                 : job->request.method == SL_OCCLUSION ? ", or choose another method"
                                                       : "");
    sl_job_fail(job, SL_WHOLE_JOB, error);
    return SL_TOO_LARGE;
}

sl_status sl_analysis_start(sl_job *job, int index, const sl_analyser *analyser, sl_sequence *sequence,
                            sl_error *error) {
    sl_job_item *item = &job->items[index];
    sl_analysis *analysis = item->analysis = SL_NEW(&job->arena, sl_analysis, 1);
    if (!analysis)
        return sl_no_memory(error);
    item->scratch.budget = &job->budget;
    *analysis = (sl_analysis){.job = job,
                              .item = index,
                              .analyser = analyser,
                              .model = job->policy.text.model,
                              .sentence = item->result.sentences,
                              .scratch = &item->scratch,
                              .awaited = sequence ? 2 : 1};
    SL_TRY(analyser->check(analysis, sequence, error));
    if (!sequence)
        return SL_OK;
    if (analyser->vary)
        job->queue.will_grow = true;
    sl_probe_join(&sequence->probe, &analyser->probe);
    return charge(analysis, sequence->ids.count, sl_sequence_expected_steps(sequence), error);
}

sl_status sl_analysis_arrive(sl_analysis *analysis, sl_error *error) {
    if (--analysis->awaited)
        return SL_OK;
    sl_status status = analysis->analyser->finish(analysis, error);
    sl_arena_free(analysis->scratch);
    return status;
}

static void start_replay(replayer *slot) {
    sl_analysis *analysis = slot->analysis;
    sl_job *job = analysis->job;
    sl_edits edits = job->items[analysis->item].edits;
    slot->index = analysis->replays_started++;
    slot->replay = (sl_replay){.options = {.full_head = true,
                                           .start = job->policy.text.frame.start,
                                           .forced = analysis->target,
                                           .whole = true,
                                           .beam = 1,
                                           .n_best = 1,
                                           .max_tokens = analysis->target.count}};
    analysis->analyser->vary(analysis, slot->index, &slot->replay);
    if (slot->replay.is_edited) {
        if (edits.count)
            memcpy(slot->edits, edits.list, (size_t)edits.count * sizeof *edits.list);
        sl_edits_insert(slot->edits, &edits.count, &slot->replay.edit);
        edits.list = slot->edits;
    }
    slot->run.sequence = (sl_sequence){.model = analysis->model,
                                       .ids = analysis->source,
                                       .encoded = slot->replay.encoded,
                                       .options = slot->replay.options,
                                       .probe.edits = edits};
    sl_job_run(job, &slot->run);
}

static sl_status read_replay(sl_job *job, sl_action *action, bool *more, sl_error *error) {
    (void)job, (void)more;
    replayer *slot = SL_CONTAINER(action, replayer, run.action);
    sl_analysis *analysis = slot->analysis;
    analysis->analyser->take(analysis, slot->index, slot->run.sequence.search);
    sl_sequence_release(&slot->run.sequence);
    if (analysis->replays_started == analysis->replays)
        return sl_analysis_arrive(analysis, error);
    start_replay(slot);
    return SL_OK;
}

/* They are sequences like any others, so they share steps with each other and take turns with other jobs. */
static sl_status start_replays(sl_analysis *analysis, sl_error *error) {
    sl_job *job = analysis->job;
    int count = SL_MIN(analysis->replays, REPLAYS_PER_CREW * job->context->crews);
    size_t edits_each = (size_t)job->items[analysis->item].edits.count + SL_EDIT_PARTS;
    replayer *slots = SL_NEW(&job->arena, replayer, count);
    sl_edit *edits = slots ? SL_NEW(analysis->scratch, sl_edit, (size_t)count * edits_each) : NULL;
    if (!edits)
        return sl_no_memory(error);
    analysis->awaited += count;
    for (int at = 0; at < count; at++) {
        slots[at] = (replayer){.run.action = {.perform = read_replay, .item = analysis->item},
                               .analysis = analysis,
                               .edits = edits + (size_t)at * edits_each};
        start_replay(&slots[at]);
    }
    return SL_OK;
}

static sl_status begin(sl_analysis *analysis, const sl_sequence *sequence, sl_error *error) {
    const sl_hypothesis *best = sl_search_result(sequence->search, 0);
    SL_TRY(charge(analysis, sequence->ids.count, best->count, error));
    sl_arena *scratch = analysis->scratch;
    size_t bytes = (size_t)best->count * sizeof(int32_t);
    analysis->source =
        (sl_ints){(const int32_t *)sl_arena_copy(scratch, sequence->ids.values,
                                                 (size_t)sequence->ids.count * sizeof(int32_t)),
                  sequence->ids.count};
    analysis->target = (sl_ints){(const int32_t *)sl_arena_copy(scratch, best->ids, bytes), best->count};
    analysis->logprobs = (const float *)sl_arena_copy(scratch, best->logprobs, bytes);
    if (!analysis->source.values || !analysis->target.values || !analysis->logprobs ||
        !sl_sequence_trace(sequence, scratch, &analysis->trace))
        return sl_no_memory(error);
    return analysis->analyser->begin(analysis, error);
}

sl_status sl_analysis_read(sl_analysis *analysis, const sl_sequence *sequence, bool *more, sl_error *error) {
    const sl_analyser *analyser = analysis->analyser;
    *more = analyser->read != NULL;
    if (!analysis->target.values)
        SL_TRY(begin(analysis, sequence, error));
    else if (analyser->read)
        SL_TRY(analyser->read(analysis, more, error));
    if (*more)
        return SL_OK;
    analysis->trace = (sl_trace){0};
    SL_TRY(start_replays(analysis, error));
    return sl_analysis_arrive(analysis, error);
}
