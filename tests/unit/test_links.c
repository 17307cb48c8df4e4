#include "support/suite.h"
#include "translate/align/evidence.h"
#include "translate/align/links.h"

#include <math.h>
#include <string.h>

static sl_arena arena;
static sl_error error;

#define SPELLED(string, ...)                                                                                 \
    ((sl_spelled){.text = {string, sizeof(string) - 1},                                                      \
                  .spans = (const sl_span[]){__VA_ARGS__},                                                   \
                  .count = sizeof((const sl_span[]){__VA_ARGS__}) / sizeof(sl_span)})

static sl_alignment align(const float *matrix, sl_spelled source, sl_spelled target) {
    sl_profile profile = {0};
    memcpy(profile.link_weights, sl_default_link_weights, sizeof profile.link_weights);
    sl_alignment alignment;
    sl_linking linking;
    ck_assert_int_eq(sl_linking_create(&profile, (sl_observed){.matrix = matrix}, source, target, &arena,
                                       &linking, &error),
                     SL_OK);
    ck_assert_int_eq(sl_linking_write(&linking, true, &arena, &alignment, &error), SL_OK);
    return alignment;
}

START_TEST(words_sum_source_tokens_and_average_target_tokens) {
    const float matrix[] = {
        0.5f, 0.0f, 0.2f, 0.3f, /* voi */
        0.1f, 0.2f, 0.3f, 0.4f, /* ture */
        0.0f, 0.9f, 0.1f, 0.0f, /* the space before the next word */
        0.0f, 0.7f, 0.0f, 0.3f, /* rouge */
        1.0f, 0.0f, 0.0f, 0.0f, /* the end */
    };
    sl_alignment alignment = align(matrix, SPELLED("red car", {-1, -1}, {0, 3}, {4, 6}, {6, 7}),
                                   SPELLED("voiture rouge", {0, 3}, {3, 7}, {8, 8}, {8, 13}, {-1, -1}));
    const float expected[] = {0.1f / 0.7f, 0.6f / 0.7f, 0.8f, 0.2f};
    for (int cell = 0; cell < 4; cell++)
        ck_assert_float_eq_tol(alignment.word_matrix.values[cell], expected[cell], 1e-6f);
    ck_assert_str_eq(alignment.pharaoh, "0-1 1-0");
    sl_arena_free(&arena);
}

START_TEST(pharaoh_counts_words_between_ascii_spaces) {
    sl_alignment alignment =
        align(NULL, SPELLED(" a,b\u00a0c\td.", {-1, -1}), SPELLED(" a,b\u00a0c\td.", {-1, -1}));
    ck_assert_int_eq(alignment.link_count, 6);
    ck_assert_str_eq(alignment.pharaoh, "0-0 1-1");
    sl_arena_free(&arena);
}

START_TEST(carried_words_link_one_to_one_whatever_the_attention) {
    sl_spelled source = SPELLED("see Blue Garden", {0, 3}, {4, 15}),
               target = SPELLED("Blue Garden voir", {0, 11}, {12, 16});
    source.carried = &source.spans[1], target.carried = &target.spans[0];
    source.carried_count = target.carried_count = 1;
    ck_assert_str_eq(align((const float[]){0.5f, 0.5f, 0.9f, 0.1f}, source, target).pharaoh, "0-2 1-0 2-1");
    sl_arena_free(&arena);
}

START_TEST(a_long_carried_string_is_one_word) {
    sl_spelled source = SPELLED("see {a: [1, 2], b: 3}", {0, 3}, {4, 21}),
               target = SPELLED("{a: [1, 2], b: 3} voir", {0, 17}, {18, 22});
    source.carried = &source.spans[1], target.carried = &target.spans[0];
    source.carried_count = target.carried_count = 1;
    sl_alignment alignment = align((const float[]){0.5f, 0.5f, 0.9f, 0.1f}, source, target);
    ck_assert_int_eq(alignment.source_word_count, 2);
    ck_assert_int_eq(alignment.target_word_count, 2);
    ck_assert_int_eq(alignment.source_words[1].span.end, 21);
    ck_assert_str_eq(alignment.pharaoh, "0-5 1-0 2-1 3-2 4-3 5-4");
    sl_arena_free(&arena);
}

START_TEST(an_unknown_token_over_very_many_words_is_one_word) {
    char marks[1000];
    memset(marks, '{', sizeof marks);
    sl_spelled side = {.text = {marks, sizeof marks}, .spans = &(sl_span){0, sizeof marks}, .count = 1};
    sl_alignment alignment = align((const float[]){1}, side, side);
    ck_assert_int_eq(alignment.word_matrix.shape[0], 1);
    ck_assert_int_eq(alignment.word_matrix.shape[1], 1);
    sl_arena_free(&arena);
}

START_TEST(an_empty_side_has_no_links) {
    sl_alignment alignment =
        align((const float[]){0.5f, 0.5f}, SPELLED("a", {0, 1}, {-1, -1}), SPELLED("", {-1, -1}));
    ck_assert_int_eq(alignment.link_count, 0);
    ck_assert_str_eq(alignment.pharaoh, "");
    sl_arena_free(&arena);
}

static double sum_logits(sl_evidence *evidence, const float *weights, const float *factors) {
    sl_evidence_update(evidence);
    double total = 0;
    float features[SL_FEATURES];
    for (int cell = 0; cell < 6; cell++) {
        ck_assert(sl_evidence_features(evidence, cell / 3, cell % 3, features));
        for (int i = 0; i < SL_FEATURES; i++)
            total += factors[cell] * weights[i] * features[i];
    }
    return total;
}

START_TEST(derivatives_agree_with_finite_differences) {
    const float weights[SL_FEATURES] = {
        [SL_LOG_STRENGTH] = 2,        [SL_LOG_ATTENTION] = -3, [SL_LOG_ROW_TOTAL] = 1.5f,
        [SL_LOG_COLUMN_TOTAL] = 0.5f, [SL_ROW_SHARE] = 1,      [SL_COLUMN_SHARE] = 2.5f};
    const float attention[] = {0.5f, 0.1f, 0.2f, 0.15f, 0.3f, 0.4f}, factors[] = {1, -2, 0.5f, 0, 3, -1},
                nudge = 1e-3f;
    sl_grid grid;
    sl_evidence evidence;
    ck_assert_int_eq(sl_grid_create(SPELLED("a b c", {0, 5}), SPELLED("d e", {0, 3}), &arena, &grid, &error),
                     SL_OK);
    ck_assert(sl_evidence_create(&grid, &arena, &evidence));
    float derivatives[6];
    memcpy(evidence.attention, attention, sizeof attention);
    memcpy(derivatives, factors, sizeof factors);
    sl_evidence_update(&evidence);
    sl_evidence_backward(&evidence, weights, derivatives);
    for (int cell = 0; cell < 6; cell++) {
        evidence.attention[cell] = attention[cell] + nudge;
        double above = sum_logits(&evidence, weights, factors);
        evidence.attention[cell] = attention[cell] - nudge;
        double slope = (above - sum_logits(&evidence, weights, factors)) / (2 * nudge);
        evidence.attention[cell] = attention[cell];
        ck_assert_double_eq_tol(derivatives[cell], slope, 0.01);
    }
    sl_arena_free(&arena);
}

void sl_test_suite(TCase *tests) {
    tcase_add_test(tests, words_sum_source_tokens_and_average_target_tokens);
    tcase_add_test(tests, pharaoh_counts_words_between_ascii_spaces);
    tcase_add_test(tests, carried_words_link_one_to_one_whatever_the_attention);
    tcase_add_test(tests, a_long_carried_string_is_one_word);
    tcase_add_test(tests, an_unknown_token_over_very_many_words_is_one_word);
    tcase_add_test(tests, an_empty_side_has_no_links);
    tcase_add_test(tests, derivatives_agree_with_finite_differences);
}
