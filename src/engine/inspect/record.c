#include "engine/inspect/record.h"

#include "base/numbers.h"
#include "base/status.h"
#include "base/tensor.h"
#include "neural/model/state_memory.h"

#include <stdlib.h>

enum {
    LEAST_HEADS_FOR_TEAM = 256, /* fewer are rebuilt sooner than a team wakes */
    ARENA_BLOCK = 64 << 10,
};

/* Takes the lowest capture out of a set. */
static sl_capture take_first(unsigned *captures) {
    sl_capture first = (sl_capture)__builtin_ctz(*captures);
    *captures &= *captures - 1;
    return first;
}

int64_t sl_record_numbers(const sl_policy *policy, int source_length, int steps) {
    int64_t numbers = 0;
    for (unsigned left = policy->captures.include; left;) {
        sl_capture capture = take_first(&left);
        numbers += sl_capture_size(&policy->captures, capture, source_length, steps) *
                   SL_MAX(sl_capture_table[capture].entry_numbers, 1);
    }
    return numbers;
}

int64_t sl_record_numbers_to_add(const sl_record *record, int source_length, int steps) {
    int64_t held = record->has_source ? sl_record_numbers(record->policy, source_length, record->steps) : 0;
    return sl_record_numbers(record->policy, source_length, SL_MAX(steps, record->steps)) - held;
}

size_t sl_record_bytes(const sl_record *record, int source_length, int steps) {
    const sl_capture_plan *plan = &record->policy->captures;
    int64_t numbers = sl_record_numbers_to_add(record, source_length, steps);
    size_t per_step = sizeof(sl_step);
    for (unsigned left = plan->include; left;) {
        sl_capture capture = take_first(&left);
        int64_t one_step = sl_capture_size(plan, capture, source_length, 1);
        per_step += (size_t)one_step * sl_capture_table[capture].entry_bytes;
        numbers += sl_capture_table[capture].prepare && !record->has_source ? one_step : 0;
    }
    size_t bytes = (size_t)SL_MIN(numbers, record->policy->text.limits->reply_numbers) * sizeof(float) +
                   (size_t)SL_MAX(steps - record->steps, 0) * per_step;
    /* An arena leaves gaps, and its next block is as large as all before it, up to a point. */
    return bytes + bytes / 4 + SL_MIN(record->arena.bytes + bytes, (size_t)ARENA_BLOCK);
}

sl_status sl_record_start(sl_record *record, const sl_policy *policy, sl_sentence *sentence, int most_steps,
                          sl_error *error) {
    *record = (sl_record){.policy = policy, .sentence = sentence, .arena.budget = policy->text.budget};
    sentence->layers = policy->captures.decoder.layers;
    sentence->heads = policy->captures.decoder.heads;
    sentence->steps = SL_NEW(&record->arena, sl_step *, most_steps);
    return sentence->steps ? SL_OK : sl_no_memory(error);
}

/* One call's work. */
typedef struct {
    sl_record *record;
    sl_capture_site site; /* what all fills share */
    float *weights;       /* [member][weights, scores][longest] */
    size_t longest;
    /* The heads in hand. */
    sl_capture_origin origin;
    unsigned captures;
    sl_selection selection;
    _Atomic sl_status status;
} rebuilding;

static void note(rebuilding *work, sl_status status) {
    if (status != SL_OK)
        work->status = status;
}

/* Makes room for each capture of one place. Those without heads are filled at once. */
static void add_captures(rebuilding *work, const sl_capture_site *site, sl_capture_place where,
                         sl_tensor *tensors) {
    for (unsigned left = sl_captures_in(site->plan->include, where); left && work->status == SL_OK;) {
        sl_capture capture = take_first(&left);
        const sl_capture_row *row = &sl_capture_table[capture];
        sl_tensor tensor =
            sl_capture_shape(site->plan, capture, site->source->length, site->step ? site->step->step : 0);
        void *room = sl_arena_alloc(&work->record->arena, sl_tensor_size(&tensor, 0),
                                    row->entry_bytes ? row->entry_bytes : sizeof(float));
        if (!room)
            note(work, SL_NO_MEMORY);
        else if (!sl_origin_has_heads(row->origin))
            note(work, row->fill(site, room));
        tensor.values = room;
        if (!row->entry_bytes)
            tensors[capture] = tensor;
    }
}

static void fill_head(rebuilding *work, sl_capture_site *site, int step, const sl_tensor *tensors) {
    const sl_model *model = site->plan->model;
    sl_site head = sl_selection_site(work->selection, sl_origin_attention(work->origin), step, site->head);
    site->attention = model->architecture->recall(model, site->source, site->path, head);
    if (site->attended.weights) {
        sl_attention_run(&site->attention, &site->attended);
        note(work, sl_check_finite(site->attended.weights, (size_t)site->attention.count));
    }
    for (unsigned left = work->captures; left;) {
        sl_capture capture = take_first(&left);
        float *share = tensors[capture].values + (size_t)site->head * sl_tensor_size(&tensors[capture], 2);
        note(work, sl_capture_table[capture].fill(site, share));
    }
}

static void fill_sentence_head(void *context, int head, int member) {
    (void)member;
    rebuilding *work = context;
    sl_capture_site site = work->site;
    site.head = head;
    fill_head(work, &site, 0, work->record->sentence->tensors);
}

static void fill_step_layer(void *context, int task, int member) {
    rebuilding *work = context;
    int layers = work->selection.layers.count, heads = work->selection.heads.count;
    sl_capture_site site = work->site;
    int step = work->record->steps + task / layers;
    site.step = work->record->sentence->steps[step];
    const sl_tensor *tensors = site.step->tensors;
    site.attended.weights = work->weights + (size_t)member * 2 * work->longest;
    site.attended.scores = site.attended.weights + work->longest;
    for (site.head = task % layers * heads; site.head < (task % layers + 1) * heads; site.head++)
        fill_head(work, &site, step, tensors);
}

static void run(rebuilding *work, sl_team_task *task, int count, int heads_each) {
    if (count * heads_each >= LEAST_HEADS_FOR_TEAM)
        sl_team_run(work->site.workspace->team, task, work, count);
    else
        for (int at = 0; at < count; at++)
            task(work, at, 0);
}

/* Those of the sentence, or of the `steps` newest steps. */
static void fill_heads(rebuilding *work, sl_capture_place where, int steps) {
    const sl_capture_plan *plan = work->site.plan;
    for (work->origin = 0; work->origin < SL_ORIGIN_COUNT && work->status == SL_OK; work->origin++) {
        work->captures = sl_captures_from(sl_captures_in(plan->include, where), work->origin);
        work->selection = sl_origin_selection(plan, work->origin);
        if (work->captures && where == SL_IN_SENTENCE)
            run(work, fill_sentence_head, sl_selection_count(work->selection), work->site.source->length);
        else if (work->captures)
            run(work, fill_step_layer, steps * work->selection.layers.count, work->selection.heads.count);
    }
}

static void add_sentence(rebuilding *work) {
    for (unsigned left = work->site.plan->include; left;) {
        sl_capture_prepare *prepare = sl_capture_table[take_first(&left)].prepare;
        if (prepare && !prepare(&work->site, &work->record->arena))
            note(work, SL_NO_MEMORY);
    }
    add_captures(work, &work->site, SL_IN_SENTENCE, work->record->sentence->tensors);
    fill_heads(work, SL_IN_SENTENCE, 0);
}

static void add_step(rebuilding *work, const sl_hypothesis *hypothesis, const sl_position *position) {
    const sl_tokenizer *tokenizer = work->site.plan->model->tokenizers[SL_TARGET];
    int at = position->step;
    sl_capture_site site = work->site;
    site.position = position;
    site.step = work->record->sentence->steps[at] = SL_NEW(&work->record->arena, sl_step, 1);
    if (!site.step) {
        note(work, SL_NO_MEMORY);
        return;
    }
    *site.step = (sl_step){.step = at,
                           .input = sl_tokenizer_piece(tokenizer, position->input),
                           .token = sl_tokenizer_piece(tokenizer, hypothesis->ids[at]),
                           .id = hypothesis->ids[at],
                           .logprob = hypothesis->logprobs[at]};
    add_captures(work, &site, SL_IN_STEP, site.step->tensors);
}

static sl_status extend(rebuilding *work, const sl_hypothesis *hypothesis, int count, sl_error *error) {
    sl_record *record = work->record;
    int added = SL_MAX(count - record->steps, 0);
    if (!record->has_source)
        add_sentence(work);
    for (const sl_position *position = hypothesis->last;
         position && position->step >= record->steps && work->status == SL_OK; position = position->parent)
        if (position->step < count)
            add_step(work, hypothesis, position);
    fill_heads(work, SL_IN_STEP, added);
    if (work->status == SL_NO_MEMORY)
        return sl_no_memory(error);
    if (work->status != SL_OK)
        return sl_fail_overflow(&work->site.source->probe, error);
    record->has_source = true;
    record->steps += added;
    return SL_OK;
}

sl_status sl_record_extend(sl_record *record, sl_workspace *workspace, const sl_source *source,
                           const sl_hypothesis *hypothesis, int count, sl_error *error) {
    size_t longest = (size_t)SL_MAX(source->length, count);
    const float **path = (const float **)malloc((size_t)hypothesis->count * sizeof *path);
    rebuilding work = {.record = record,
                       .site = {.plan = &record->policy->captures,
                                .source = source,
                                .path = path,
                                .cache = &record->cache,
                                .workspace = workspace},
                       .weights = malloc((size_t)sl_team_size(workspace->team) * 2 * longest * sizeof(float)),
                       .longest = longest};
    if (path)
        sl_position_path(hypothesis->last, path);
    sl_status status = path && work.weights ? extend(&work, hypothesis, count, error) : sl_no_memory(error);
    free((void *)path);
    free(work.weights);
    return status;
}
