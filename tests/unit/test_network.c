#include "calibrate/train.h"
#include "support/suite.h"
#include "translate/align/vote.h"

#include <math.h>
#include <stdlib.h>

enum {
    NODES = 9,
    GROUPS = 6
};
static const sl_network_shape SHAPE = {
    .inputs = 5, .direct = 3, .neighbours = 2, .groupings = 2, .symbols = 1, .symbol_table = 4};
static sl_arena arena;
static unsigned seed;

static float draw(void) {
    return (float)rand_r(&seed) / (float)RAND_MAX;
}

/* A node's answer is whether it has the highest second input of its row, which no node can tell alone. */
static sl_lesson random_lesson(void) {
    sl_lesson lesson = {.answers = SL_NEW(&arena, float, NODES), .weights = SL_NEW(&arena, float, NODES)};
    sl_graph *graph = &lesson.graph;
    ck_assert(sl_graph_create(SHAPE, NODES, GROUPS, &arena, graph));
    for (int at = 0; at < NODES * SHAPE.inputs; at++)
        graph->inputs[at] = at % SHAPE.inputs ? 2 * draw() - 1 : 1;
    for (int node = 0; node < NODES; node++) {
        graph->neighbours[2 * node] = node - 1;
        graph->neighbours[2 * node + 1] = node + 3 < NODES ? node + 3 : SL_NO_NODE;
        graph->groups[2 * node] = node / 3, graph->groups[2 * node + 1] = 3 + node % 3;
        graph->symbols[node] = node % 5 - 1;
        lesson.weights[node] = lesson.answers[node] = 1;
        for (int rival = node / 3 * 3; rival < node / 3 * 3 + 3; rival++)
            if (graph->inputs[rival * SHAPE.inputs + 1] > graph->inputs[node * SHAPE.inputs + 1])
                lesson.answers[node] = 0;
    }
    return lesson;
}

static double loss_of(const sl_network *network, const sl_lesson *lesson) {
    sl_arena scratch = {0};
    const float *chances = sl_network_chances(network, &lesson->graph, &scratch);
    double loss = 0;
    for (int node = 0; node < NODES; node++)
        loss -= log(1 - fabs((double)chances[node] - lesson->answers[node]));
    sl_arena_free(&scratch);
    return loss;
}

START_TEST(the_gradient_agrees_with_finite_differences) {
    seed = 1;
    int size = sl_network_layout(SHAPE).size, wrong = 0, large = 0;
    float *weights = SL_NEW(&arena, float, size), *gradient = SL_NEW(&arena, float, size);
    for (int i = 0; i < size; i++)
        weights[i] = (draw() - 0.5f) / 2;
    sl_network network = {SHAPE, weights};
    sl_lesson lesson = random_lesson();
    sl_network_pass pass;
    ck_assert(sl_network_pass_create(NODES, GROUPS, &arena, &pass));
    sl_train_add_gradient(&network, &lesson, &pass, SL_NEW(&arena, sl_state, 2 * NODES), gradient);
    for (int i = 0; i < size; i += 3) {
        const float step = 1e-3f, own = weights[i];
        weights[i] = own + step;
        double slope = loss_of(&network, &lesson);
        weights[i] = own - step;
        slope = (slope - loss_of(&network, &lesson)) / (2 * step);
        weights[i] = own;
        wrong += fabs(slope - gradient[i]) > 0.003;
        large += fabs(slope) > 0.03;
    }
    ck_assert_int_gt(large, 100);
    ck_assert_int_le(wrong, large / 50); /* a step may cross a rectifier's corner */
    sl_arena_free(&arena);
}

START_TEST(training_learns_what_only_rivals_tell) {
    enum {
        LESSONS = 150
    };
    seed = 2;
    sl_lesson lessons[LESSONS];
    const sl_lesson *listed[LESSONS];
    for (int i = 0; i < LESSONS; i++)
        lessons[i] = random_lesson(), listed[i] = &lessons[i];
    float *weights = SL_NEW(&arena, float, sl_network_layout(SHAPE).size);
    sl_train_start(SHAPE, 1, weights);
    ck_assert(
        sl_train(SHAPE, listed, LESSONS, (sl_schedule){.passes = 10, .rate = 0.02f, .seed = 1}, weights));
    double loss = 0;
    for (int i = 0; i < 50; i++) {
        sl_lesson unseen = random_lesson();
        loss += loss_of(&(sl_network){SHAPE, weights}, &unseen) / (50 * NODES);
    }
    ck_assert_double_lt(loss, 0.25); /* a node alone can do no better than 0.40 */
    sl_arena_free(&arena);
}

/* The Chinese side has a token over two words, and a word of two tokens. */
START_TEST(views_pool_as_the_grid_does) {
    enum {
        STEPS = 5,
        LENGTH = 5,
        HEADS = 3
    };
    seed = 3;
    sl_spelled source = {.text = {"a red, car", 10},
                         .spans = (sl_span[]){{-1, -1}, {0, 1}, {2, 6}, {7, 9}, {9, 10}},
                         .count = LENGTH};
    sl_spelled target = {.text = {"我的汽车。", 15},
                         .spans = (sl_span[]){{0, 0}, {0, 9}, {9, 12}, {12, 15}, {-1, -1}},
                         .count = STEPS};
    sl_all_heads heads = {SL_NEW(&arena, uint8_t, STEPS * LENGTH * HEADS), HEADS};
    for (int i = 0; i < STEPS * LENGTH * HEADS; i++)
        heads.roots[i] = (uint8_t)(255 * draw());
    sl_grid grid;
    sl_views views;
    ck_assert_int_eq(sl_grid_create(source, target, &arena, &grid, &(sl_error){0}), SL_OK);
    ck_assert(sl_views_create(&grid, heads, &arena, &views));
    int columns = grid.source.words.count, cells = columns * grid.target.words.count;
    for (int view = 0; view < 2 * HEADS; view++) {
        float matrix[STEPS * LENGTH], expected[32], mixed[32], one[2 * HEADS], mixture[2 * HEADS] = {0};
        float row_totals[8] = {0}, column_totals[8] = {0};
        for (int cell = 0; cell < STEPS * LENGTH; cell++) {
            int from = view >= HEADS && cell < (STEPS - 1) * LENGTH ? cell + LENGTH : cell;
            matrix[cell] = powf((float)heads.roots[from * HEADS + view % HEADS] / 255, 2);
        }
        sl_grid_pool(&grid, matrix, expected);
        mixture[view] = 1;
        ck_assert(sl_views_mix(&views, mixture, &arena, mixed));
        for (int cell = 0; cell < cells; cell++) {
            sl_views_pool(&views, cell / columns, cell % columns, one);
            ck_assert_float_eq_tol(one[view], expected[cell], 1e-5f);
            ck_assert_float_eq_tol(mixed[cell], expected[cell], 1e-5f);
            row_totals[cell / columns] += expected[cell], column_totals[cell % columns] += expected[cell];
        }
        for (int row = 0; row < grid.target.words.count; row++)
            ck_assert_float_eq_tol(views.row_totals[row * 2 * HEADS + view], row_totals[row], 1e-5f);
        for (int column = 0; column < columns; column++)
            ck_assert_float_eq_tol(views.column_totals[column * 2 * HEADS + view], column_totals[column],
                                   1e-5f);
    }
    sl_arena_free(&arena);
}

void sl_test_suite(TCase *tests) {
    tcase_add_test(tests, the_gradient_agrees_with_finite_differences);
    tcase_add_test(tests, training_learns_what_only_rivals_tell);
    tcase_add_test(tests, views_pool_as_the_grid_does);
}
