#include "neural/search/search.h"

#include "base/numbers.h"
#include "base/status.h"
#include "neural/model/state_memory.h"
#include "neural/search/beams.h"
#include "neural/search/close_calls.h"
#include "neural/search/draws.h"
#include "neural/search/loops.h"
#include "neural/search/sampling.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static sl_rules rules_for(const sl_model *model, const sl_search_options *options) {
    return (sl_rules){
        .generation = &model->generation, .options = options, .vocabulary = model->info.vocabulary};
}

size_t sl_search_position_bytes(const sl_model *model, const sl_probe *probe,
                                const sl_search_options *options) {
    return sl_position_bytes(model, probe, sl_note_bytes(options));
}

static sl_rules_sizes question_sizes(const sl_rules *rules) {
    sl_rules_sizes sizes = sl_rules_capacity(rules);
    sizes.tokens += sl_helm_tokens(&rules->options->steering);
    return sizes;
}

size_t sl_search_bytes(const sl_model *model, const sl_search_options *options) {
    sl_rules rules = rules_for(model, options);
    sl_rules_sizes sizes = question_sizes(&rules);
    size_t hypothesis = sizeof(sl_hypothesis) + (size_t)(options->max_tokens + 1) * 8;
    size_t per_beam = 3 * hypothesis + sizeof(sl_branch) + (size_t)(sizes.tokens + sizes.top) * 8 +
                      (size_t)sl_rules_width(options) * sizeof(sl_continuation);
    size_t sampling =
        options->sampling ? (size_t)(options->beam + 1) * (size_t)rules.vocabulary * sizeof(float) : 0;
    return sizeof(sl_search) + sl_helm_bytes(options) + (size_t)sl_search_width(options) * per_beam +
           SL_FORCED_CHUNK * sizeof(sl_pick) + sampling;
}

static sl_hypothesis *create_hypotheses(sl_search *search, int count) {
    size_t room = (size_t)search->options.max_tokens + 1;
    sl_hypothesis *list = SL_NEW(&search->arena, sl_hypothesis, count);
    int32_t *ids = SL_NEW(&search->arena, int32_t, count * room);
    float *logprobs = SL_NEW(&search->arena, float, count *room);
    if (!list || !ids || !logprobs)
        return NULL;
    for (int at = 0; at < count; at++) {
        ids[at * room] = search->options.start;
        list[at] = (sl_hypothesis){.ids = ids + at * room + 1, .logprobs = logprobs + at * room};
    }
    return list;
}

static sl_branch *create_branches(sl_search *search) {
    sl_arena *arena = &search->arena;
    sl_rules_sizes sizes = question_sizes(&search->rules);
    sl_branch *list = SL_NEW(arena, sl_branch, sl_search_width(&search->options));
    for (int at = 0; list && at < sl_search_width(&search->options); at++) {
        sl_question *question = &list[at].question;
        if (!(question->tokens = SL_NEW(arena, int32_t, sizes.tokens)) ||
            !(question->pick.wanted_logprobs = SL_NEW(arena, float, sizes.tokens)) ||
            !(question->pick.top = SL_NEW(arena, sl_choice, sizes.top)) ||
            !(list[at].continuations = SL_NEW(arena, sl_continuation, sl_rules_width(&search->options))))
            return NULL;
    }
    return list;
}

static bool prepare_sampling(sl_search *search) {
    search->key = search->options.seed;
    for (int at = 0; at < search->source->length; at++)
        search->key = sl_key_mix(search->key, (uint64_t)search->source->ids[at]);
    for (int at = 0; at < search->options.beam; at++)
        if (!(search->branches[at].question.pick.logprobs =
                  SL_NEW(&search->arena, float, search->rules.vocabulary)))
            return false;
    search->chances = SL_NEW(&search->arena, float, search->rules.vocabulary);
    return search->chances != NULL;
}

sl_search *sl_search_create(const sl_model *model, const sl_source *source,
                            const sl_search_options *options) {
    sl_search *search = malloc(sizeof *search);
    if (!search)
        return NULL;
    *search = (sl_search){.model = model, .source = source, .options = *options, .rescored = -1};
    search->rules = rules_for(model, &search->options);
    if (options->stop_loops)
        search->rules.source_repeats = sl_most_repeats(source->ids, source->length);
    int most_picks = SL_MIN(SL_MAX(options->forced.count, SL_RESCORED_CHUNK), SL_FORCED_CHUNK);
    if (!(search->live = create_hypotheses(search, sl_search_width(options))) ||
        !(search->next = create_hypotheses(search, sl_search_width(options))) ||
        !(search->finished = create_hypotheses(search, options->n_best)) ||
        !(search->finished_scores = SL_NEW(&search->arena, float, options->beam)) ||
        !(search->forced_picks = SL_NEW(&search->arena, sl_pick, most_picks)) ||
        !(search->branches = create_branches(search)) || (options->sampling && !prepare_sampling(search)) ||
        (options->steering.count &&
         !(search->helm = sl_helm_create(model, source, &search->options, &search->arena)))) {
        sl_search_free(search);
        return NULL;
    }
    search->live_count = 1;
    return search;
}

void sl_search_free(sl_search *search) {
    if (!search)
        return;
    sl_release_live(search);
    for (int at = 0; search->finished && at < search->options.n_best; at++)
        sl_release(search, &search->finished[at].last);
    sl_arena_free(&search->arena);
    free(search);
}

static int forced_left(const sl_search *search) {
    return search->options.forced.count - search->live[0].count;
}

int sl_search_row_count(const sl_search *search, int room) {
    if (search->rescored >= 0)
        return sl_rescoring_rows(search, room);
    int left = SL_MIN(forced_left(search), SL_FORCED_CHUNK);
    return left > 0 ? SL_MIN(left, SL_MAX(room, 1)) : search->live_count;
}

static sl_position *position_after(sl_search *search, const sl_hypothesis *hypothesis) {
    sl_position *position =
        sl_position_create(search->model, &search->source->probe, hypothesis->last,
                           hypothesis->ids[hypothesis->count - 1], sl_note_bytes(&search->options));
    search->positions += position != NULL;
    return position;
}

static void ask_for_rival(sl_search *search, sl_pick *pick) {
    search->rivals[0] = pick->wanted[0];
    search->rivals[1] = search->options.rival.id;
    pick->wanted_count = 2;
    pick->wanted = search->rivals;
    pick->wanted_logprobs = search->rival_logprobs;
}

static bool prepare_forced(sl_search *search, sl_row *rows, int count) {
    sl_hypothesis *only = &search->live[0];
    for (int row = 0; row < count; row++) {
        sl_position *position = position_after(search, only);
        if (!position)
            return false;
        sl_release(search, &only->last);
        only->last = position;
        only->ids[only->count] = search->options.forced.values[only->count];
        search->forced_picks[row] = (sl_pick){.top_count = search->options.candidates,
                                              .top = position->note,
                                              .wanted_count = 1,
                                              .wanted = &only->ids[only->count],
                                              .wanted_logprobs = &only->logprobs[only->count],
                                              .exact = search->options.full_head};
        if (search->options.rival.is_given && only->count == search->options.rival.step)
            ask_for_rival(search, &search->forced_picks[row]);
        only->count++;
        rows[row] = (sl_row){search->source, position, &search->forced_picks[row]};
    }
    return true;
}

bool sl_search_prepare(sl_search *search, sl_row *rows, int count) {
    search->forced_rows = forced_left(search) > 0 || search->rescored >= 0 ? count : 0;
    if (search->rescored >= 0) {
        sl_prepare_rescoring(search, rows, count);
        return true;
    }
    if (search->forced_rows)
        return prepare_forced(search, rows, count);
    for (int at = 0; at < count; at++) {
        sl_branch *row = &search->branches[at];
        if (!row->position && !(row->position = position_after(search, &search->live[at])))
            return false;
        sl_rules_ask(&search->rules, &search->live[at], &row->question);
        if (search->helm)
            sl_helm_ask(search->helm, &search->live[at], &row->question);
        rows[at] = (sl_row){search->source, row->position, &row->question.pick};
    }
    return true;
}

static sl_status advance_forced(sl_search *search, sl_error *error) {
    for (int row = 0; row < search->forced_rows; row++) {
        const sl_pick *pick = &search->forced_picks[row];
        if (!isfinite(pick->normaliser) || !isfinite(pick->wanted_logprobs[0]))
            return sl_fail_overflow(&search->source->probe, error);
        if (pick->wanted == search->rivals)
            search->live[0].logprobs[search->options.rival.step] = pick->wanted_logprobs[0];
    }
    sl_hypothesis *only = &search->live[0], *result = &search->finished[0];
    if (forced_left(search) > 0 || !(search->options.whole || only->count >= search->options.max_tokens))
        return SL_OK;
    sl_copy_tokens(result, only);
    result->finish =
        only->ids[only->count - 1] == search->model->generation.end ? SL_FINISH_END : SL_FINISH_LENGTH;
    result->last = search->options.keep_positions ? sl_position_retain(only->last) : NULL;
    search->finished_count = 1;
    search->done = true;
    sl_release_live(search);
    return SL_OK;
}

sl_status sl_search_advance(sl_search *search, sl_error *error) {
    if (search->rescored >= 0)
        return sl_advance_rescoring(search, error);
    if (search->forced_rows)
        return advance_forced(search, error);
    return search->options.sampling ? sl_advance_draws(search, error) : sl_advance_beams(search, error);
}

int sl_search_positions(const sl_search *search) {
    return search->positions;
}

int sl_search_positions_with(const sl_search *search, int rows) {
    return search->positions + (search->rescored >= 0 ? 0 : rows);
}

bool sl_search_done(const sl_search *search) {
    return search->done;
}

int sl_search_result_count(const sl_search *search) {
    return sl_finished_kept(search);
}

const sl_hypothesis *sl_search_result(const sl_search *search, int rank) {
    return &search->finished[rank];
}

float sl_search_rival_logprob(const sl_search *search) {
    return search->rival_logprobs[1];
}

bool sl_search_looped(const sl_search *search, int rank) {
    return search->leader_looped || search->finished[rank].loops > 0;
}

const sl_hypothesis *sl_search_settled(const sl_search *search, int *count) {
    return sl_settled(search, count);
}
