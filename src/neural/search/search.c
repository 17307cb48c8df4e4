#include "neural/search/search.h"

#include "base/arena.h"
#include "base/numbers.h"
#include "base/status.h"
#include "neural/model/state_memory.h"
#include "neural/search/loops.h"
#include "neural/search/rules.h"
#include "neural/search/sampling.h"
#include "neural/search/steering.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A live hypothesis's part in one step. */
typedef struct {
    sl_position *position; /* held from prepare to the end of advance */
    sl_question question;
    sl_continuation *continuations;
    int count, taken;
    bool diverted;
} branch;

struct sl_search {
    const sl_model *model;
    const sl_source *source;
    sl_search_options options;
    sl_rules rules;
    sl_helm *helm; /* NULL unless it is steered */
    sl_arena arena;

    sl_hypothesis *live, *next; /* [width], best first unless it is steered */
    branch *branches;           /* [width] */
    int live_count;
    /* Only the first n_best can be returned. The others count for when to stop, by their scores. */
    sl_hypothesis *finished; /* [n_best], best first */
    float *finished_scores;  /* [beam] */
    int finished_count;
    int finished_wordings; /* that each of them has */

    sl_pick *forced_picks; /* [SL_FORCED_CHUNK], or fewer */
    int forced_rows;       /* in this step */
    int32_t rivals[2];     /* the token that is forced at the rival's step, and the rival */
    float rival_logprobs[2];

    float *chances; /* [vocabulary], for sampling */
    uint64_t key;   /* of the seed and the source, so that a document's sentences are drawn apart */
    int positions;
    bool done, leader_looped;
};

static size_t note_bytes(const sl_search_options *options) {
    return (size_t)options->candidates * sizeof(sl_choice);
}

static sl_rules rules_for(const sl_model *model, const sl_search_options *options) {
    return (sl_rules){
        .generation = &model->generation, .options = options, .vocabulary = model->info.vocabulary};
}

size_t sl_search_position_bytes(const sl_model *model, const sl_probe *probe,
                                const sl_search_options *options) {
    return sl_position_bytes(model, probe, note_bytes(options));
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
    size_t per_beam = 3 * hypothesis + sizeof(branch) + (size_t)(sizes.tokens + sizes.top) * 8 +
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

static branch *create_branches(sl_search *search) {
    sl_arena *arena = &search->arena;
    sl_rules_sizes sizes = question_sizes(&search->rules);
    branch *list = SL_NEW(arena, branch, sl_search_width(&search->options));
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
    *search = (sl_search){.model = model, .source = source, .options = *options};
    search->rules = rules_for(model, &search->options);
    if (options->stop_loops)
        search->rules.source_repeats = sl_most_repeats(source->ids, source->length);
    if (!(search->live = create_hypotheses(search, sl_search_width(options))) ||
        !(search->next = create_hypotheses(search, sl_search_width(options))) ||
        !(search->finished = create_hypotheses(search, options->n_best)) ||
        !(search->finished_scores = SL_NEW(&search->arena, float, options->beam)) ||
        !(search->forced_picks =
              SL_NEW(&search->arena, sl_pick, SL_MIN(options->forced.count, SL_FORCED_CHUNK))) ||
        !(search->branches = create_branches(search)) || (options->sampling && !prepare_sampling(search)) ||
        (options->steering.count &&
         !(search->helm = sl_helm_create(model, source, &search->options, &search->arena)))) {
        sl_search_free(search);
        return NULL;
    }
    search->live_count = 1;
    return search;
}

static void release(sl_search *search, sl_position **position) {
    for (const sl_position *freed = *position; freed && freed->references == 1; freed = freed->parent)
        search->positions--;
    sl_position_release(*position);
    *position = NULL;
}

static void release_live(sl_search *search) {
    for (int at = 0; at < search->live_count; at++) {
        release(search, &search->branches[at].position);
        release(search, &search->live[at].last);
    }
    search->live_count = 0;
}

void sl_search_free(sl_search *search) {
    if (!search)
        return;
    release_live(search);
    for (int at = 0; search->finished && at < search->options.n_best; at++)
        release(search, &search->finished[at].last);
    sl_arena_free(&search->arena);
    free(search);
}

static int forced_left(const sl_search *search) {
    return search->options.forced.count - search->live[0].count;
}

int sl_search_row_count(const sl_search *search, int room) {
    int left = SL_MIN(forced_left(search), SL_FORCED_CHUNK);
    return left > 0 ? SL_MIN(left, SL_MAX(room, 1)) : search->live_count;
}

static sl_position *position_after(sl_search *search, const sl_hypothesis *hypothesis) {
    sl_position *position =
        sl_position_create(search->model, &search->source->probe, hypothesis->last,
                           hypothesis->ids[hypothesis->count - 1], note_bytes(&search->options));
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
        release(search, &only->last);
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
    search->forced_rows = forced_left(search) > 0 ? count : 0;
    if (search->forced_rows)
        return prepare_forced(search, rows, count);
    for (int at = 0; at < count; at++) {
        branch *row = &search->branches[at];
        if (!row->position && !(row->position = position_after(search, &search->live[at])))
            return false;
        sl_rules_ask(&search->rules, &search->live[at], &row->question);
        if (search->helm)
            sl_helm_ask(search->helm, &search->live[at], &row->question);
        rows[at] = (sl_row){search->source, row->position, &row->question.pick};
    }
    return true;
}

sl_status sl_fail_overflow(const sl_probe *probe, sl_error *error) {
    if (probe->edits.count)
        return sl_fail(
            error, SL_INVALID,
            "edits: the model's numbers overflow, or the masks together hide every source token; use "
            "smaller values, a higher temperature or fewer masks");
    return sl_fail(error, SL_BAD_MODEL, "the model's numbers overflow on this text; check its weights");
}

static void copy_tokens(sl_hypothesis *to, const sl_hypothesis *from) {
    memcpy(to->ids, from->ids, (size_t)from->count * sizeof *to->ids);
    memcpy(to->logprobs, from->logprobs, (size_t)from->count * sizeof *to->logprobs);
    to->count = from->count;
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
    copy_tokens(result, only);
    result->finish =
        only->ids[only->count - 1] == search->model->generation.end ? SL_FINISH_END : SL_FINISH_LENGTH;
    result->last = search->options.keep_positions ? sl_position_retain(only->last) : NULL;
    search->finished_count = 1;
    search->done = true;
    release_live(search);
    return SL_OK;
}

static void extend(sl_search *search, sl_hypothesis *child, int parent, const sl_continuation *token) {
    const sl_hypothesis *from = &search->live[parent];
    copy_tokens(child, from);
    child->ids[child->count] = token->id;
    child->logprobs[child->count++] = token->logprob;
    child->score = from->score + token->score;
    child->loops = from->loops + token->dodges_loop;
    child->diverted = from->diverted || search->branches[parent].diverted;
    child->last = sl_position_retain(search->branches[parent].position);
}

static float normalised(const sl_search *search, float score, int count) {
    return score / (float)pow(count - search->options.prompt, search->options.length_penalty);
}

/* An end that was forced at the last place is a cut, unless the model would have written it anyway. */
static sl_finish finish_of(const sl_search *search, int parent, int32_t id) {
    const sl_question *question = &search->branches[parent].question;
    bool cut = question->must_end && search->live[parent].count + 1 == search->options.max_tokens &&
               question->pick.top[0].id != id;
    return id == search->model->generation.end && !cut ? SL_FINISH_END : SL_FINISH_LENGTH;
}

static void finish(sl_search *search, int parent, const sl_continuation *token) {
    const sl_search_options *options = &search->options;
    const sl_hypothesis *from = &search->live[parent];
    float score = normalised(search, from->score + token->score, from->count + 1);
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
    release(search, &spare.last);
    memmove(place + 1, place, (size_t)(options->n_best - 1 - rank) * sizeof *place);
    *place = spare;
    extend(search, place, parent, token);
    place->score = score;
    place->finish = finish_of(search, parent, token->id);
    if (!options->keep_positions)
        release(search, &place->last);
}

/* The beam with the best continuation not yet taken, or -1. Ties go to the earlier beam. */
static int best_branch(const sl_search *search) {
    int best = -1;
    float best_score = 0;
    for (int at = 0; at < search->live_count; at++) {
        const branch *row = &search->branches[at];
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

static bool goes_on(const sl_search *search, int parent, int32_t id) {
    return id != search->model->generation.end && search->live[parent].count + 1 < search->options.max_tokens;
}

/* The first `kept` of `next` become the live ones. */
static void move_on(sl_search *search, int kept) {
    release_live(search);
    sl_hypothesis *spent = search->live;
    search->live = search->next;
    search->next = spent;
    search->live_count = kept;
}

/* Of the best 2k continuations, those that end count only within the first k; the best k others go on. */
static sl_status select_beams(sl_search *search, sl_error *error) {
    const sl_search_options *options = &search->options;
    int kept = 0;
    bool finite = true;
    for (int rank = 0, parent; rank < sl_rules_width(options) && kept < options->beam; rank++) {
        if ((parent = best_branch(search)) < 0)
            break;
        branch *row = &search->branches[parent];
        const sl_continuation *token = &row->continuations[row->taken++];
        finite = finite && isfinite(token->logprob);
        if (goes_on(search, parent, token->id))
            extend(search, &search->next[kept++], parent, token);
        else if (rank < options->beam)
            finish(search, parent, token);
    }
    move_on(search, kept);
    return finite ? SL_OK : sl_fail_overflow(&search->source->probe, error);
}

static void forget_finished(sl_search *search) {
    for (int at = 0; at < sl_search_result_count(search); at++)
        release(search, &search->finished[at].last);
    search->finished_count = 0;
}

/* Only hypotheses with the most wordings so far may finish. */
static void select_steered(sl_search *search) {
    for (int at = 0; at < search->live_count; at++) {
        const branch *row = &search->branches[at];
        sl_helm_offer(
            search->helm, at,
            (sl_answered){&search->live[at], row->position, &row->question, row->continuations, row->count});
    }
    int count, kept = 0;
    const sl_move *moves = sl_helm_choose(search->helm, &count);
    for (const sl_move *move = moves; move < moves + count; move++) {
        int wordings = sl_course_wordings(move->course);
        if (!move->ends) {
            extend(search, &search->next[kept], move->parent, &move->token);
            search->next[kept++].course = move->course;
        } else if (wordings >= search->finished_wordings) {
            if (wordings > search->finished_wordings)
                forget_finished(search);
            search->finished_wordings = wordings;
            finish(search, move->parent, &move->token);
        }
    }
    move_on(search, kept);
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
    return normalised(search, best->score, length) <= search->finished_scores[options->beam - 1];
}

static sl_status refuse_bans(sl_error *error) {
    return sl_fail(error, SL_INVALID, "min_tokens: the model's bans leave no token to write; ask for fewer");
}

static sl_status advance_beams(sl_search *search, sl_error *error) {
    float best = -INFINITY, best_loop = -INFINITY;
    for (int at = 0; at < search->live_count; at++) {
        branch *row = &search->branches[at];
        if (!isfinite(row->question.pick.normaliser))
            return sl_fail_overflow(&search->source->probe, error);
        sl_verdict verdict =
            sl_rules_apply(&search->rules, &search->live[at], &row->question, row->continuations);
        if (verdict.doubtful) {
            search->rules.thorough = true; /* and the same rows go through again */
            return SL_OK;
        }
        row->count = verdict.count;
        row->taken = 0;
        row->diverted = verdict.diverted;
        memcpy(row->position->note, row->question.pick.top, note_bytes(&search->options));
        if (verdict.count)
            best = fmaxf(best, search->live[at].score + row->continuations[0].score);
        best_loop = fmaxf(best_loop, search->live[at].score + verdict.loop_score);
    }
    search->leader_looped |= best_loop > best && search->finished_count == 0;
    if (search->helm)
        select_steered(search);
    else
        SL_TRY(select_beams(search, error));
    search->done = should_stop(search);
    if (search->done)
        release_live(search);
    return search->done && !search->finished_count ? refuse_bans(error) : SL_OK;
}

/* `best` is the rules' own choice, which stands when it is the only one. */
static void draw(sl_search *search, int parent, int number, sl_continuation best, int *kept) {
    const sl_question *question = &search->branches[parent].question;
    if (!question->must_end) {
        uint64_t key =
            sl_key_mix(sl_key_mix(search->key, (uint64_t)number), (uint64_t)search->live[parent].count);
        best.id = sl_sampling_draw(search->chances, search->rules.vocabulary, key);
        best.logprob = best.score = question->pick.logprobs[best.id];
    }
    bool ends = !goes_on(search, parent, best.id);
    sl_hypothesis *child = ends ? &search->finished[number] : &search->next[(*kept)++];
    extend(search, child, parent, &best);
    child->draw = number;
    child->finish = finish_of(search, parent, best.id);
    search->finished_count += ends;
    if (ends && !search->options.keep_positions)
        release(search, &child->last);
}

/* All samples begin from the one row of the first free step. */
static sl_status advance_draws(sl_search *search, sl_error *error) {
    bool is_first = search->live[0].count == search->options.forced.count;
    for (int at = 0; at < search->live_count; at++) {
        branch *row = &search->branches[at];
        if (!isfinite(row->question.pick.normaliser))
            return sl_fail_overflow(&search->source->probe, error);
        sl_verdict verdict =
            sl_rules_apply(&search->rules, &search->live[at], &row->question, row->continuations);
        if (!verdict.count)
            return refuse_bans(error);
        row->diverted = verdict.diverted;
        memcpy(row->position->note, row->question.pick.top, note_bytes(&search->options));
    }
    int kept = 0;
    for (int at = 0; at < search->live_count; at++) {
        const branch *row = &search->branches[at];
        if (!row->question.must_end) {
            sl_rules_score_all(&search->rules, &row->question, search->chances);
            sl_sampling_weigh(search->options.sampling, search->chances, search->rules.vocabulary);
        }
        for (int copy = 0; copy < (is_first ? search->options.beam : 1); copy++)
            draw(search, at, search->live[at].draw + copy, row->continuations[0], &kept);
    }
    move_on(search, kept);
    search->done = !kept;
    return SL_OK;
}

sl_status sl_search_advance(sl_search *search, sl_error *error) {
    if (search->forced_rows)
        return advance_forced(search, error);
    return search->options.sampling ? advance_draws(search, error) : advance_beams(search, error);
}

int sl_search_positions(const sl_search *search) {
    return search->positions;
}

bool sl_search_done(const sl_search *search) {
    return search->done;
}

int sl_search_result_count(const sl_search *search) {
    return SL_MIN(search->finished_count, search->options.n_best);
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
    const sl_hypothesis *guide = search->finished_count ? &search->finished[0] : &search->live[0];
    *count = guide->count;
    for (int at = 0; at < search->live_count; at++) {
        const sl_hypothesis *rival = &search->live[at];
        int agreed = 0;
        while (agreed < *count && agreed < rival->count && rival->ids[agreed] == guide->ids[agreed])
            agreed++;
        *count = agreed;
    }
    return guide;
}
