#include "neural/search/beams.h"

#include "base/numbers.h"
#include "base/status.h"
#include "neural/model/state_memory.h"
#include "neural/search/close_calls.h"

#include <math.h>
#include <string.h>

static void finish(sl_search *search, int parent, const sl_continuation *token) {
    const sl_search_options *options = &search->options;
    const sl_hypothesis *from = &search->live[parent];
    float score = sl_normalised(search, from->score + token->score, from->count + 1);
    int rank = search->finished_count;
    while (rank > 0 && score > search->finished_scores[rank - 1])
        rank--;
    if (rank == options->beam)
        return;
    search->finished_count = SL_MIN(search->finished_count + 1, options->beam);
    float *scores = search->finished_scores + rank;
    memmove(scores + 1, scores, (size_t)(search->finished_count - 1 - rank) * sizeof *scores);
    *scores = score;
    if (rank >= options->n_best)
        return;
    sl_hypothesis spare = search->finished[options->n_best - 1], *place = search->finished + rank;
    sl_release(search, &spare.last);
    memmove(place + 1, place, (size_t)(options->n_best - 1 - rank) * sizeof *place);
    *place = spare;
    sl_extend(search, place, parent, token);
    place->score = score;
    place->finish = sl_finish_of(search, parent, token->id);
    if (!options->keep_positions && !search->deviation)
        sl_release(search, &place->last);
}

/* Of the best 2k continuations, those that end count only within the first k; the best k others go on. */
static sl_status select_beams(sl_search *search, sl_error *error) {
    const sl_search_options *options = &search->options;
    int kept = 0;
    bool finite = true;
    for (int rank = 0, parent; rank < sl_rules_width(options) && kept < options->beam; rank++) {
        if ((parent = sl_best_branch(search)) < 0)
            break;
        sl_branch *row = &search->branches[parent];
        const sl_continuation *token = &row->continuations[row->taken++];
        finite = finite && isfinite(token->logprob);
        if (sl_goes_on(search, parent, token->id))
            sl_extend(search, &search->next[kept++], parent, token);
        else if (rank < options->beam)
            finish(search, parent, token);
    }
    sl_move_on(search, kept);
    return finite ? SL_OK : sl_fail_overflow(&search->source->probe, error);
}

static void forget_finished(sl_search *search) {
    for (int at = 0; at < sl_finished_kept(search); at++)
        sl_release(search, &search->finished[at].last);
    search->finished_count = 0;
}

/* Only hypotheses with the most wordings so far may finish. */
static void select_steered(sl_search *search) {
    for (int at = 0; at < search->live_count; at++) {
        const sl_branch *row = &search->branches[at];
        sl_helm_offer(
            search->helm, at,
            (sl_answered){&search->live[at], row->position, &row->question, row->continuations, row->count});
    }
    int count, kept = 0;
    const sl_move *moves = sl_helm_choose(search->helm, &count);
    for (const sl_move *move = moves; move < moves + count; move++) {
        int wordings = sl_course_wordings(move->course);
        if (!move->ends) {
            sl_extend(search, &search->next[kept], move->parent, &move->token);
            search->next[kept++].course = move->course;
        } else if (wordings >= search->finished_wordings) {
            if (wordings > search->finished_wordings)
                forget_finished(search);
            search->finished_wordings = wordings;
            finish(search, move->parent, &move->token);
        }
    }
    sl_move_on(search, kept);
}

static const sl_hypothesis *best_live(const sl_search *search) {
    const sl_hypothesis *best = search->live;
    for (int at = 1; at < search->live_count; at++)
        best = search->live[at].score > best->score ? &search->live[at] : best;
    return best;
}

static bool should_stop(const sl_search *search) {
    const sl_search_options *options = &search->options;
    sl_early_stopping stopping = search->model->generation.early_stopping;
    if (search->live_count == 0)
        return true;
    if (search->finished_count < options->beam ||
        sl_course_wordings(search->live[0].course) > search->finished_wordings)
        return false;
    if (stopping == SL_STOP_AT_ONCE && !search->helm)
        return true;
    const sl_hypothesis *best = best_live(search);
    int length = stopping == SL_STOP_NEVER && options->length_penalty > 0 ? options->max_tokens : best->count;
    return sl_normalised(search, best->score, length) <= search->finished_scores[options->beam - 1];
}

sl_status sl_advance_beams(sl_search *search, sl_error *error) {
    float best = -INFINITY, best_loop = -INFINITY;
    for (int at = 0; at < search->live_count; at++) {
        sl_branch *row = &search->branches[at];
        sl_verdict verdict;
        SL_TRY(sl_read_branch(search, at, &verdict, error));
        if (verdict.doubtful) {
            search->rules.thorough = true; /* and the same rows go through again */
            return SL_OK;
        }
        sl_note_deviation(search, &row->question.pick);
        row->count = verdict.count;
        row->taken = 0;
        if (verdict.count)
            best = fmaxf(best, search->live[at].score + row->continuations[0].score);
        best_loop = fmaxf(best_loop, search->live[at].score + verdict.loop_score);
    }
    if (search->deviation && sl_is_close_call(search)) {
        sl_start_rescoring(search); /* and then the same rows go through again */
        return SL_OK;
    }
    search->rules.exact = false;
    search->leader_looped |= best_loop > best && search->finished_count == 0;
    if (search->helm)
        select_steered(search);
    else
        SL_TRY(select_beams(search, error));
    search->done = should_stop(search);
    if (search->done)
        sl_release_live(search);
    for (int at = 0; search->done && !search->options.keep_positions && at < search->options.n_best; at++)
        sl_release(search, &search->finished[at].last);
    return search->done && !search->finished_count ? sl_refuse_bans(error) : SL_OK;
}
