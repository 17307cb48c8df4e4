/* The screened output head against the full one, from flat distributions to sharp ones. */
#include "base/numbers.h"
#include "neural/nn/head.h"
#include "neural/nn/pick.h"
#include "neural/nn/screen.h"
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

enum {
    FLOAT32,
    INT8,
    CAME_AS_INT8,
    KINDS
};

static float drawn(uint32_t key) {
    return (float)(sl_scramble(key) & 0xffff) / 32768 - 1;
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

static int8_t byte_weight(int output, int input) {
    return (int8_t)(60 * drawn((uint32_t)(output * INPUTS + input)) + (input % 50 == 1 ? 60.0F : 0));
}

static sl_status read_bytes(void *context, int first, int count, int8_t *rows, float *scales,
                            sl_error *error) {
    (void)context, (void)error;
    for (int i = 0; i < count * INPUTS; i++) {
        rows[i] = byte_weight(first + i / INPUTS, i % INPUTS);
        scales[i / INPUTS] = 1.0F / 64;
    }
    return SL_OK;
}

static sl_status read_bytes_as_floats(void *context, int first, int count, float *rows, sl_error *error) {
    (void)context, (void)error;
    for (int i = 0; i < count * INPUTS; i++)
        rows[i] = (float)byte_weight(first + i / INPUTS, i % INPUTS) / 64;
    return SL_OK;
}

/* Half of the outputs are the same, so that plain rounding would give them all the same error. */
static sl_status read_copies(void *context, int first, int count, float *rows, sl_error *error) {
    (void)context, (void)error;
    for (int i = 0; i < count * INPUTS; i++) {
        int output = first + i / INPUTS;
        rows[i] = drawn((uint32_t)((output % 2 ? output : 0) * INPUTS + i % INPUTS));
    }
    return SL_OK;
}

static sl_linear make_head_from(sl_store *store, int kind, sl_row_reader *read) {
    for (int output = 0; output < OUTPUTS; output++)
        bias[output] = output % TWINS ? drawn((uint32_t)~output) : 0;
    for (int row = 0; row < ROWS; row++)
        for (int i = 0; i < INPUTS; i++) { /* every third row points at the twins */
            float direction = row % 3 ? drawn((uint32_t)(row << 24 | i)) : 0.5F * drawn((uint32_t)i);
            in[row][i] = direction * 0.003F * (float)(row * row) / (i % 50 ? 1.0F : 40);
        }
    sl_linear head = {.bias = bias};
    sl_error error;
    sl_matrix_source source = {.outputs = OUTPUTS,
                               .inputs = INPUTS,
                               .precision = kind == FLOAT32 ? SL_FLOAT32 : SL_INT8,
                               .read = read,
                               .read_quantised = kind == CAME_AS_INT8 ? read_bytes : NULL};
    ck_assert_int_eq(sl_head_pack(store, &source, &head.weights, &error), SL_OK);
    return head;
}

static sl_linear make_head(sl_store *store, int kind) {
    return make_head_from(store, kind, kind == CAME_AS_INT8 ? read_bytes_as_floats : read_weights);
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

static int count_screened(const sl_linear *head, answers *made) {
    bool answered[ROWS] = {0};
    sl_workspace *workspace = sl_workspace_create(1);
    ck_assert(sl_screen_rows(workspace, head, in[0], made->list, ROWS, answered));
    sl_workspace_free(workspace);
    int count = 0;
    for (int row = 0; row < ROWS; row++)
        count += answered[row];
    return count;
}

START_TEST(a_screen_keeps_the_best_tokens_and_their_probabilities_whatever_the_batch) {
    sl_store *store = sl_store_create();
    sl_linear head = make_head(store, _i);
    const float tolerance = _i == FLOAT32 ? 1e-3F : 0.04F;
    static answers full, screened, alone;
    ask(&full, TOP, true);
    pick_rows(&head, 1, 0, ROWS, &full);
    ask(&screened, TOP, false);
    pick_rows(&head, 3, 0, ROWS, &screened);
    ask(&alone, 0, false);
    ck_assert_int_ge(count_screened(&head, &alone), ROWS - 2);
    for (int row = 0; row < ROWS; row++) {
        if (_i == FLOAT32)
            ck_assert_double_eq_tol(full.wanted[row] + full.picks[row].normaliser, true_logit(row, WANTED),
                                    1e-4);
        ck_assert_float_eq_tol(screened.wanted[row], full.wanted[row], tolerance);
        ck_assert_float_eq_tol(screened.picks[row].normaliser, full.picks[row].normaliser, tolerance);
        for (int i = 0; i < TOP; i++) {
            ck_assert_int_eq(screened.tops[row][i].id, full.tops[row][i].id);
            ck_assert_float_eq_tol(screened.tops[row][i].logprob, full.tops[row][i].logprob, tolerance);
        }
    }
    for (int row = 1; row < ROWS; row += 4) {
        ask(&alone, TOP, row % 8 == 1);
        pick_rows(&head, 1, row, 1, &alone);
        ck_assert_float_eq(alone.wanted[row], (row % 8 == 1 ? &full : &screened)->wanted[row]);
    }

    in[0][0] = NAN;
    pick_rows(&head, 1, 0, 1, &screened);
    ck_assert(!isfinite(screened.picks[0].normaliser));
    sl_store_free(store);
}
END_TEST

/* Each row names its best token as wanted, as a ban does. */
START_TEST(the_best_token_that_is_not_wanted_is_sure) {
    sl_store *store = sl_store_create();
    sl_linear head = make_head(store, CAME_AS_INT8);
    static answers full, screened;
    ask(&full, 2, true);
    pick_rows(&head, 1, 0, ROWS, &full);
    ask(&screened, 2, false);
    for (int row = 0; row < ROWS; row++) {
        screened.picks[row].wanted = &full.tops[row][0].id;
        screened.picks[row].sure_count = 1;
    }
    pick_rows(&head, 1, 0, ROWS, &screened);
    for (int row = 0; row < ROWS; row++)
        for (int i = 0; i < 2; i++)
            ck_assert_int_eq(screened.tops[row][i].id, full.tops[row][i].id);
    sl_store_free(store);
}
END_TEST

/* The second call expects flat rows, and so takes another way to the same bits. */
START_TEST(flat_rows_are_screened_though_many_outputs_are_the_same) {
    sl_store *store = sl_store_create();
    sl_linear head = make_head_from(store, FLOAT32, read_copies);
    for (int i = 0; i < ROWS * INPUTS; i++)
        in[i / INPUTS][i % INPUTS] = 0.3F * drawn(~(uint32_t)i * 7);
    static answers full, first, second;
    ask(&full, 0, true);
    pick_rows(&head, 1, 0, ROWS, &full);
    sl_workspace *workspace = sl_workspace_create(2);
    for (answers *made = &first; made; made = made == &first ? &second : NULL) {
        bool answered[ROWS] = {0};
        ask(made, 0, false);
        ck_assert(sl_screen_rows(workspace, &head, in[0], made->list, ROWS, answered));
        ck_assert(workspace->met_flat_rows);
        for (int row = 0; row < ROWS; row++) {
            ck_assert(answered[row]);
            ck_assert_float_eq_tol(made->wanted[row], full.wanted[row], 5e-4F);
            ck_assert_float_eq(made->wanted[row], first.wanted[row]);
        }
    }
    sl_workspace_free(workspace);
    sl_store_free(store);
}
END_TEST

START_TEST(a_screened_head_serves_as_an_embedding) {
    sl_store *store = sl_store_create();
    float embedding[INPUTS];
    sl_matrix_row(make_head(store, _i).weights, WANTED, embedding);
    for (int i = 0; i < INPUTS; i++)
        if (_i == INT8) /* a hundredth of that input's range */
            ck_assert_float_eq_tol(embedding[i], weight(WANTED, i), i % 50 ? 0.01F : 0.4F);
        else
            ck_assert_float_eq(embedding[i],
                               _i == FLOAT32 ? weight(WANTED, i) : (float)byte_weight(WANTED, i) / 64);
    sl_store_free(store);
}
END_TEST

START_TEST(an_int8_head_is_not_blurred_by_its_largest_inputs) {
    sl_store *store = sl_store_create();
    sl_linear head = make_head(store, INT8);
    static answers made;
    ask(&made, 1, false);
    pick_rows(&head, 1, ROWS - 4, 4, &made);
    for (int row = ROWS - 4; row < ROWS; row++)
        ck_assert_double_eq_tol(made.wanted[row] + made.picks[row].normaliser, true_logit(row, WANTED), 0.15);
    sl_store_free(store);
}
END_TEST

void sl_test_suite(TCase *tests) {
    tcase_add_loop_test(tests, a_screen_keeps_the_best_tokens_and_their_probabilities_whatever_the_batch, 0,
                        KINDS);
    tcase_add_test(tests, the_best_token_that_is_not_wanted_is_sure);
    tcase_add_test(tests, flat_rows_are_screened_though_many_outputs_are_the_same);
    tcase_add_loop_test(tests, a_screened_head_serves_as_an_embedding, 0, KINDS);
    tcase_add_test(tests, an_int8_head_is_not_blurred_by_its_largest_inputs);
}
