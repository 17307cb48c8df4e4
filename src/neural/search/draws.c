#include "neural/search/draws.h"

#include "base/status.h"
#include "neural/search/sampling.h"

/* `best` is the rules' own choice, which stands when it is the only one. */
static void draw(sl_search *search, int parent, int number, sl_continuation best, int *kept) {
    const sl_question *question = &search->branches[parent].question;
    if (!question->must_end) {
        uint64_t key =
            sl_key_mix(sl_key_mix(search->key, (uint64_t)number), (uint64_t)search->live[parent].count);
        best.id = sl_sampling_draw(search->chances, search->rules.vocabulary, key);
        best.logprob = best.score = question->pick.logprobs[best.id];
    }
    bool ends = !sl_goes_on(search, parent, best.id);
    sl_hypothesis *child = ends ? &search->finished[number] : &search->next[(*kept)++];
    sl_extend(search, child, parent, &best);
    child->draw = number;
    child->finish = sl_finish_of(search, parent, best.id);
    search->finished_count += ends;
    if (ends && !search->options.keep_positions)
        sl_release(search, &child->last);
}

/* All samples begin from the one row of the first free step. */
sl_status sl_advance_draws(sl_search *search, sl_error *error) {
    bool is_first = search->live[0].count == search->options.forced.count;
    for (int at = 0; at < search->live_count; at++) {
        sl_verdict verdict;
        SL_TRY(sl_read_branch(search, at, &verdict, error));
        if (!verdict.count)
            return sl_refuse_bans(error);
    }
    int kept = 0;
    for (int at = 0; at < search->live_count; at++) {
        const sl_branch *row = &search->branches[at];
        if (!row->question.must_end) {
            sl_rules_score_all(&search->rules, &row->question, search->chances);
            sl_sampling_weigh(search->options.sampling, search->chances, search->rules.vocabulary);
        }
        for (int copy = 0; copy < (is_first ? search->options.beam : 1); copy++)
            draw(search, at, search->live[at].draw + copy, row->continuations[0], &kept);
    }
    sl_move_on(search, kept);
    search->done = !kept;
    return SL_OK;
}
