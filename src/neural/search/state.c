#include "neural/search/state.h"

#include "base/numbers.h"
#include "base/status.h"
#include "neural/model/state_memory.h"

#include <math.h>
#include <string.h>

size_t sl_note_bytes(const sl_search_options *options) {
    return (size_t)options->candidates * sizeof(sl_choice);
}

void sl_release(sl_search *search, sl_position **position) {
    for (const sl_position *freed = *position; freed && freed->references == 1; freed = freed->parent)
        search->positions--;
    sl_position_release(*position);
    *position = NULL;
}

void sl_release_live(sl_search *search) {
    for (int at = 0; at < search->live_count; at++) {
        sl_release(search, &search->branches[at].position);
        sl_release(search, &search->live[at].last);
    }
    search->live_count = 0;
}

sl_status sl_fail_overflow(const sl_probe *probe, sl_error *error) {
    if (probe->edits.count)
        return sl_fail(
            error, SL_INVALID,
            "edits: the model's numbers overflow, or the masks together hide every source token; use "
            "smaller values, a higher temperature or fewer masks");
    return sl_fail(error, SL_BAD_MODEL, "the model's numbers overflow on this text; check its weights");
}

sl_status sl_refuse_bans(sl_error *error) {
    return sl_fail(error, SL_INVALID, "min_tokens: the model's bans leave no token to write; ask for fewer");
}

sl_status sl_read_branch(sl_search *search, int at, sl_verdict *verdict, sl_error *error) {
    sl_branch *row = &search->branches[at];
    if (!isfinite(row->question.pick.normaliser))
        return sl_fail_overflow(&search->source->probe, error);
    *verdict = sl_rules_apply(&search->rules, &search->live[at], &row->question, row->continuations);
    row->diverted = verdict->diverted;
    memcpy(row->position->note, row->question.pick.top, sl_note_bytes(&search->options));
    return SL_OK;
}

void sl_copy_tokens(sl_hypothesis *to, const sl_hypothesis *from) {
    memcpy(to->ids, from->ids, (size_t)from->count * sizeof *to->ids);
    memcpy(to->logprobs, from->logprobs, (size_t)from->count * sizeof *to->logprobs);
    to->count = from->count;
}

void sl_extend(sl_search *search, sl_hypothesis *child, int parent, const sl_continuation *token) {
    const sl_hypothesis *from = &search->live[parent];
    sl_copy_tokens(child, from);
    child->ids[child->count] = token->id;
    child->logprobs[child->count++] = token->logprob;
    child->score = from->score + token->score;
    child->loops = from->loops + token->dodges_loop;
    child->diverted = from->diverted || search->branches[parent].diverted;
    child->last = sl_position_retain(search->branches[parent].position);
}

float sl_normalised(const sl_search *search, float score, int count) {
    return score / (float)pow(count - search->options.prompt, search->options.length_penalty);
}

sl_finish sl_finish_of(const sl_search *search, int parent, int32_t id) {
    const sl_question *question = &search->branches[parent].question;
    bool cut = question->must_end && search->live[parent].count + 1 == search->options.max_tokens &&
               question->pick.top[0].id != id;
    return id == search->model->generation.end && !cut ? SL_FINISH_END : SL_FINISH_LENGTH;
}

int sl_best_branch(const sl_search *search) {
    int best = -1;
    float best_score = 0;
    for (int at = 0; at < search->live_count; at++) {
        const sl_branch *row = &search->branches[at];
        if (row->taken == row->count)
            continue;
        float score = search->live[at].score + row->continuations[row->taken].score;
        if (best < 0 || score > best_score) {
            best = at;
            best_score = score;
        }
    }
    return best;
}

bool sl_goes_on(const sl_search *search, int parent, int32_t id) {
    return id != search->model->generation.end && search->live[parent].count + 1 < search->options.max_tokens;
}

void sl_move_on(sl_search *search, int kept) {
    sl_release_live(search);
    sl_hypothesis *spent = search->live;
    search->live = search->next;
    search->next = spent;
    search->live_count = kept;
}

int sl_common_tokens(const sl_hypothesis *one, const sl_hypothesis *other) {
    int common = 0;
    while (common < one->count && common < other->count && one->ids[common] == other->ids[common])
        common++;
    return common;
}

const sl_hypothesis *sl_settled(const sl_search *search, int *count) {
    const sl_hypothesis *guide = search->finished_count ? &search->finished[0] : &search->live[0];
    *count = guide->count;
    for (int at = 0; at < search->live_count; at++) {
        int common = sl_common_tokens(guide, &search->live[at]);
        *count = SL_MIN(*count, common);
    }
    return guide;
}
