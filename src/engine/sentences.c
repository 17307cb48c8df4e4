#include "engine/sentences.h"

#include "base/numbers.h"
#include "base/status.h"
#include "engine/inspect/explain/analysis.h"
#include "engine/inspect/inspection.h"
#include "engine/turns.h"
#include "neural/model/state_memory.h"
#include "translate/align/heads.h"

#include <math.h>

typedef struct {
    sl_run run;
    sl_job *job;
    int sentence;
    bool mixes;          /* its document wants each hypothesis's attention */
    sl_decoded *decoded; /* in the run's scratch, as far as `described` */
    int described;
    bool analysed;
    int heads;       /* all of the model's, if its document wants them too; else 0 */
    int layers_left; /* to rebuild, of the last hypothesis described */
} sentence_run;

static sentence_run *run_of(const sl_sequence *sequence) {
    return SL_CONTAINER(sequence, sentence_run, run.sequence);
}

static sl_job_item *item_of(const sentence_run *run) {
    return &run->job->items[run->run.action.item];
}

static sl_status publish_some(sl_job *job, sl_action *action, bool *more, sl_error *error) {
    sl_job_item *item = &job->items[action->item];
    int before = item->published, final_count = 0;
    SL_TRY(sl_document_publish(item->document, &final_count, more, error));
    item->will_publish = *more;
    for (; item->published < final_count; item->published++)
        SL_TRY(sl_job_count_matrices(job, &item->result.sentences[item->published], error));
    if (action->item == 0 && final_count > before)
        sl_job_publish_sentences(job, final_count);
    return sl_task_looks_inside(job->request.task) && final_count > before
               ? sl_inspection_finish(job, action->item, error)
               : SL_OK;
}

static void publish_later(sl_job *job, int index) {
    sl_job_item *item = &job->items[index];
    if (item->will_publish)
        return;
    item->will_publish = true;
    item->publishing = (sl_action){.perform = publish_some, .item = index};
    sl_job_defer(job, &item->publishing);
}

static size_t result_bytes(const sl_sequence *sequence, int positions) {
    const sentence_run *run = run_of(sequence);
    int steps = SL_MIN(positions, sequence->options.max_tokens), length = sequence->ids.count;
    size_t cell = sizeof(float) + (size_t)run->heads;
    size_t mixed = run->mixes ? (size_t)sequence->options.n_best * steps * length * cell : 0;
    return mixed + (sequence->stepped ? sl_record_bytes(&item_of(run)->record, length, steps) : 0);
}

/* On the worker, which alone touches the record while the sequence runs. */
static sl_status record_settled(sl_sequence *sequence, sl_workspace *workspace, sl_error *error) {
    const sentence_run *run = run_of(sequence);
    sl_job *job = run->job;
    sl_record *record = &item_of(run)->record;
    int count;
    const sl_hypothesis *guide = sl_search_settled(sequence->search, &count);
    if (!guide->count || (record->has_source && count <= record->steps))
        return SL_OK;
    int64_t added = sl_record_numbers_to_add(record, sequence->ids.count, count);
    /* Without a stream it is all done at the end, unless it is already certain to be too much. */
    if (!job->request.stream && !sl_search_done(sequence->search) &&
        !sl_captures_are_slow(job->request.include) && added <= job->context->limits->reply_numbers)
        return SL_OK;
    SL_TRY(sl_job_count_numbers(job, added, error));
    sl_sequence_trim(sequence);
    SL_TRY(sl_record_extend(record, workspace, sequence->source, guide, count, error));
    if (run->run.action.item == 0)
        sl_job_publish_steps(job, record->steps);
    return SL_OK;
}

/* Reads the sentence's plan afresh. */
static sl_status plan_run(sentence_run *run, sl_error *error) {
    const sl_policy *policy = &run->job->policy;
    const sl_job_item *item = item_of(run);
    const sl_sequence_plan *plan = sl_document_plan(item->document, run->sentence);
    run->mixes = plan->needs_attention && policy->text.profile;
    run->heads = plan->needs_heads ? policy->text.model->info.layers * policy->text.model->info.heads : 0;
    run->described = 0;
    sl_sequence *sequence = &run->run.sequence;
    *sequence = (sl_sequence){.model = policy->text.model,
                              .ids = plan->source,
                              .probe = sl_captures_probe(run->job->request.include),
                              .result_bytes = result_bytes,
                              .stepped = run->job->request.task == SL_INSPECT ? record_settled : NULL};
    sequence->probe.cross |= run->mixes;
    return sl_policy_search(policy, plan, &sequence->options, error);
}

static sl_status mix(sentence_run *run, const sl_profile *profile, const sl_hypothesis *hypothesis,
                     const float **mixed, sl_error *error) {
    const sl_sequence *sequence = &run->run.sequence;
    sl_arena *arena = &run->run.scratch;
    size_t cells = (size_t)hypothesis->count * (size_t)sequence->ids.count;
    const float **path = SL_NEW(arena, const float *, hypothesis->count);
    float *matrix = path ? SL_NEW(arena, float, cells) : NULL;
    if (!matrix)
        return sl_no_memory(error);
    sl_position_path(hypothesis->last, path);
    if (!sl_profile_mix(profile, sequence->model, sequence->source, path, hypothesis->count, matrix))
        return sl_no_memory(error);
    for (size_t at = 0; at < cells; at++)
        if (!isfinite(matrix[at]))
            return sl_fail_overflow(&sequence->probe, error);
    *mixed = matrix;
    return SL_OK;
}

static sl_status describe(sentence_run *run, int rank, sl_decoded *decoded, sl_error *error) {
    const sl_document_options *text = &run->job->policy.text;
    const sl_search *search = run->run.sequence.search;
    const sl_hypothesis *hypothesis = sl_search_result(search, rank);
    sl_arena *arena = &run->run.scratch;
    size_t count = (size_t)hypothesis->count;
    *decoded = (sl_decoded){.count = hypothesis->count,
                            .finish = hypothesis->finish,
                            .looped = sl_search_looped(search, rank),
                            .diverted = hypothesis->diverted};
    if (!(decoded->ids = (const int32_t *)sl_arena_copy(arena, hypothesis->ids, count * sizeof(int32_t))) ||
        !(decoded->logprobs =
              (const float *)sl_arena_copy(arena, hypothesis->logprobs, count * sizeof(float))))
        return sl_no_memory(error);
    if (!run->mixes)
        return SL_OK;
    if (run->heads) {
        size_t bytes = sl_all_heads_bytes(run->heads, hypothesis->count, run->run.sequence.ids.count);
        decoded->heads = (sl_all_heads){SL_NEW(arena, uint8_t, bytes), run->heads};
        if (!decoded->heads.roots)
            return sl_no_memory(error);
        run->layers_left = text->model->info.layers;
    }
    if (text->own_profile != text->profile)
        SL_TRY(mix(run, text->own_profile, hypothesis, &decoded->own_attention, error));
    return mix(run, text->profile, hypothesis, &decoded->attention, error);
}

static sl_status rebuild_layer(sentence_run *run, sl_error *error) {
    const sl_sequence *sequence = &run->run.sequence;
    int rank = run->described - 1;
    const sl_hypothesis *hypothesis = sl_search_result(sequence->search, rank);
    return sl_all_heads_rebuild(run->decoded[rank].heads, sequence->model, sequence->source, hypothesis->last,
                                --run->layers_left)
               ? SL_OK
               : sl_no_memory(error);
}

static sl_status review(sentence_run *run, sl_error *error) {
    bool again = false;
    sl_sequence_release(&run->run.sequence); /* first, so that the result can have the caches' memory */
    SL_TRY(sl_document_accept(item_of(run)->document, run->sentence, run->decoded, run->described, &again,
                              error));
    if (!again) {
        publish_later(run->job, run->run.action.item);
        return SL_OK;
    }
    SL_TRY(plan_run(run, error));
    sl_job_run(run->job, &run->run);
    return SL_OK;
}

/* One hypothesis or one layer at a time, since rebuilding the attention of a long one takes a while. */
static sl_status read_run(sl_job *job, sl_action *action, bool *more, sl_error *error) {
    (void)job;
    sentence_run *run = SL_CONTAINER(action, sentence_run, run.action);
    sl_analysis *analysis = item_of(run)->analysis;
    if (analysis && !run->analysed) {
        bool reads_on = false;
        SL_TRY(sl_analysis_read(analysis, &run->run.sequence, &reads_on, error));
        run->analysed = !reads_on;
        *more = true;
        return SL_OK;
    }
    int count = sl_search_result_count(run->run.sequence.search);
    if (run->layers_left) {
        *more = true;
        return rebuild_layer(run, error);
    }
    if (run->described == count)
        return review(run, error);
    if (!run->described) {
        sl_sequence_trim(&run->run.sequence);
        if (!(run->decoded = SL_NEW(&run->run.scratch, sl_decoded, count)))
            return sl_no_memory(error);
    }
    *more = true;
    int rank = run->described++;
    return describe(run, rank, &run->decoded[rank], error);
}

sl_status sl_job_queue_sentences(sl_job *job, int index, sl_error *error) {
    sl_job_item *item = &job->items[index];
    int sentences = job->request.task == SL_TOKENIZE ? 0 : item->result.sentence_count, count = 0;
    sentence_run *runs = SL_NEW(&job->arena, sentence_run, sentences);
    if (!runs)
        return sl_no_memory(error);
    for (int sentence = 0; sentence < sentences; sentence++) {
        if (!sl_document_plan(item->document, sentence)->source.values)
            continue;
        runs[count] = (sentence_run){
            .run.action = {.perform = read_run, .item = index}, .job = job, .sentence = sentence};
        SL_TRY(plan_run(&runs[count++], error));
    }
    if (count && runs[0].run.sequence.options.sampling) {
        item->result.sampling = job->policy.sampling;
        item->result.seed = job->request.seed;
    }
    if (sl_task_looks_inside(job->request.task))
        SL_TRY(sl_inspection_start(job, index, count ? &runs[0].run : NULL, error));
    else
        for (int at = 0; at < count; at++)
            sl_job_run(job, &runs[at].run);
    publish_later(job, index);
    return SL_OK;
}
