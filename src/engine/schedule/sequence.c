#include "engine/schedule/sequence.h"

#include "base/numbers.h"
#include "base/status.h"

#include <math.h>

static sl_probe probe_for(const sl_job *job, const sl_ticket *ticket) {
    sl_probe probe = sl_captures_probe(job->request.include);
    probe.cross |= ticket->plan.needs_attention && job->policy.text.profile;
    probe.edits = job->items[ticket->item].edits;
    return probe;
}

static size_t cache_bytes(const sl_job *job, const sl_ticket *ticket, int positions) {
    const sl_model *model = job->policy.text.model;
    sl_probe probe = probe_for(job, ticket);
    return sl_source_bytes(model, &probe, ticket->plan.source.count) +
           sl_search_bytes(model, &ticket->search) +
           (size_t)positions * sl_search_position_bytes(model, &probe, &ticket->search);
}

/* Room for the record is kept too, so that the memory is there when the steps settle. */
static size_t bytes_with(const sl_job *job, const sl_ticket *ticket, int positions) {
    size_t bytes = cache_bytes(job, ticket, positions);
    if (job->request.task == SL_INSPECT)
        bytes += sl_record_bytes(&job->items[ticket->item].record, ticket->plan.source.count,
                                 SL_MIN(positions, ticket->search.max_tokens));
    return bytes;
}

size_t sl_sequence_bytes(const sl_job *job, const sl_ticket *ticket) {
    return bytes_with(job, ticket, ticket->positions);
}

static void fail(sl_sequence *sequence, const sl_error *error) {
    sl_job_fail_item(sequence->job, sequence->ticket.item, error);
    sequence->state = SL_SEQUENCE_OVER;
}

void sl_sequence_run_out_of_memory(sl_sequence *sequence) {
    sl_error error;
    (void)sl_no_memory(&error);
    fail(sequence, &error);
}

void sl_sequence_heed_failure(sl_sequence *sequence) {
    if (sequence->job->stopped || sequence->job->items[sequence->ticket.item].failed)
        sequence->state = SL_SEQUENCE_OVER;
}

void sl_sequence_start(sl_sequence *sequence) {
    const sl_model *model = sequence->job->policy.text.model;
    const sl_ticket *ticket = &sequence->ticket;
    sl_probe probe = probe_for(sequence->job, ticket);
    sequence->source = sl_source_create(model, &probe, ticket->plan.source.values, ticket->plan.source.count);
    sequence->search = sequence->source ? sl_search_create(model, sequence->source, &ticket->search) : NULL;
    if (!sequence->search)
        sl_sequence_run_out_of_memory(sequence);
}

/* Twice as many as were not enough, but never more than the search can use or the budget could give. */
static int positions_for_next_try(const sl_sequence *sequence, int needed) {
    const sl_job *job = sequence->job;
    const sl_search_options *search = &sequence->ticket.search;
    size_t most_bytes = job->budget.limit - (job->budget.used - sequence->reserved);
    int positions =
        SL_MAX(SL_MIN(2 * needed, (search->beam + search->n_best - 1) * search->max_tokens), needed);
    while (positions > needed && bytes_with(job, &sequence->ticket, positions) > most_bytes)
        positions = needed + (positions - needed) / 2;
    return positions;
}

static bool reserve(sl_sequence *sequence, int positions) {
    size_t bytes = bytes_with(sequence->job, &sequence->ticket, positions);
    if (bytes > sequence->reserved && !sl_budget_take(&sequence->job->budget, bytes - sequence->reserved))
        return false;
    sequence->reserved = SL_MAX(sequence->reserved, bytes);
    return true;
}

void sl_sequence_prepare(sl_sequence *sequence, sl_row *rows, int count) {
    int needed = sl_search_positions(sequence->search) + count;
    if (!reserve(sequence, needed)) {
        sequence->ticket.positions = positions_for_next_try(sequence, needed);
        sequence->state = SL_SEQUENCE_AGAIN;
    } else if (!sl_search_prepare(sequence->search, rows, count)) {
        sl_sequence_run_out_of_memory(sequence);
    }
}

/* Gives back all but what the caches hold, for the record to allocate. */
static void hand_over(sl_sequence *sequence) {
    size_t held = cache_bytes(sequence->job, &sequence->ticket, sl_search_positions(sequence->search));
    sl_budget_give(&sequence->job->budget, sequence->reserved - held);
    sequence->reserved = held;
}

static sl_status record_settled(sl_sequence *sequence, sl_workspace *workspace, sl_error *error) {
    sl_job *job = sequence->job;
    sl_record *record = &job->items[sequence->ticket.item].record;
    int count;
    const sl_hypothesis *guide = sl_search_settled(sequence->search, &count);
    if (!guide->count || (record->has_source && count <= record->steps))
        return SL_OK;
    int64_t added = sl_record_numbers_to_add(record, sequence->source->length, count);
    /* Without a stream it is all done at the end, unless it is already certain to be too much. */
    if (!job->request.stream && !sl_search_done(sequence->search) &&
        added <= job->policy.text.limits->reply_numbers)
        return SL_OK;
    SL_TRY(sl_job_count_numbers(job, added, error));
    hand_over(sequence);
    SL_TRY(sl_record_extend(record, workspace, sequence->source, guide, count, error));
    if (sequence->ticket.item > 0)
        return SL_OK;
    pthread_mutex_lock(&job->lock);
    job->progress.source = true;
    job->progress.steps = record->steps;
    pthread_mutex_unlock(&job->lock);
    if (job->request.stream && job->callback)
        job->callback(job->user, job, false);
    return SL_OK;
}

void sl_sequence_advance(sl_sequence *sequence, sl_workspace *workspace) {
    sl_error error;
    if (sl_search_advance(sequence->search, &error) != SL_OK ||
        (sequence->job->request.task == SL_INSPECT && record_settled(sequence, workspace, &error) != SL_OK))
        fail(sequence, &error);
}

static sl_status mix(const sl_sequence *sequence, const sl_profile *profile, const sl_hypothesis *hypothesis,
                     sl_arena *arena, const float **mixed, sl_error *error) {
    size_t cells = (size_t)hypothesis->count * (size_t)sequence->source->length;
    const float **path = SL_NEW(arena, const float *, hypothesis->count);
    float *matrix = SL_NEW(arena, float, cells);
    if (!path || !matrix)
        return sl_no_memory(error);
    sl_position_path(hypothesis->last, path);
    if (!sl_profile_mix(profile, sequence->job->policy.text.model, sequence->source, path, hypothesis->count,
                        matrix))
        return sl_no_memory(error);
    for (size_t at = 0; at < cells; at++)
        if (!isfinite(matrix[at]))
            return sl_fail_overflow(&sequence->source->probe, error);
    *mixed = matrix;
    return SL_OK;
}

static sl_status describe(const sl_sequence *sequence, int rank, sl_arena *arena, sl_decoded *decoded,
                          sl_error *error) {
    const sl_document_options *text = &sequence->job->policy.text;
    const sl_hypothesis *hypothesis = sl_search_result(sequence->search, rank);
    size_t count = (size_t)hypothesis->count;
    *decoded = (sl_decoded){
        .ids = (const int32_t *)sl_arena_copy(arena, hypothesis->ids, count * sizeof(int32_t)),
        .logprobs = (const float *)sl_arena_copy(arena, hypothesis->logprobs, count * sizeof(float)),
        .count = hypothesis->count,
        .finish = hypothesis->finish,
        .looped = sl_search_looped(sequence->search, rank),
        .diverted = hypothesis->diverted};
    if (!decoded->ids || !decoded->logprobs)
        return sl_no_memory(error);
    if (!sequence->ticket.plan.needs_attention || !text->profile)
        return SL_OK;
    if (text->own_profile != text->profile)
        SL_TRY(mix(sequence, text->own_profile, hypothesis, arena, &decoded->own_attention, error));
    return mix(sequence, text->profile, hypothesis, arena, &decoded->attention, error);
}

/* With the job's lock held. */
static sl_status accept(sl_sequence *sequence, const sl_decoded *decoded, int count, sl_error *error) {
    sl_job *job = sequence->job;
    int item = sequence->ticket.item, sentence = sequence->ticket.sentence;
    bool again = false;
    if (job->stopped || job->items[item].failed)
        return SL_OK;
    sl_status status = sl_document_accept(job->items[item].document, sentence, decoded, count, &again, error);
    if (status == SL_OK)
        status = again ? sl_job_ticket(job, item, sentence, &sequence->ticket, error)
                       : sl_job_publish(job, item, error);
    if (status != SL_OK)
        sl_job_fail_item_locked(job, item, error); /* before another sentence meets the broken document */
    else if (again)
        sequence->state = SL_SEQUENCE_AGAIN;
    return status;
}

static sl_status deliver(sl_sequence *sequence, sl_arena *arena, sl_error *error) {
    sl_job *job = sequence->job;
    int count = sl_search_result_count(sequence->search);
    sl_decoded *decoded = SL_NEW(arena, sl_decoded, count);
    if (!decoded)
        return sl_no_memory(error);
    for (int rank = 0; rank < count; rank++)
        SL_TRY(describe(sequence, rank, arena, &decoded[rank], error));
    sequence->written = decoded[0].count;
    /* First, so that the result can have the memory that the caches had. */
    sl_sequence_release(sequence);
    pthread_mutex_lock(&job->lock);
    int before = job->progress.sentences;
    sl_status status = accept(sequence, decoded, count, error);
    bool news = job->progress.sentences > before;
    pthread_mutex_unlock(&job->lock);
    if (news && job->request.stream && job->callback)
        job->callback(job->user, job, false);
    return status;
}

void sl_sequence_deliver(sl_sequence *sequence) {
    sl_arena arena = {0};
    sl_error error;
    sequence->state = SL_SEQUENCE_OVER;
    if (deliver(sequence, &arena, &error) != SL_OK)
        fail(sequence, &error);
    sl_arena_free(&arena);
}

void sl_sequence_release(sl_sequence *sequence) {
    sl_search_free(sequence->search);
    sl_source_free(sequence->source);
    sl_budget_give(&sequence->job->budget, sequence->reserved);
    sequence->search = NULL;
    sequence->source = NULL;
    sequence->reserved = 0;
}
