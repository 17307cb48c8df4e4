/* Search on a scripted model, against brute force and against a dense search that keeps every logit. */
#include "base/numbers.h"
#include "neural/search/loops.h"
#include "neural/search/search.h"
#include "support/suite.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    START = 0,
    END = 1,
    MOST_WORDS = 24,
    MOST_TOKENS = 64,
    MOST_BEAM = 5,
};

/* `history` begins with the start token. */
typedef float script(const int32_t *history, int length, int32_t next);

static struct {
    sl_model model;
    script *logit;
    uint32_t seed;
    float end_bias;
    float deviation; /* of the normaliser, in a row that is not exact */
    int steps, most_positions;
} fake;

static uint32_t scramble(uint32_t value) {
    value = (value ^ value >> 16) * 0x7feb352dU;
    value = (value ^ value >> 15) * 0x846ca68bU;
    return value ^ value >> 16;
}

static float random_logit(const int32_t *history, int length, int32_t next) {
    uint32_t hash = fake.seed;
    for (int at = 0; at < length; at++)
        hash = scramble(hash + (uint32_t)history[at] + 1);
    return (float)(scramble(hash * 31 + (uint32_t)next) >> 8) * 0x1p-24f * 8 - 4 +
           (next == END) * fake.end_bias;
}

static double normalise(double *values) {
    double sum = 0;
    for (int id = 0; id < fake.model.info.vocabulary; id++)
        sum += exp(values[id]);
    for (int id = 0; id < fake.model.info.vocabulary; id++)
        values[id] -= log(sum);
    return log(sum);
}

static double logprobs_after(const int32_t *history, int length, double *logprobs) {
    for (int id = 0; id < fake.model.info.vocabulary; id++)
        logprobs[id] = fake.logit(history, length, id);
    return normalise(logprobs);
}

static int best_of(const double *values, int count) {
    int best = 0;
    for (int at = 1; at < count; at++)
        best = values[at] > values[best] ? at : best;
    return best;
}

static void answer(const sl_row *row) {
    int32_t history[MOST_TOKENS + 1] = {0};
    int length = row->position->step + 1;
    for (const sl_position *position = row->position; position; position = position->parent)
        history[position->step] = position->input;
    double logprobs[MOST_WORDS] = {0};
    sl_pick *pick = row->pick;
    pick->normaliser = (float)logprobs_after(history, length, logprobs);
    pick->deviation = pick->exact ? 0 : fake.deviation;
    float error = random_logit(history, length, MOST_WORDS) / 4 * pick->deviation;
    pick->normaliser += error;
    for (int id = 0; id < fake.model.info.vocabulary; id++)
        logprobs[id] -= error;
    for (int at = 0; at < pick->wanted_count; at++)
        pick->wanted_logprobs[at] = (float)logprobs[pick->wanted[at]];
    ck_assert(pick->top_count <= fake.model.info.vocabulary);
    for (int at = 0; at < pick->top_count; at++) {
        int best = best_of(logprobs, fake.model.info.vocabulary);
        pick->top[at] = (sl_choice){best, (float)logprobs[best]};
        logprobs[best] = -INFINITY;
    }
}

static size_t no_floats(const sl_model *model, const sl_probe *probe) {
    (void)model, (void)probe;
    return 0;
}

static sl_search_options set_up(script *logit, int vocabulary, uint32_t seed) {
    static const sl_architecture architecture = {.position_floats = no_floats};
    memset(&fake, 0, sizeof fake);
    fake.model.architecture = &architecture;
    fake.model.info.vocabulary = vocabulary;
    fake.model.generation =
        (sl_generation){.end = END, .forced_first = -1, .forced_last = -1, .repetition_penalty = 1};
    fake.logit = logit;
    fake.seed = seed;
    return (sl_search_options){.start = START, .beam = 1, .n_best = 1, .max_tokens = 12, .length_penalty = 1};
}

static const sl_source PLAIN_SOURCE = {.ids = (const int32_t[]){5, 6, 7, END}, .length = 4};

static sl_status take_step(sl_search *search) {
    sl_row rows[SL_FORCED_CHUNK];
    sl_error error;
    int count = sl_search_row_count(search, 8);
    ck_assert(sl_search_prepare(search, rows, count));
    fake.steps++;
    fake.most_positions = SL_MAX(fake.most_positions, sl_search_positions(search));
    for (int row = 0; row < count; row++)
        answer(&rows[row]);
    return sl_search_advance(search, &error);
}

/* Runs it to the end, checking on the way that what has settled stays. */
static sl_search *search_with(const sl_source *source, const sl_search_options *options) {
    sl_search *search = sl_search_create(&fake.model, source, options);
    int32_t settled[MOST_TOKENS];
    for (int before = 0, count; !sl_search_done(search); before = count) {
        ck_assert(take_step(search) == SL_OK);
        const sl_hypothesis *guide = sl_search_settled(search, &count);
        ck_assert(count >= before && memcmp(settled, guide->ids, (size_t)before * sizeof *settled) == 0);
        memcpy(settled, guide->ids, (size_t)count * sizeof *settled);
    }
    return search;
}

typedef struct {
    int32_t ids[MOST_TOKENS + 1]; /* with the start token */
    int length;
    double score;
} dense_beam;

static bool ends_with(const dense_beam *beam, const int32_t *ids, int count) {
    return count <= beam->length &&
           memcmp(beam->ids + beam->length - count, ids, (size_t)count * sizeof *ids) == 0;
}

static void force(double *scores, int32_t only) {
    for (int id = 0; id < fake.model.info.vocabulary; id++)
        scores[id] = id == only ? 0 : -INFINITY;
}

/* Each logits processor in turn, over the whole vocabulary. */
static void dense_scores(const sl_search_options *options, const dense_beam *beam, double *scores) {
    const sl_generation *generation = &fake.model.generation;
    double normaliser = logprobs_after(beam->ids, beam->length, scores),
           penalty = generation->repetition_penalty;
    for (int id = 0; id < fake.model.info.vocabulary; id++) {
        bool seen = false;
        for (int at = 0; at < beam->length; at++)
            seen |= beam->ids[at] == id;
        scores[id] += options->beam == 1 ? normaliser : 0;
        if (seen)
            scores[id] *= scores[id] < 0 ? penalty : 1 / penalty;
    }
    for (int gram = generation->no_repeat_ngram, at = 0; gram && at + gram <= beam->length; at++)
        if (ends_with(beam, beam->ids + at, gram - 1))
            scores[beam->ids[at + gram - 1]] = -INFINITY;
    for (int at = 0; at < generation->bad_word_count; at++)
        if (ends_with(beam, generation->bad_words[at].values, generation->bad_words[at].count - 1))
            scores[generation->bad_words[at].values[generation->bad_words[at].count - 1]] = -INFINITY;
    for (int at = 0; at < options->banned.count; at++)
        scores[options->banned.values[at]] = -INFINITY;
    if (beam->length < options->min_tokens)
        scores[END] = -INFINITY;
    if (beam->length <= options->forced.count)
        force(scores, options->forced.values[beam->length - 1]);
    if (beam->length == options->max_tokens && generation->forced_last >= 0)
        force(scores, generation->forced_last);
    if (generation->renormalise)
        normalise(scores);
}

static int by_score(const void *first, const void *second) {
    double gap = ((const dense_beam *)second)->score - ((const dense_beam *)first)->score;
    return (gap > 0) - (gap < 0);
}

static double per_token(const sl_search_options *options, double score, int count) {
    return score / pow(count - options->prompt, options->length_penalty);
}

static int dense_children(const sl_search_options *options, const dense_beam *live, int live_count,
                          dense_beam *all) {
    int count = 0;
    for (int at = 0; at < live_count; at++) {
        double scores[MOST_WORDS] = {0};
        dense_scores(options, &live[at], scores);
        for (int id = 0; id < fake.model.info.vocabulary; id++) {
            all[count] = live[at];
            all[count].ids[all[count].length++] = id;
            all[count].score += scores[id];
            count += scores[id] > -INFINITY;
        }
    }
    qsort(all, (size_t)count, sizeof *all, by_score);
    return SL_MIN(count, options->beam > 1 ? 2 * options->beam : 1);
}

static int dense_search(const sl_search_options *options, dense_beam *finished) {
    static dense_beam all[MOST_BEAM * MOST_WORDS];
    dense_beam live[MOST_BEAM] = {{.ids = {START}, .length = 1}};
    sl_early_stopping stopping = fake.model.generation.early_stopping;
    int beam = options->beam, finished_count = 0;
    for (int live_count = 1, step = 1; live_count; step++) {
        int count = dense_children(options, live, live_count, all);
        live_count = 0;
        for (int rank = 0; rank < count; rank++) {
            bool ends = all[rank].ids[step] == END || step == options->max_tokens;
            if (!ends && live_count < beam)
                live[live_count++] = all[rank];
            all[rank].score = per_token(options, all[rank].score, step);
            if (ends && rank < beam)
                finished[finished_count++] = all[rank];
        }
        qsort(finished, (size_t)finished_count, sizeof *finished, by_score);
        finished_count = SL_MIN(finished_count, beam);
        int hoped = stopping == SL_STOP_NEVER && options->length_penalty > 0 ? options->max_tokens : step;
        if (finished_count == beam && (stopping == SL_STOP_AT_ONCE ||
                                       per_token(options, live[0].score, hoped) <= finished[beam - 1].score))
            break;
    }
    return finished_count;
}

static int draw(uint32_t *state, int choices) {
    *state = scramble(*state + 1);
    return (int)(*state % (uint32_t)choices);
}

static sl_search_options random_settings(uint32_t state) {
    static const int32_t words[] = {4, 5, 6, 7, 8, 9};
    static const sl_ints bad_words[] = {{words, 1}, {words + 1, 2}, {words + 2, 3}};
    sl_search_options options = set_up(random_logit, 16 + draw(&state, MOST_WORDS - 15), state);
    sl_generation *generation = &fake.model.generation;
    options.beam = 1 + draw(&state, MOST_BEAM);
    options.n_best = 1 + draw(&state, options.beam);
    options.forced = (sl_ints){words + 3, draw(&state, 3)};
    options.prompt = draw(&state, 2) * options.forced.count;
    options.max_tokens = 3 + draw(&state, 8);
    options.min_tokens = draw(&state, 2) * draw(&state, options.max_tokens + 1);
    options.length_penalty = (float[]){1, 0, 2, 0.6f, -0.5f}[draw(&state, 5)];
    options.banned = (sl_ints){words + 5, draw(&state, 2)};
    options.keep_positions = draw(&state, 2);
    options.candidates = 3 * draw(&state, 2);
    fake.end_bias = (float[]){0, 2, 4, 20}[draw(&state, 4)];
    generation->forced_last = draw(&state, 2) ? END : -1;
    generation->bad_words = bad_words;
    generation->bad_word_count = draw(&state, 4);
    generation->no_repeat_ngram = draw(&state, 4);
    generation->repetition_penalty = (float[]){1, 1, 1.4f, 0.7f}[draw(&state, 4)];
    generation->renormalise = draw(&state, 2);
    generation->early_stopping = (sl_early_stopping)draw(&state, 3);
    return options;
}

static void assert_own_logprobs(const sl_hypothesis *hypothesis) {
    for (int at = 0; at < hypothesis->count; at++) {
        double logprobs[MOST_WORDS] = {0};
        logprobs_after(hypothesis->ids - 1, at + 1, logprobs);
        if (hypothesis->logprobs[at] != (float)logprobs[hypothesis->ids[at]])
            ck_abort_msg("the log-probability at %d is not the model's own", at);
    }
}

START_TEST(every_setting_agrees_with_a_dense_search) {
    for (uint32_t seed = 0; seed < 1500; seed++) {
        sl_search_options options = random_settings(seed);
        dense_beam expected[2 * MOST_BEAM];
        int count = dense_search(&options, expected);
        sl_search *search = search_with(&PLAIN_SOURCE, &options);
        ck_assert_int_eq(sl_search_result_count(search), SL_MIN(count, options.n_best));
        for (int rank = 0; rank < sl_search_result_count(search); rank++) {
            const sl_hypothesis *found = sl_search_result(search, rank);
            ck_assert_msg(found->count + 1 == expected[rank].length &&
                              ends_with(&expected[rank], found->ids, found->count),
                          "seed %u, rank %d: other tokens", seed, rank);
            ck_assert_msg(options.beam == 1 || fabs(found->score - expected[rank].score) <
                                                   1e-4 * (1 + fabs(expected[rank].score)),
                          "seed %u, rank %d: %g, not %g", seed, rank, found->score, expected[rank].score);
            assert_own_logprobs(found);
        }
        sl_search_free(search);
    }
}
END_TEST

/* The errors are large enough to change some of the best results, were close calls not scored again. */
START_TEST(a_screens_errors_do_not_change_the_best_result) {
    for (uint32_t seed = 0; seed < 1500; seed++) {
        sl_search_options options = random_settings(seed);
        sl_search *exact = search_with(&PLAIN_SOURCE, &options);
        fake.deviation = 0.03F;
        sl_search *screened = search_with(&PLAIN_SOURCE, &options);
        const sl_hypothesis *expected = sl_search_result(exact, 0), *found = sl_search_result(screened, 0);
        ck_assert_msg(found->count == expected->count &&
                          !memcmp(found->ids, expected->ids, (size_t)found->count * sizeof *found->ids),
                      "seed %u: other tokens", seed);
        ck_assert_int_eq(sl_search_positions(screened), sl_search_positions(exact));
        sl_search_free(exact);
        sl_search_free(screened);
    }
}
END_TEST

static double best_by_brute_force(int32_t *history, int length, double sum, int max_tokens) {
    if ((length > 1 && history[length - 1] == END) || length > max_tokens)
        return sum / (length - 1);
    double logprobs[MOST_WORDS] = {0}, best = -INFINITY;
    logprobs_after(history, length, logprobs);
    for (history[length] = 0; history[length] < fake.model.info.vocabulary; history[length]++)
        best =
            fmax(best, best_by_brute_force(history, length + 1, sum + logprobs[history[length]], max_tokens));
    return best;
}

START_TEST(a_beam_that_holds_every_sequence_finds_the_best) {
    for (uint32_t seed = 0; seed < 40; seed++) {
        sl_search_options options = set_up(random_logit, 4, seed);
        options.beam = 121; /* 1 + 3 + 9 sequences end early, and 27 x 4 reach the last place */
        options.max_tokens = 4;
        sl_search *search = search_with(&PLAIN_SOURCE, &options);
        int32_t history[6] = {START};
        ck_assert_double_eq_tol(sl_search_result(search, 0)->score, best_by_brute_force(history, 1, 0, 4),
                                1e-5);
        sl_search_free(search);
    }
}
END_TEST

START_TEST(a_forced_target_goes_through_in_chunks_whatever_is_banned) {
    sl_search_options options = set_up(random_logit, 8, 1);
    int32_t ids[20] = {3, END, 3, 3, 2, [19] = END};
    fake.model.generation.no_repeat_ngram = 1;
    options.forced = (sl_ints){ids, 20};
    options.whole = options.keep_positions = true;
    options.max_tokens = 20;
    options.candidates = 2;
    sl_search *search = search_with(&PLAIN_SOURCE, &options);
    const sl_hypothesis *result = sl_search_result(search, 0);
    ck_assert_int_eq(fake.steps, 3);
    ck_assert_int_eq(result->count, 20);
    ck_assert_mem_eq(result->ids, ids, sizeof ids);
    ck_assert_int_eq(result->finish, SL_FINISH_END);
    assert_own_logprobs(result);
    double logprobs[MOST_WORDS] = {0};
    logprobs_after(result->ids - 1, 20, logprobs);
    ck_assert_int_eq(((const sl_choice *)result->last->note)[0].id, best_of(logprobs, 8));
    sl_search_free(search);
}
END_TEST

START_TEST(only_positions_that_can_be_returned_are_held) {
    sl_search_options options = set_up(random_logit, 20, 7);
    options.beam = 4;
    options.max_tokens = options.min_tokens = 60;
    for (int keep = 0; keep < 2; keep++) {
        options.keep_positions = keep;
        sl_search *search = search_with(&PLAIN_SOURCE, &options);
        ck_assert_int_eq(sl_search_positions(search), keep * 60);
        sl_search_free(search);
    }
    ck_assert_int_lt(fake.most_positions, 2 * 60);
}
END_TEST

/* It would write 2 3 2 3 ... for ever. Its second choice is to end. */
static float looping_logit(const int32_t *history, int length, int32_t next) {
    return next == (history[length - 1] == 2 ? 3 : 2) ? 9 : next == END ? -(float)(length < 4) * 9 : -5;
}

/* Kept from one loop, it falls into the next. */
static float stubborn_logit(const int32_t *history, int length, int32_t next) {
    return next == END ? -20 : next == history[length - 1] ? 9 : (float)-next;
}

static void assert_ends(const sl_source *source, const sl_search_options *options, int count,
                        sl_finish finish, bool looped) {
    sl_search *search = search_with(source, options);
    ck_assert_int_eq(sl_search_result(search, 0)->count, count);
    ck_assert_int_eq(sl_search_result(search, 0)->finish, finish);
    ck_assert_int_eq(sl_search_looped(search, 0), looped);
    sl_search_free(search);
}

START_TEST(a_loop_is_stopped_soon_after_it_passes_the_sources_repeats) {
    const sl_source repeating = {.ids = (const int32_t[]){4, 5, 5, 5, 5, 5, 5, END}, .length = 8};
    sl_search_options options = set_up(looping_logit, 8, 0);
    options.max_tokens = 60;
    assert_ends(&PLAIN_SOURCE, &options, 60, SL_FINISH_LENGTH, false);
    options.stop_loops = true;
    assert_ends(&PLAIN_SOURCE, &options, 2 * 3 + 1, SL_FINISH_END, true);
    assert_ends(&repeating, &options, 2 * 8 + 1, SL_FINISH_END, true);
    fake.logit = stubborn_logit;
    assert_ends(&PLAIN_SOURCE, &options, 3 * 4 + 2, SL_FINISH_END, true);
}
END_TEST

START_TEST(repeats_are_counted_for_phrases_of_any_length) {
    ck_assert_int_eq(sl_most_repeats(NULL, 0), 1);
    ck_assert_int_eq(sl_most_repeats((int32_t[]){1, 2, 3, 1, 2}, 5), 1);
    ck_assert_int_eq(sl_most_repeats((int32_t[]){9, 9, 1, 2, 3, 1, 2, 3, 1, 2, 3, 1}, 12), 3);
}
END_TEST

START_TEST(a_forced_end_is_a_cut_unless_the_model_chose_it_too) {
    sl_search_options options = set_up(random_logit, 8, 0);
    fake.model.generation.forced_last = END;
    options.min_tokens = options.max_tokens = 5;
    fake.end_bias = -20;
    assert_ends(&PLAIN_SOURCE, &options, 5, SL_FINISH_LENGTH, false);
    fake.end_bias = 20;
    assert_ends(&PLAIN_SOURCE, &options, 5, SL_FINISH_END, false);
}
END_TEST

START_TEST(a_ban_that_bites_is_reported) {
    sl_search_options options = set_up(looping_logit, 8, 0);
    for (int32_t banned = 3; banned <= 4; banned++) {
        options.banned = (sl_ints){&banned, 1};
        sl_search *search = search_with(&PLAIN_SOURCE, &options);
        ck_assert_int_eq(sl_search_result(search, 0)->diverted, banned == 3);
        sl_search_free(search);
    }
}
END_TEST

START_TEST(numbers_that_are_not_finite_are_an_error) {
    sl_search_options options = set_up(random_logit, 8, 0);
    fake.end_bias = NAN;
    for (int forced = 0; forced < 2; forced++) {
        options.forced = (sl_ints){PLAIN_SOURCE.ids, forced};
        sl_search *search = sl_search_create(&fake.model, &PLAIN_SOURCE, &options);
        ck_assert_int_eq(take_step(search), SL_BAD_MODEL);
        sl_search_free(search);
    }
}
END_TEST

void sl_test_suite(TCase *tests) {
    tcase_add_test(tests, every_setting_agrees_with_a_dense_search);
    tcase_add_test(tests, a_screens_errors_do_not_change_the_best_result);
    tcase_add_test(tests, a_beam_that_holds_every_sequence_finds_the_best);
    tcase_add_test(tests, a_forced_target_goes_through_in_chunks_whatever_is_banned);
    tcase_add_test(tests, only_positions_that_can_be_returned_are_held);
    tcase_add_test(tests, a_loop_is_stopped_soon_after_it_passes_the_sources_repeats);
    tcase_add_test(tests, repeats_are_counted_for_phrases_of_any_length);
    tcase_add_test(tests, a_forced_end_is_a_cut_unless_the_model_chose_it_too);
    tcase_add_test(tests, a_ban_that_bites_is_reported);
    tcase_add_test(tests, numbers_that_are_not_finite_are_an_error);
}
