/* The layers against sums in double precision, and their bits against batch and team. */
#include "base/numbers.h"
#include "neural/nn/attention.h"
#include "neural/nn/pick.h"
#include "support/suite.h"

#include <math.h>
#include <stdlib.h>

enum {
    ROWS = 301,
    OUTPUTS = 777,
    INPUTS = 200,
    TOP = 9
};
enum {
    ANY_FLOATS,
    BF16_FLOATS,
    F16_FLOATS,
    LAST_ROW_WIDE,
    QUANTISED,
    KINDS
};

static float weights[OUTPUTS][INPUTS], bias[OUTPUTS], in[ROWS][INPUTS], out[ROWS][OUTPUTS];

static float uniform(void) {
    return (float)(2 * drand48() - 1);
}

static sl_status read_weights(void *context, int first, int count, float *rows, sl_error *error) {
    (void)context, (void)error;
    memcpy(rows, weights[first], (size_t)count * sizeof weights[0]);
    return SL_OK;
}

static sl_linear make_layer_after(sl_store *store, int kind, bool relu) {
    srand48(kind);
    for (int o = 0; o < OUTPUTS; o++) {
        bool bf16 = kind == BF16_FLOATS || (kind == LAST_ROW_WIDE && o < OUTPUTS - 1);
        bias[o] = uniform();
        for (int i = 0; i < INPUTS; i++) {
            float weight = uniform();
            weights[o][i] = bf16                 ? ldexpf(roundf(weight * 128), -7)
                            : kind == F16_FLOATS ? sl_float_from_f16((uint16_t)(lrand48() & 0xb7ff))
                                                 : weight;
        }
    }
    for (int i = 0; i < ROWS * INPUTS; i++)
        in[i / INPUTS][i % INPUTS] = uniform();
    sl_linear layer = {.bias = bias};
    sl_error error;
    sl_matrix_source source = {OUTPUTS, INPUTS, kind == QUANTISED ? SL_INT8 : SL_FLOAT32, relu, read_weights,
                               NULL,    NULL};
    ck_assert_int_eq(sl_matrix_pack(store, &source, &layer.weights, &error), SL_OK);
    return layer;
}

static sl_linear make_layer(sl_store *store, int kind) {
    return make_layer_after(store, kind, false);
}

static double exact(int row, int output) {
    double sum = bias[output];
    for (int i = 0; i < INPUTS; i++)
        sum += (double)in[row][i] * weights[output][i];
    return sum;
}

static bool same_bits(const void *a, const void *b, size_t bytes) {
    return memcmp(a, b, bytes) == 0;
}

START_TEST(weights_are_stored_narrow_only_when_no_bit_is_lost) {
    sl_store *store = sl_store_create();
    sl_linear layer = make_layer(store, _i);
    bool narrow = _i == BF16_FLOATS || _i == F16_FLOATS;
    ck_assert_int_eq(sl_store_bytes(store) < sizeof weights, narrow);
    for (int o = 0; o < OUTPUTS; o++) {
        float row[INPUTS];
        sl_matrix_row(layer.weights, o, row);
        ck_assert(same_bits(row, weights[o], sizeof row));
    }
    sl_store_free(store);
}
END_TEST

START_TEST(a_product_is_right_and_the_same_alone_or_shared) {
    sl_store *store = sl_store_create();
    sl_workspace *one = sl_workspace_create(1), *three = sl_workspace_create(3);
    sl_linear layer = make_layer(store, _i);
    sl_product product = {
        .in = in[0], .out = out[0], .rows = ROWS, .in_stride = INPUTS, .out_stride = OUTPUTS};
    ck_assert(sl_linear_apply(three, &layer, product));
    for (int row = 0; row < ROWS; row += 20) {
        float alone[OUTPUTS];
        ck_assert(sl_linear_apply(one, &layer, (sl_product){.in = in[row], .out = alone, .rows = 1}));
        ck_assert(same_bits(alone, out[row], sizeof alone));
    }
    product.accumulate = true;
    ck_assert(sl_linear_apply(three, &layer, product));
    double worst = 0;
    for (int row = 0; row < ROWS; row += 10)
        for (int o = 0; o < OUTPUTS; o++)
            worst = fmax(worst, fabs(out[row][o] / 2 - exact(row, o)));
    /* AVX2 has steps of 1/72 for such weights and 1/34 for such inputs: a deviation of 0.077. */
    ck_assert_double_lt(worst, _i == QUANTISED ? 4.5 * 0.077 : 2e-5);
    sl_workspace_free(one);
    sl_workspace_free(three);
    sl_store_free(store);
}
END_TEST

/* Rows run from all zeros to none, so that listed and whole ones alternate. */
START_TEST(passing_over_zeros_gives_the_same_product_alone_or_shared) {
    sl_store *store = sl_store_create();
    sl_workspace *one = sl_workspace_create(1), *three = sl_workspace_create(3);
    sl_linear layer = make_layer_after(store, _i, true);
    for (int row = 0; row < ROWS; row++)
        for (int i = 0; i < INPUTS; i++)
            in[row][i] = drand48() < pow(row % 7 / 6.0, 3) ? fabsf(in[row][i]) : 0;
    sl_product product = {.in = in[0], .out = out[0], .rows = 60, .in_stride = INPUTS, .out_stride = OUTPUTS};
    ck_assert(sl_linear_apply(three, &layer, product));
    for (int row = 0; row < product.rows; row += 4) {
        float alone[OUTPUTS];
        double worst = 0;
        ck_assert(sl_linear_apply(one, &layer, (sl_product){.in = in[row], .out = alone, .rows = 1}));
        ck_assert(same_bits(alone, out[row], sizeof alone));
        for (int o = 0; o < OUTPUTS; o++)
            worst = fmax(worst, fabs(alone[o] - exact(row, o)));
        ck_assert_double_lt(worst, _i == QUANTISED ? 0.15 : 2e-5);
    }
    sl_workspace_free(one);
    sl_workspace_free(three);
    sl_store_free(store);
}
END_TEST

static void check_pick(const sl_pick *pick, int row) {
    double sum = 0;
    int better = 0;
    for (int o = 0; o < OUTPUTS; o++) {
        sum += exp(exact(row, o));
        better += exact(row, o) > exact(row, pick->top[TOP - 1].id);
    }
    ck_assert_int_eq(better, TOP - 1);
    ck_assert_double_eq_tol(pick->normaliser, log(sum), 2e-5);
    ck_assert_double_eq_tol(pick->wanted_logprobs[0], exact(row, pick->wanted[0]) - log(sum), 4e-5);
    for (int i = 0; i < TOP; i++) {
        ck_assert_double_eq_tol(pick->top[i].logprob, exact(row, pick->top[i].id) - log(sum), 4e-5);
        ck_assert(i == 0 || pick->top[i].logprob <= pick->top[i - 1].logprob);
    }
}

START_TEST(picks_are_the_best_tokens_whatever_the_team) {
    sl_store *store = sl_store_create();
    sl_linear layer = make_layer(store, ANY_FLOATS);
    static sl_choice tops[2][ROWS][TOP];
    static sl_pick picks[ROWS], *list[ROWS];
    static float states[ROWS][INPUTS], logprobs[ROWS];
    const int32_t wanted = OUTPUTS - 1;
    for (int run = 0; run < 2; run++) {
        sl_workspace *workspace = sl_workspace_create(1 + 2 * run);
        for (int row = 0; row < ROWS; row++) {
            picks[row] = row % 3 == 1 ? (sl_pick){0}
                                      : (sl_pick){.top_count = TOP,
                                                  .wanted_count = 1,
                                                  .top = tops[run][row],
                                                  .wanted = &wanted,
                                                  .wanted_logprobs = &logprobs[row]};
            list[row] = &picks[row];
        }
        ck_assert(sl_pick_tokens(workspace, &layer, memcpy(states, in, sizeof in), list, ROWS));
        sl_workspace_free(workspace);
    }
    ck_assert(same_bits(tops[0], tops[1], sizeof tops[0]));
    for (int row = 0; row < ROWS; row += 30)
        check_pick(&picks[row], row);
    sl_store_free(store);
}
END_TEST

START_TEST(ties_go_to_the_lowest_id) {
    sl_store *store = sl_store_create();
    sl_workspace *workspace = sl_workspace_create(3);
    sl_linear layer = {.weights = make_layer(store, ANY_FLOATS).weights};
    float zeros[INPUTS] = {0};
    sl_choice top[3];
    ck_assert(
        sl_pick_tokens(workspace, &layer, zeros, (sl_pick *[]){&(sl_pick){.top_count = 3, .top = top}}, 1));
    for (int i = 0; i < 3; i++)
        ck_assert_int_eq(top[i].id, i);
    sl_workspace_free(workspace);
    sl_store_free(store);
}
END_TEST

START_TEST(edits_apply_in_order_and_only_where_they_select) {
    const sl_edit edits[] = {
        {.kind = SL_EDIT_QUERY, .values = {(float[]){logf(9)}, 1}},
        {.kind = SL_EDIT_TEMPERATURE, .temperature = 2},
        {.kind = SL_EDIT_MASK, .mask = {(int32_t[]){2}, 1}},
        {.kind = SL_EDIT_WEIGHTS, .values = {(float[]){1, 1, 2}, 3}, .steps = {(int32_t[]){1}, 1}},
        {.kind = SL_EDIT_ABLATE, .heads = {(int32_t[]){5}, 1}},
    };
    sl_vectors keys = {.base = (float[]){0, 1, 2}, .stride = 1, .width = 1};
    sl_attention attention = {.query = (float[]){7},
                              .keys = keys,
                              .values = keys,
                              .count = 3,
                              .scale = 1,
                              .edits = {edits, SL_COUNT(edits)}};
    float shares[3], scores[3], context;
    sl_attended result = {.weights = shares, .scores = scores, .context = &context};
    sl_attention_run(&attention, &result);
    ck_assert_float_eq_tol(context, 0.75F, 1e-6F);
    ck_assert(scores[2] == -INFINITY && shares[2] == 0);

    attention.site.step = 1;
    sl_attention_run(&attention, &result);
    ck_assert_float_eq_tol(context, 1.25F, 1e-6F);
    ck_assert_float_eq_tol(scores[2], logf(0.5F), 1e-6F);
    ck_assert_float_eq_tol(sl_entropy(shares, 3), 1.5F, 1e-6F);

    attention.site.head = 5;
    sl_attention_run(&attention, &result);
    ck_assert(result.ablated && context == 0);
}
END_TEST

enum {
    LONG_INPUTS = 4098
};

static sl_status read_ones(void *context, int first, int count, float *rows, sl_error *error) {
    (void)context, (void)first, (void)error;
    for (int i = 0; i < count * LONG_INPUTS; i++)
        rows[i] = 1;
    return SL_OK;
}

/* Each small term is at most half of the large one's last place, so one running sum would lose them all. */
START_TEST(a_long_sum_keeps_small_terms_that_follow_a_large_one) {
    static float terms[LONG_INPUTS];
    for (int i = 0; i < LONG_INPUTS; i++)
        terms[i] = i ? 1 : -0x1p25F;
    sl_store *store = sl_store_create();
    sl_workspace *workspace = sl_workspace_create(1);
    sl_linear layer = {.bias = (float[]){8}};
    sl_error error;
    ck_assert_int_eq(
        sl_matrix_pack(store, &(sl_matrix_source){1, LONG_INPUTS, SL_FLOAT32, false, read_ones, NULL, NULL},
                       &layer.weights, &error),
        SL_OK);
    float sum;
    sl_product product = {.in = terms, .out = &sum, .rows = 1, .in_stride = LONG_INPUTS, .out_stride = 1};
    ck_assert(sl_linear_apply(workspace, &layer, product));
    ck_assert_float_eq_tol(sum + 0x1p25F, 8 + LONG_INPUTS, 600);

    terms[LONG_INPUTS - 1] = 0x1p26F; /* a ReLU must wait for the whole sum */
    product.activation = SL_RELU;
    ck_assert(sl_linear_apply(workspace, &layer, product));
    ck_assert_float_eq_tol(sum - 0x1p25F, 8 + LONG_INPUTS, 600);
    sl_workspace_free(workspace);
    sl_store_free(store);
}
END_TEST

void sl_test_suite(TCase *tests) {
    tcase_add_loop_test(tests, weights_are_stored_narrow_only_when_no_bit_is_lost, 0, QUANTISED);
    tcase_add_loop_test(tests, a_product_is_right_and_the_same_alone_or_shared, 0, KINDS);
    tcase_add_loop_test(tests, passing_over_zeros_gives_the_same_product_alone_or_shared, 0, KINDS);
    tcase_add_test(tests, picks_are_the_best_tokens_whatever_the_team);
    tcase_add_test(tests, a_long_sum_keeps_small_terms_that_follow_a_large_one);
    tcase_add_test(tests, ties_go_to_the_lowest_id);
    tcase_add_test(tests, edits_apply_in_order_and_only_where_they_select);
}
