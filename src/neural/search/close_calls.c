#include "neural/search/close_calls.h"

#include "base/numbers.h"

#include <math.h>

#define FLAT_LOGPROB (-4.6F) /* no token has a chance of one in a hundred */
#define MOST_DEVIATIONS 3.0F /* of the bound; those of real rows are about half of it */

enum {
    MOST_CLOSE_CALLS = 3 /* after which the full head costs less than more of them would */
};

/* Whether the errors of two scores could span `gap`. The steps that they share cancel. */
static bool could_span(const sl_search *search, float gap, const sl_hypothesis *live,
                       const sl_hypothesis *other, int other_steps) {
    float least_variance = powf(gap / (MOST_DEVIATIONS * search->deviation), 2);
    int steps = live->count + 1 + other_steps;
    return least_variance < (float)steps &&
           least_variance < (float)(steps - 2 * (sl_common_tokens(live, other) + 1));
}

static float total_of(const sl_search *search, int parent, int place) {
    return search->live[parent].score + search->branches[parent].continuations[place].score;
}

static bool could_swap(const sl_search *search, int parent, int place, int rival, int rival_place) {
    return could_span(search, total_of(search, parent, place) - total_of(search, rival, rival_place),
                      &search->live[parent], &search->live[rival], search->live[rival].count + 1);
}

/* Between the continuations that are taken so far and those that are not. */
static bool is_border_close(const sl_search *search) {
    for (int at = 0; at < search->live_count; at++)
        for (int rival = 0; search->branches[at].taken && rival < search->live_count; rival++) {
            const sl_branch *other = &search->branches[rival];
            if (other->taken < other->count &&
                could_swap(search, at, search->branches[at].taken - 1, rival, other->taken))
                return true;
        }
    return false;
}

/* Between the continuation just taken, which ends, and the others that have ended. */
static bool is_ending_close(const sl_search *search, int parent) {
    const sl_hypothesis *from = &search->live[parent];
    int place = search->branches[parent].taken - 1;
    float unit = sl_normalised(search, 1, from->count + 1);
    for (int rank = 0; rank < sl_finished_kept(search); rank++) {
        const sl_hypothesis *other = &search->finished[rank];
        if (could_span(search, total_of(search, parent, place) - other->score / unit, from, other,
                       other->count))
            return true;
    }
    for (int rival = 0; rival < search->live_count; rival++)
        for (int at = search->branches[rival].taken; at-- > 0;)
            if (!sl_goes_on(search, rival, search->branches[rival].continuations[at].id) &&
                could_swap(search, parent, place, rival, at))
                return true;
    return false;
}

/* Flat rows give close calls at every few steps, so a search that begins with one uses the full head. */
void sl_note_deviation(sl_search *search, const sl_pick *pick) {
    if (search->helm || !sl_searches_beams(&search->options) || search->model->info.precision != SL_FLOAT32)
        return;
    if (pick->deviation && pick->top[0].logprob < FLAT_LOGPROB &&
        search->live[0].count == search->options.forced.count)
        search->options.full_head = true;
    else
        search->deviation = fmaxf(search->deviation, pick->deviation);
}

/* It takes continuations as the search is about to: the first k may end, and the first k others go on. */
bool sl_is_close_call(sl_search *search) {
    int beam = search->options.beam;
    bool close = false;
    for (int rank = 0, kept = 0, parent;
         !close && kept < beam && rank < 2 * beam && (parent = sl_best_branch(search)) >= 0; rank++) {
        sl_branch *row = &search->branches[parent];
        bool goes_on = sl_goes_on(search, parent, row->continuations[row->taken++].id);
        kept += goes_on;
        close = (!goes_on && rank < beam && is_ending_close(search, parent)) ||
                ((rank + 1 == beam || kept == beam) && is_border_close(search));
    }
    for (int at = 0; at < search->live_count; at++)
        search->branches[at].taken = 0;
    return close;
}

static sl_hypothesis *hypothesis_at(const sl_search *search, int at) {
    return at < search->live_count ? &search->live[at] : &search->finished[at - search->live_count];
}

static sl_hypothesis *in_hand(const sl_search *search) {
    return hypothesis_at(search, search->rescored);
}

static bool repeats(const sl_hypothesis *hypothesis, int step) {
    for (int at = -1; at < step; at++)
        if (hypothesis->ids[at] == hypothesis->ids[step])
            return true;
    return false;
}

static void correct_next(sl_search *search, float logprob) {
    sl_hypothesis *hypothesis = in_hand(search);
    int rank = search->rescored - search->live_count;
    float change = logprob - hypothesis->logprobs[search->rescored_next];
    if (repeats(hypothesis, search->rescored_next))
        change *= search->model->generation.repetition_penalty;
    hypothesis->logprobs[search->rescored_next++] = logprob;
    hypothesis->score += rank < 0 ? change : sl_normalised(search, change, hypothesis->count);
    if (rank >= 0)
        search->finished_scores[rank] = hypothesis->score;
}

/* What a hypothesis shares with an earlier one is copied. One that has let go of its positions was exact. */
static void find_unscored(sl_search *search) {
    for (; search->rescored < search->live_count + sl_finished_kept(search);
         search->rescored++, search->rescored_next = search->rescored_from) {
        const sl_hypothesis *hypothesis = in_hand(search);
        for (int at = 0; at < search->rescored; at++)
            for (int common = sl_common_tokens(hypothesis, hypothesis_at(search, at));
                 search->rescored_next < common;)
                correct_next(search, hypothesis_at(search, at)->logprobs[search->rescored_next]);
        if (hypothesis->last && search->rescored_next < hypothesis->count)
            return;
    }
    search->rescored = -1;
}

void sl_start_rescoring(sl_search *search) {
    sl_settled(search, &search->rescored_from);
    search->rescored_next = search->rescored_from = SL_MAX(search->rescored_from, search->exact_until);
    search->exact_until = search->live[0].count + 1;
    search->options.full_head |= ++search->close_calls == MOST_CLOSE_CALLS;
    search->rescored = 0;
    search->rules.exact = true;
    search->deviation = 0;
    find_unscored(search);
}

int sl_rescoring_rows(const sl_search *search, int room) {
    return SL_MIN(in_hand(search)->count - search->rescored_next, SL_MIN(SL_MAX(room, 1), SL_RESCORED_CHUNK));
}

/* A position that is stepped again is written with the bits that it has. */
void sl_prepare_rescoring(sl_search *search, sl_row *rows, int count) {
    const sl_hypothesis *hypothesis = in_hand(search);
    for (sl_position *position = hypothesis->last; position && position->step >= search->rescored_next;
         position = position->parent) {
        int row = position->step - search->rescored_next;
        if (row >= count)
            continue;
        search->forced_picks[row] = (sl_pick){.wanted_count = 1,
                                              .wanted = &hypothesis->ids[position->step],
                                              .wanted_logprobs = &search->rescored_logprobs[row],
                                              .exact = true};
        rows[row] = (sl_row){search->source, position, &search->forced_picks[row]};
    }
}

sl_status sl_advance_rescoring(sl_search *search, sl_error *error) {
    for (int row = 0; row < search->forced_rows; row++) {
        if (!isfinite(search->rescored_logprobs[row]))
            return sl_fail_overflow(&search->source->probe, error);
        correct_next(search, search->rescored_logprobs[row]);
    }
    find_unscored(search);
    return SL_OK;
}
