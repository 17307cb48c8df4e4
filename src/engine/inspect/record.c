#include "engine/inspect/record.h"

#include "base/numbers.h"
#include "base/status.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    LEAST_HEADS_FOR_TEAM = 256, /* fewer are rebuilt sooner than a team wakes */
    ARENA_BLOCK = 64 << 10,
};

/* One call's work. A task is one head of the sentence, or one layer of one step. */
typedef struct {
    sl_record *record;
    const sl_policy *policy;
    const sl_model *model;
    const sl_source *source;
    const float **path;
    float *spare; /* [member][source]: weights that nobody asked for */
    atomic_bool overflowed;
} rebuilding;

static bool includes(const sl_policy *policy, sl_capture capture) {
    return policy->include & SL_INCLUDE(capture);
}

static int head_count(const sl_selection *selection) {
    return selection->layers.count * selection->heads.count;
}

static int64_t count_of(const sl_policy *policy, unsigned captures) {
    return __builtin_popcount(policy->include & captures);
}

int64_t sl_record_numbers(const sl_policy *policy, int source_length, int steps) {
    const sl_model_info *info = &policy->text.model->info;
    int64_t length = source_length;
    int64_t per_step =
        count_of(policy, SL_INCLUDE(SL_WEIGHTS) | SL_INCLUDE(SL_SCORES) | SL_INCLUDE(SL_CONTRIBUTIONS)) *
            length +
        count_of(policy, SL_INCLUDE(SL_QUERY) | SL_INCLUDE(SL_CONTEXT)) * info->head_size +
        includes(policy, SL_ENTROPY);
    int64_t per_head =
        per_step * steps + includes(policy, SL_DECODER_WEIGHTS) * (int64_t)steps * (steps + 1) / 2 +
        count_of(policy, SL_INCLUDE(SL_KEYS) | SL_INCLUDE(SL_VALUES)) * length * info->head_size;
    int64_t per_encoder_head = includes(policy, SL_ENCODER_WEIGHTS) * length * length +
                               count_of(policy, SL_ENCODER_HEAD_CAPTURES & ~SL_INCLUDE(SL_ENCODER_WEIGHTS)) *
                                   length * info->encoder_head_size;
    return per_head * head_count(&policy->decoder) + per_encoder_head * head_count(&policy->encoder) +
           includes(policy, SL_ENCODER_STATES) * length * info->width +
           2 * (int64_t)policy->candidates * steps;
}

int64_t sl_record_numbers_to_add(const sl_record *record, int source_length, int steps) {
    int64_t held = record->has_source ? sl_record_numbers(record->policy, source_length, record->steps) : 0;
    return sl_record_numbers(record->policy, source_length, SL_MAX(steps, record->steps)) - held;
}

size_t sl_record_bytes(const sl_record *record, int source_length, int steps) {
    const sl_policy *policy = record->policy;
    int64_t numbers = sl_record_numbers_to_add(record, source_length, steps);
    if (!record->has_source && includes(policy, SL_CONTRIBUTIONS))
        numbers += (int64_t)head_count(&policy->decoder) * source_length;
    size_t per_step = sizeof(sl_step) + (size_t)policy->candidates * sizeof(sl_candidate);
    size_t bytes = (size_t)SL_MIN(numbers, policy->text.limits->reply_numbers) * sizeof(float) +
                   (size_t)SL_MAX(steps - record->steps, 0) * per_step;
    /* An arena leaves gaps, and its next block is as large as all before it, up to a point. */
    return bytes + bytes / 4 + SL_MIN(record->arena.bytes + bytes, (size_t)ARENA_BLOCK);
}

sl_status sl_record_start(sl_record *record, const sl_policy *policy, sl_sentence *sentence, int most_steps,
                          sl_error *error) {
    *record = (sl_record){.policy = policy, .sentence = sentence, .arena.budget = policy->text.budget};
    sentence->layers = policy->decoder.layers;
    sentence->heads = policy->decoder.heads;
    sentence->steps = SL_NEW(&record->arena, sl_step *, most_steps);
    return sentence->steps ? SL_OK : sl_fail_allocation(&record->arena, error);
}

/* [layer][head][rows][columns], leaving out the sizes that are 0. True when it is not asked for. */
static bool add_tensor(sl_record *record, sl_tensor *tensors, sl_capture capture,
                       const sl_selection *selection, int rows, int columns) {
    if (!includes(record->policy, capture))
        return true;
    sl_tensor *tensor = &tensors[capture];
    int sizes[] = {selection->layers.count, selection->heads.count, rows, columns};
    size_t count = 1;
    for (int at = 0; at < SL_COUNT(sizes); at++)
        if (sizes[at]) {
            tensor->shape[tensor->rank++] = sizes[at];
            count *= (size_t)sizes[at];
        }
    tensor->values = SL_NEW(&record->arena, float, count);
    return tensor->values != NULL;
}

/* A head's share of a tensor, or NULL when it is not asked for. */
static float *share(const sl_tensor *tensor, int head) {
    size_t size = 1;
    for (int at = 2; at < tensor->rank; at++)
        size *= (size_t)tensor->shape[at];
    return tensor->values ? tensor->values + (size_t)head * size : NULL;
}

static sl_site site_of(const sl_selection *selection, sl_attention_kind attention, int step, int head) {
    return (sl_site){attention, step, selection->layers.values[head / selection->heads.count],
                     selection->heads.values[head % selection->heads.count]};
}

static sl_attention recall(const rebuilding *work, sl_attention_kind attention, int step, int head) {
    const sl_selection *selection = attention == SL_ENCODER ? &work->policy->encoder : &work->policy->decoder;
    return work->model->architecture->recall(work->model, work->source, work->path,
                                             site_of(selection, attention, step, head));
}

static void check(rebuilding *work, const float *values, size_t count, bool may_be_masked) {
    bool fine = true;
    for (size_t at = 0; values && at < count; at++)
        fine &= isfinite(values[at]) || (may_be_masked && values[at] == -INFINITY);
    if (!fine)
        work->overflowed = true;
}

static void copy_vectors(rebuilding *work, float *to, const sl_vectors *vectors, int count) {
    for (int at = 0; to && at < count; at++)
        memcpy(to + (size_t)at * vectors->width, sl_vector_at(vectors, at),
               (size_t)vectors->width * sizeof *to);
    check(work, to, (size_t)count * vectors->width, false);
}

static void fill_encoder_head(void *context, int head, int member) {
    (void)member;
    rebuilding *work = context;
    const sl_tensor *tensors = work->record->sentence->tensors;
    float *weights = share(&tensors[SL_ENCODER_WEIGHTS], head),
          *queries = share(&tensors[SL_ENCODER_QUERIES], head);
    int length = work->source->length;
    for (int at = 0; at < length; at++) {
        sl_attention attention = recall(work, SL_ENCODER, at, head);
        int width = attention.keys.width;
        if (at == 0) {
            copy_vectors(work, share(&tensors[SL_ENCODER_KEYS], head), &attention.keys, length);
            copy_vectors(work, share(&tensors[SL_ENCODER_VALUES], head), &attention.values, length);
        }
        if (queries)
            copy_vectors(work, queries + (size_t)at * width,
                         &(sl_vectors){.base = attention.query, .width = width}, 1);
        if (weights)
            sl_attention_run(&attention, &(sl_attended){.weights = weights + (size_t)at * length});
    }
    check(work, weights, (size_t)length * length, false);
}

static void run(sl_workspace *workspace, sl_team_task *task, rebuilding *work, int count, int heads_each) {
    if (count * heads_each >= LEAST_HEADS_FOR_TEAM)
        sl_team_run(workspace->team, task, work, count);
    else
        for (int at = 0; at < count; at++)
            task(work, at, 0);
}

static bool add_encoder_tensors(rebuilding *work, sl_workspace *workspace) {
    sl_record *record = work->record;
    sl_tensor *tensors = record->sentence->tensors;
    const sl_selection *selection = &work->policy->encoder;
    const sl_model_info *info = &work->model->info;
    int length = work->source->length, size = info->encoder_head_size;
    if (!add_tensor(record, tensors, SL_ENCODER_WEIGHTS, selection, length, length) ||
        !add_tensor(record, tensors, SL_ENCODER_QUERIES, selection, length, size) ||
        !add_tensor(record, tensors, SL_ENCODER_KEYS, selection, length, size) ||
        !add_tensor(record, tensors, SL_ENCODER_VALUES, selection, length, size) ||
        !add_tensor(record, tensors, SL_ENCODER_STATES, &(sl_selection){0}, length, info->width))
        return false;
    run(workspace, fill_encoder_head, work, head_count(selection), length);
    if (includes(work->policy, SL_ENCODER_STATES)) {
        sl_vectors states = {.base = work->model->architecture->encoder_states(work->model, work->source),
                             .stride = (size_t)info->width,
                             .width = info->width};
        copy_vectors(work, tensors[SL_ENCODER_STATES].values, &states, length);
    }
    return true;
}

static sl_status add_cross_tensors(rebuilding *work, sl_workspace *workspace, sl_error *error) {
    sl_record *record = work->record;
    sl_tensor *tensors = record->sentence->tensors;
    const sl_selection *selection = &work->policy->decoder;
    int length = work->source->length, heads = head_count(selection);
    sl_attention first = recall(work, SL_CROSS, 0, 0);
    if (!add_tensor(record, tensors, SL_KEYS, selection, length, first.keys.width) ||
        !add_tensor(record, tensors, SL_VALUES, selection, length, first.values.width) ||
        (includes(work->policy, SL_CONTRIBUTIONS) &&
         !(record->value_lengths = SL_NEW(&record->arena, float, (size_t)heads *length))))
        return sl_fail_allocation(&record->arena, error);
    for (int head = 0; head < heads; head++) {
        sl_attention attention = recall(work, SL_CROSS, 0, head);
        copy_vectors(work, share(&tensors[SL_KEYS], head), &attention.keys, length);
        copy_vectors(work, share(&tensors[SL_VALUES], head), &attention.values, length);
        sl_site site = site_of(selection, SL_CROSS, 0, head);
        if (record->value_lengths && !work->model->architecture->value_lengths(
                                         work->model, workspace, work->source, site.layer, site.head,
                                         record->value_lengths + (size_t)head * length))
            return sl_no_memory(error);
    }
    return SL_OK;
}

static void fill_cross_head(rebuilding *work, const sl_step *step, int head, float *spare) {
    int length = work->source->length;
    const sl_tensor *tensors = step->tensors;
    float *weights = share(&tensors[SL_WEIGHTS], head), *entropy = share(&tensors[SL_ENTROPY], head);
    float *contributions = share(&tensors[SL_CONTRIBUTIONS], head);
    sl_attention attention = recall(work, SL_CROSS, step->step, head);
    sl_attended out = {.weights = weights ? weights : spare,
                       .scores = share(&tensors[SL_SCORES], head),
                       .context = share(&tensors[SL_CONTEXT], head)};
    sl_attention_run(&attention, &out);
    copy_vectors(work, share(&tensors[SL_QUERY], head),
                 &(sl_vectors){.base = out.query, .width = attention.keys.width}, 1);
    if (entropy)
        *entropy = sl_entropy(out.weights, length);
    for (int at = 0; contributions && !out.ablated && at < length; at++)
        contributions[at] = out.weights[at] * work->record->value_lengths[(size_t)head * length + at];
    check(work, out.weights, (size_t)length, false);
    check(work, out.scores, (size_t)length, true);
    check(work, out.context, (size_t)attention.values.width, false);
    check(work, contributions, (size_t)length, false);
}

static void fill_step_layer(void *context, int task, int member) {
    rebuilding *work = context;
    const sl_selection *selection = &work->policy->decoder;
    const sl_step *step = work->record->sentence->steps[work->record->steps + task / selection->layers.count];
    int first = task % selection->layers.count * selection->heads.count;
    for (int head = first; head < first + selection->heads.count; head++) {
        if (work->policy->include & SL_CROSS_CAPTURES & SL_STEP_CAPTURES)
            fill_cross_head(work, step, head, work->spare + (size_t)member * work->source->length);
        float *weights = share(&step->tensors[SL_DECODER_WEIGHTS], head);
        if (weights) {
            sl_attention attention = recall(work, SL_DECODER, step->step, head);
            sl_attention_run(&attention, &(sl_attended){.weights = weights});
            check(work, weights, (size_t)step->step + 1, false);
        }
    }
}

static sl_step *create_step(const rebuilding *work, const sl_hypothesis *hypothesis,
                            const sl_position *position) {
    sl_record *record = work->record;
    const sl_tokenizer *tokenizer = work->model->tokenizers[SL_TARGET];
    const sl_selection *selection = &work->policy->decoder;
    int at = position->step, length = work->source->length, candidates = work->policy->candidates;
    sl_attention first =
        work->policy->include & SL_CROSS_CAPTURES ? recall(work, SL_CROSS, at, 0) : (sl_attention){0};
    sl_step *step = SL_NEW(&record->arena, sl_step, 1);
    if (!step)
        return NULL;
    *step = (sl_step){.step = at,
                      .input = sl_tokenizer_piece(tokenizer, position->input),
                      .token = sl_tokenizer_piece(tokenizer, hypothesis->ids[at]),
                      .id = hypothesis->ids[at],
                      .logprob = hypothesis->logprobs[at]};
    if (!add_tensor(record, step->tensors, SL_WEIGHTS, selection, length, 0) ||
        !add_tensor(record, step->tensors, SL_SCORES, selection, length, 0) ||
        !add_tensor(record, step->tensors, SL_ENTROPY, selection, 0, 0) ||
        !add_tensor(record, step->tensors, SL_QUERY, selection, first.keys.width, 0) ||
        !add_tensor(record, step->tensors, SL_CONTEXT, selection, first.values.width, 0) ||
        !add_tensor(record, step->tensors, SL_CONTRIBUTIONS, selection, length, 0) ||
        !add_tensor(record, step->tensors, SL_DECODER_WEIGHTS, selection, at + 1, 0) ||
        (candidates && !(step->candidates = SL_NEW(&record->arena, sl_candidate, candidates))))
        return NULL;
    const sl_choice *choices = position->note;
    for (int rank = 0; rank < candidates && isfinite(choices[rank].logprob); rank++)
        step->candidates[step->candidate_count++] = (sl_candidate){
            sl_tokenizer_piece(tokenizer, choices[rank].id), choices[rank].id, choices[rank].logprob};
    return step;
}

static sl_status extend(rebuilding *work, sl_workspace *workspace, const sl_hypothesis *hypothesis, int count,
                        sl_error *error) {
    sl_record *record = work->record;
    const sl_selection *selection = &work->policy->decoder;
    sl_position_path(hypothesis->last, work->path);
    if (!record->has_source && (work->policy->include & SL_CROSS_CAPTURES))
        SL_TRY(add_cross_tensors(work, workspace, error));
    if (!record->has_source && !add_encoder_tensors(work, workspace))
        return sl_fail_allocation(&record->arena, error);
    for (const sl_position *position = hypothesis->last; position && position->step >= record->steps;
         position = position->parent)
        if (position->step < count &&
            !(record->sentence->steps[position->step] = create_step(work, hypothesis, position)))
            return sl_fail_allocation(&record->arena, error);
    int added = SL_MAX(count - record->steps, 0);
    run(workspace, fill_step_layer, work, added * selection->layers.count, selection->heads.count);
    if (work->overflowed)
        return sl_fail_overflow(&work->source->probe, error);
    record->has_source = true;
    record->steps += added;
    return SL_OK;
}

sl_status sl_record_extend(sl_record *record, sl_workspace *workspace, const sl_source *source,
                           const sl_hypothesis *hypothesis, int count, sl_error *error) {
    rebuilding work = {
        .record = record,
        .policy = record->policy,
        .model = record->policy->text.model,
        .source = source,
        .path = malloc((size_t)hypothesis->count * sizeof *work.path),
        .spare = malloc((size_t)sl_team_size(workspace->team) * (size_t)source->length * sizeof *work.spare)};
    sl_status status =
        work.path && work.spare ? extend(&work, workspace, hypothesis, count, error) : sl_no_memory(error);
    free((void *)work.path);
    free(work.spare);
    return status;
}
