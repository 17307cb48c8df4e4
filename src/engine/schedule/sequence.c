#include "engine/schedule/sequence.h"

#include "base/numbers.h"
#include "base/status.h"
#include "neural/model/state_memory.h"

#include <string.h>

/* A translation is about as long as its source. */
int sl_sequence_expected_steps(const sl_sequence *sequence) {
    const sl_search_options *options = &sequence->options;
    int expected = SL_MAX(sequence->ids.count, SL_MAX(options->forced.count, options->min_tokens));
    return SL_MIN(expected, options->max_tokens);
}

void sl_sequence_init(sl_sequence *sequence, sl_owner *owner, const atomic_bool *unwanted) {
    const sl_search_options *options = &sequence->options;
    /* Beams share all but their last few tokens, and samples none. */
    sequence->positions = sl_sequence_expected_steps(sequence) * (options->sampling ? options->beam : 1) +
                          (options->whole ? 0 : 2 * sl_search_width(options));
    sequence->owner = owner;
    sequence->unwanted = unwanted;
}

bool sl_sequence_is_wanted(const sl_sequence *sequence) {
    return !sequence->owner->budget->closed && !*sequence->unwanted;
}

static size_t cache_bytes(const sl_sequence *sequence, int positions) {
    const sl_model *model = sequence->model;
    return sl_source_bytes(model, &sequence->probe, sequence->ids.count) +
           sl_search_bytes(model, &sequence->options) +
           (size_t)positions * sl_search_position_bytes(model, &sequence->probe, &sequence->options);
}

static size_t bytes_with(const sl_sequence *sequence, int positions) {
    return cache_bytes(sequence, positions) +
           (sequence->result_bytes ? sequence->result_bytes(sequence, positions) : 0);
}

size_t sl_sequence_bytes(const sl_sequence *sequence) {
    return bytes_with(sequence, sequence->positions);
}

void sl_sequence_fail(sl_sequence *sequence, const sl_error *error) {
    sequence->owner->fail(sequence->owner, sequence, error);
    sequence->state = SL_SEQUENCE_DROPPED;
}

void sl_sequence_run_out_of_memory(sl_sequence *sequence) {
    sl_error error;
    (void)sl_no_memory(&error);
    sl_sequence_fail(sequence, &error);
}

void sl_sequence_start(sl_sequence *sequence) {
    const sl_model *model = sequence->model;
    sequence->source = sl_source_create(model, &sequence->probe, sequence->ids.values, sequence->ids.count);
    sequence->search =
        sequence->source ? sl_search_create(model, sequence->source, &sequence->options) : NULL;
    if (!sequence->search)
        sl_sequence_run_out_of_memory(sequence);
    else if (sequence->encoded)
        memcpy(sequence->source->data, sequence->encoded,
               model->architecture->source_floats(model, &sequence->probe, sequence->ids.count) *
                   sizeof(float));
}

/* Twice as many as were not enough, but never more than the search can use or the budget could give. */
static int positions_for_next_try(const sl_sequence *sequence, int needed) {
    const sl_budget *budget = sequence->owner->budget;
    const sl_search_options *options = &sequence->options;
    size_t most_bytes = budget->limit - (budget->used - sequence->reserved);
    int positions = SL_MAX(
        SL_MIN(2 * needed, (sl_search_width(options) + options->n_best - 1) * options->max_tokens), needed);
    while (positions > needed && bytes_with(sequence, positions) > most_bytes)
        positions = needed + (positions - needed) / 2;
    return positions;
}

static bool reserve(sl_sequence *sequence, int positions) {
    size_t bytes = bytes_with(sequence, positions);
    if (bytes > sequence->reserved && !sl_budget_take(sequence->owner->budget, bytes - sequence->reserved))
        return false;
    sequence->reserved = SL_MAX(sequence->reserved, bytes);
    return true;
}

void sl_sequence_prepare(sl_sequence *sequence, sl_row *rows, int count) {
    int needed = sl_search_positions_with(sequence->search, count);
    if (!reserve(sequence, needed)) {
        sequence->positions = positions_for_next_try(sequence, needed);
        sequence->state = SL_SEQUENCE_AGAIN;
    } else if (!sl_search_prepare(sequence->search, rows, count)) {
        sl_sequence_run_out_of_memory(sequence);
    }
}

void sl_sequence_advance(sl_sequence *sequence, sl_workspace *workspace) {
    sl_error error;
    if (sl_search_advance(sequence->search, &error) != SL_OK ||
        (sequence->stepped && sequence->stepped(sequence, workspace, &error) != SL_OK))
        sl_sequence_fail(sequence, &error);
    else if (sl_search_done(sequence->search))
        sequence->state = SL_SEQUENCE_FINISHED;
}

bool sl_sequence_trace(const sl_sequence *sequence, sl_arena *arena, sl_trace *trace) {
    const sl_hypothesis *best = sl_search_result(sequence->search, 0);
    const float **path = SL_NEW(arena, const float *, best->count);
    if (path)
        sl_position_path(best->last, path);
    *trace = (sl_trace){sequence->model, sequence->source, path, best->count};
    return path != NULL;
}

void sl_sequence_trim(sl_sequence *sequence) {
    size_t held = cache_bytes(sequence, sl_search_positions(sequence->search));
    sl_budget_give(sequence->owner->budget, sequence->reserved - held);
    sequence->reserved = held;
}

void sl_sequence_release(sl_sequence *sequence) {
    sl_search_free(sequence->search);
    sl_source_free(sequence->source);
    if (sequence->reserved)
        sl_budget_give(sequence->owner->budget, sequence->reserved);
    sequence->search = NULL;
    sequence->source = NULL;
    sequence->reserved = 0;
}
