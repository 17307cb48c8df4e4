/* The screened output head against the full one, from flat distributions to sharp ones. */
#include "neural/nn/head.h"
#include "neural/nn/pick.h"
#include "support/suite.h"

#include <stdlib.h>

enum {
    OUTPUTS = 49201,
    INPUTS = 128,
    ROWS = 24,
    TOP = 8,
    TWINS = 1000 /* these outputs differ too little for int8 to tell them apart */
};

static float bias[OUTPUTS], in[ROWS][INPUTS];
static const int32_t WANTED = OUTPUTS - 1;

static float drawn(uint32_t key) {
    key = (key ^ key >> 16) * 0x45d9f3bU;
    key = (key ^ key >> 16) * 0x45d9f3bU;
    return (float)((key ^ key >> 16) & 0xffff) / 32768 - 1;
}

/* Like T5's, some inputs have weights far larger than the rest, or far from zero. */
static float weight(int output, int input) {
    bool is_twin = output % TWINS == 0;
    float own = drawn((uint32_t)(output * INPUTS + input));
    float value = is_twin ? drawn((uint32_t)input) + own * 1e-3F : own;
    return input % 50 == 0 ? 40 * value : input % 50 == 1 ? 30 + value : value;
}

static sl_status read_weights(void *context, int first, int count, float *rows, sl_error *error) {
    (void)context, (void)error;
    for (int i = 0; i < count * INPUTS; i++)
        rows[i] = weight(first + i / INPUTS, i % INPUTS);
    return SL_OK;
}

static sl_linear make_head(sl_store *store, sl_precision precision) {
    for (int output = 0; output < OUTPUTS; output++)
        bias[output] = output % TWINS ? drawn((uint32_t)~output) : 0;
    for (int row = 0; row < ROWS; row++)
        for (int i = 0; i < INPUTS; i++) { /* every third row points at the twins */
            float direction = row % 3 ? drawn((uint32_t)(row << 24 | i)) : 0.5F * drawn((uint32_t)i);
            in[row][i] = direction * 0.003F * (float)(row * row) / (i % 50 ? 1.0F : 40);
        }
    sl_linear head = {.bias = bias};
    sl_error error;
    ck_assert_int_eq(
        sl_head_pack(store, &(sl_matrix_source){OUTPUTS, INPUTS, precision, false, read_weights, NULL, NULL},
                     &head.weights, &error),
        SL_OK);
    return head;
}

typedef struct {
    sl_pick picks[ROWS], *list[ROWS];
    sl_choice tops[ROWS][TOP];
    float wanted[ROWS];
} answers;

static void ask(answers *made, int top_count, bool exact) {
    for (int row = 0; row < ROWS; row++) {
        made->picks[row] = (sl_pick){.top_count = top_count,
                                     .wanted_count = 1,
                                     .top = made->tops[row],
                                     .wanted = &WANTED,
                                     .wanted_logprobs = &made->wanted[row],
                                     .exact = exact};
        made->list[row] = &made->picks[row];
    }
}

static void pick_rows(const sl_linear *head, int threads, int first, int count, answers *made) {
    float states[ROWS][INPUTS];
    sl_workspace *workspace = sl_workspace_create(threads);
    ck_assert(sl_pick_tokens(workspace, head, memcpy(states, in[first], count * sizeof in[0]),
                             made->list + first, count));
    sl_workspace_free(workspace);
}

static double true_logit(int row, int output) {
    double sum = bias[output];
    for (int i = 0; i < INPUTS; i++)
        sum += (double)in[row][i] * weight(output, i);
    return sum;
}

START_TEST(a_screen_keeps_the_best_tokens_and_their_probabilities_whatever_the_batch) {
    sl_store *store = sl_store_create();
    sl_linear head = make_head(store, SL_FLOAT32);
    static answers full, screened, alone;
    ask(&full, TOP, true);
    pick_rows(&head, 1, 0, ROWS, &full);
    ask(&screened, TOP, false);
    pick_rows(&head, 3, 0, ROWS, &screened);
    ask(&alone, 0, false);
    int differing = 0;
    for (int row = 0; row < ROWS; row++) {
        ck_assert_double_eq_tol(full.wanted[row] + full.picks[row].normaliser, true_logit(row, WANTED), 1e-4);
        ck_assert_float_eq_tol(screened.wanted[row], full.wanted[row], 1e-3F);
        ck_assert_float_eq_tol(screened.picks[row].normaliser, full.picks[row].normaliser, 1e-3F);
        for (int i = 0; i < TOP; i++) {
            ck_assert_int_eq(screened.tops[row][i].id, full.tops[row][i].id);
            ck_assert_float_eq_tol(screened.tops[row][i].logprob, full.tops[row][i].logprob, 1e-3F);
        }
        differing += screened.wanted[row] != full.wanted[row];
        if (row % 4 == 1) {
            pick_rows(&head, 1, row, 1, &alone);
            ck_assert_float_eq(alone.wanted[row], screened.wanted[row]);
        }
    }
    ck_assert_int_gt(differing, ROWS / 3); /* or the screen was never used */

    float embedding[INPUTS];
    sl_matrix_row(head.weights, WANTED, embedding);
    for (int i = 0; i < INPUTS; i++)
        ck_assert_float_eq(embedding[i], weight(WANTED, i));

    in[0][0] = NAN;
    pick_rows(&head, 1, 0, 1, &screened);
    ck_assert(!isfinite(screened.picks[0].normaliser));
    sl_store_free(store);
}
END_TEST

START_TEST(an_int8_head_is_not_blurred_by_its_largest_inputs) {
    sl_store *store = sl_store_create();
    sl_linear head = make_head(store, SL_INT8);
    static answers made;
    ask(&made, 1, false);
    pick_rows(&head, 1, ROWS - 4, 4, &made);
    for (int row = ROWS - 4; row < ROWS; row++)
        ck_assert_double_eq_tol(made.wanted[row] + made.picks[row].normaliser, true_logit(row, WANTED), 0.15);
    sl_store_free(store);
}
END_TEST

void sl_test_suite(TCase *tests) {
    tcase_add_test(tests, a_screen_keeps_the_best_tokens_and_their_probabilities_whatever_the_batch);
    tcase_add_test(tests, an_int8_head_is_not_blurred_by_its_largest_inputs);
}
