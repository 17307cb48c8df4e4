#include "calibrate/train.h"

#include "base/numbers.h"
#include "translate/align/vectors.h"

#include <math.h>
#include <string.h>

enum {
    UNITS = SL_NETWORK_WIDTH,
    BATCH = 4 /* lessons in a step */
};

/* In [0, 1), the same on every system. */
static float draw(uint64_t *state) {
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return (float)(*state >> 40) / (1 << 24);
}

static void scatter(float *weights, int count, float spread, uint64_t *random) {
    for (int i = 0; i < count; i++)
        weights[i] = spread * (2 * draw(random) - 1);
}

void sl_train_start(sl_network_shape shape, uint32_t seed, float *weights) {
    sl_network_parts parts = sl_network_layout(shape);
    uint64_t random = seed;
    memset(weights, 0, sizeof(float) * (size_t)parts.size);
    scatter(weights + parts.blocks, parts.biases - parts.blocks, 1 / sqrtf((float)(parts.slots * UNITS)),
            &random);
    scatter(weights + parts.output, UNITS, 1 / sqrtf(UNITS), &random);
    scatter(weights + parts.inputs, shape.direct * UNITS, 2 / sqrtf((float)shape.direct), &random);
}

/* gradient, which is [count][UNITS], += values * error */
static void add_outer(float *restrict gradient, const float *restrict values, int count, sl_state error) {
    sl_state *rows = (sl_state *)gradient;
    for (int i = 0; i < count; i++) {
        float value = values[i];
        SL_EACH_QUAD {
            rows[i].quads[quad] += value * error.quads[quad];
        }
    }
}

/* Takes an error back through one slot's matrix, and returns that of the state which the slot read. */
static sl_state through_slot(const float *matrix, float *gradient, const sl_state *read, sl_state error) {
    const sl_state *rows = (const sl_state *)matrix;
    sl_state back;
    add_outer(gradient, read->at, UNITS, error);
    for (int i = 0; i < UNITS; i++) {
        sl_quad sum = {0};
        SL_EACH_QUAD {
            sum += rows[i].quads[quad] * error.quads[quad];
        }
        back.at[i] = (sum[0] + sum[2]) + (sum[1] + sum[3]);
    }
    return back;
}

static sl_state before_rectifier(sl_state error, const sl_state *state) {
    for (int unit = 0; unit < UNITS; unit++)
        error.at[unit] = state->at[unit] > 0 ? error.at[unit] : 0;
    return error;
}

static void add_state(float *sum, sl_state state) {
    sl_add_scaled(sum, state.at, 1, UNITS);
}

typedef struct {
    const sl_network *network;
    const sl_graph *graph;
    const sl_network_pass *pass;
    sl_network_parts parts;
    float *gradient;
} backward;

static void node_backward(const backward *b, int block, int node, sl_state error, sl_state *earlier) {
    sl_network_shape shape = b->network->shape;
    const sl_state *states = b->pass->states[block];
    const float *weights = b->network->weights;
    int at = b->parts.blocks + block * b->parts.slots * UNITS * UNITS;
    add_state(b->gradient + b->parts.biases + block * UNITS, error);
    add_state(earlier[node].at, error);
    add_state(earlier[node].at, through_slot(weights + at, b->gradient + at, &states[node], error));
    for (int i = 0; i < shape.neighbours; i++) {
        int other = b->graph->neighbours[node * shape.neighbours + i];
        at += UNITS * UNITS;
        if (other != SL_NO_NODE)
            add_state(earlier[other].at, through_slot(weights + at, b->gradient + at, &states[other], error));
    }
    for (int i = 0; i < shape.groupings; i++) {
        const sl_leaders *leaders = &b->pass->leaders[block][b->graph->groups[node * shape.groupings + i]];
        sl_state rivals = sl_rivals_of(leaders, node);
        at += UNITS * UNITS;
        sl_state back =
            before_rectifier(through_slot(weights + at, b->gradient + at, &rivals, error), &rivals);
        for (int unit = 0; unit < UNITS; unit++)
            earlier[leaders->first[unit] == node ? leaders->second[unit] : leaders->first[unit]].at[unit] +=
                back.at[unit];
    }
}

static void embedding_backward(const backward *b, int node, sl_state error) {
    sl_network_shape shape = b->network->shape;
    add_outer(b->gradient + b->parts.inputs, b->graph->inputs + (size_t)node * shape.inputs, shape.inputs,
              error);
    for (int i = 0; i < shape.symbols; i++) {
        int symbol = b->graph->symbols[node * shape.symbols + i];
        if (symbol >= 0)
            add_state(b->gradient + b->parts.symbols + symbol * UNITS, error);
    }
}

/* Most nodes are soon right beyond doubt, and passing them over saves most of the work. */
static bool is_negligible(sl_state error) {
    return sl_sum_products(error.at, error.at, UNITS) < 1e-5f;
}

void sl_train_add_gradient(const sl_network *network, const sl_lesson *lesson, const sl_network_pass *pass,
                           sl_state *errors, float *gradient) {
    const sl_graph *graph = &lesson->graph;
    sl_network_shape shape = network->shape;
    backward b = {network, graph, pass, sl_network_layout(shape), gradient};
    sl_state *later = errors, *earlier = errors + graph->count;
    sl_network_run(network, graph, pass);
    memset(later, 0, sizeof *later * (size_t)graph->count);
    for (int node = 0; node < graph->count; node++) {
        float miss = lesson->weights[node] * (sl_sigmoid(pass->logits[node]) - lesson->answers[node]);
        sl_add_scaled(gradient + b.parts.direct, graph->inputs + (size_t)node * shape.inputs, miss,
                      shape.direct);
        sl_add_scaled(gradient + b.parts.output, pass->states[SL_NETWORK_BLOCKS][node].at, miss, UNITS);
        sl_add_scaled(later[node].at, network->weights + b.parts.output, miss, UNITS);
    }
    for (int block = SL_NETWORK_BLOCKS - 1; block >= -1; block--) {
        memset(earlier, 0, sizeof *earlier * (size_t)graph->count);
        for (int node = 0; node < graph->count; node++) {
            sl_state error = before_rectifier(later[node], &pass->states[block + 1][node]);
            if (is_negligible(error))
                continue;
            if (block >= 0)
                node_backward(&b, block, node, error, earlier);
            else
                embedding_backward(&b, node, error);
        }
        sl_state *done = later;
        later = earlier, earlier = done;
    }
}

typedef struct {
    sl_network network;
    sl_schedule schedule;
    int size;
    float *weights, *start, *gradient, *mean, *square; /* each [size] */
    const sl_lesson **order;
    float *scales; /* [inputs] */
    sl_graph thinned;
    sl_network_pass pass;
    sl_state *errors;
    uint64_t random;
} trainer;

/* An input is dropped from all nodes at once, as a head may fail in a whole language. The first is the bias.
 */
static sl_lesson drop_out(trainer *t, sl_lesson lesson) {
    sl_network_shape shape = t->network.shape;
    float dropout = t->schedule.dropout;
    for (int i = 0; i < shape.inputs; i++) {
        float chance = i == 0 ? 0 : i < shape.direct ? t->schedule.direct_dropout : dropout;
        t->scales[i] = draw(&t->random) < chance ? 0 : 1 / (1 - chance);
    }
    for (size_t node = 0; node < (size_t)lesson.graph.count; node++) {
        const float *restrict given = lesson.graph.inputs + node * shape.inputs, *restrict scales = t->scales;
        float *restrict kept = t->thinned.inputs + node * shape.inputs;
        for (int i = 0; i < shape.inputs; i++)
            kept[i] = given[i] * scales[i];
    }
    for (int i = 0; i < shape.symbols; i++) {
        bool dropped = draw(&t->random) < dropout;
        for (int at = i; at < lesson.graph.count * shape.symbols; at += shape.symbols)
            t->thinned.symbols[at] = dropped ? -1 : lesson.graph.symbols[at];
    }
    lesson.graph.inputs = t->thinned.inputs;
    lesson.graph.symbols = t->thinned.symbols;
    return lesson;
}

/* Adam, after a short rise of the rate that stands in for its correction of the first steps. */
static void step(trainer *t, int done, int steps) {
    const float mean_decay = 0.9f, square_decay = 0.99f, damping = 0.1f, rise = 50;
    float rate = t->schedule.rate * fminf((float)(done + 1) / rise, 1) * (1 - (float)done / (float)steps);
    float decay = t->schedule.decay, *restrict weights = t->weights, *restrict mean = t->mean,
          *restrict square = t->square;
    const float *restrict gradient = t->gradient, *restrict start = t->start;
    for (int i = 0; i < t->size; i++) {
        /* The small constant keeps the moments of unused weights from sinking into slow subnormal numbers. */
        float slope = gradient[i] + 1e-12f;
        mean[i] += (1 - mean_decay) * (slope - mean[i]);
        square[i] += (1 - square_decay) * (slope * slope - square[i]);
        weights[i] -= rate * (mean[i] / (sqrtf(square[i]) + damping) + decay * (weights[i] - start[i]));
    }
    memset(t->gradient, 0, sizeof(float) * (size_t)t->size);
}

static void shuffle(trainer *t, int count) {
    for (int i = count - 1; i > 0; i--) {
        int other = (int)(draw(&t->random) * (float)(i + 1)) % (i + 1);
        const sl_lesson *moved = t->order[i];
        t->order[i] = t->order[other], t->order[other] = moved;
    }
}

static bool prepare(trainer *t, const sl_lesson *const *lessons, int count, sl_arena *arena) {
    int nodes = 0, groups = 0;
    for (int i = 0; i < count; i++) {
        nodes = SL_MAX(nodes, lessons[i]->graph.count);
        groups = SL_MAX(groups, lessons[i]->graph.group_count);
    }
    t->start = (float *)sl_arena_copy(arena, t->weights, sizeof(float) * (size_t)t->size);
    t->order =
        (const sl_lesson **)sl_arena_copy(arena, (const void *)lessons, sizeof *lessons * (size_t)count);
    t->gradient = SL_NEW(arena, float, t->size);
    t->mean = SL_NEW(arena, float, t->size);
    t->square = SL_NEW(arena, float, t->size);
    t->scales = SL_NEW(arena, float, t->network.shape.inputs);
    t->errors = SL_NEW(arena, sl_state, 2 * nodes);
    return t->start && t->order && t->gradient && t->mean && t->square && t->scales && t->errors &&
           sl_graph_create(t->network.shape, nodes, groups, arena, &t->thinned) &&
           sl_network_pass_create(nodes, groups, arena, &t->pass);
}

bool sl_train(sl_network_shape shape, const sl_lesson *const *lessons, int count, sl_schedule schedule,
              float *weights) {
    sl_arena arena = {0};
    trainer t = {{shape, weights},
                 schedule,
                 sl_network_layout(shape).size,
                 .weights = weights,
                 .random = schedule.seed};
    bool ok = prepare(&t, lessons, count, &arena);
    int total = ok ? schedule.passes * count : 0;
    for (int seen = 0; seen < total; seen++) {
        if (seen % count == 0)
            shuffle(&t, count);
        sl_lesson lesson = drop_out(&t, *t.order[seen % count]);
        sl_train_add_gradient(&t.network, &lesson, &t.pass, t.errors, t.gradient);
        if (seen % BATCH == BATCH - 1)
            step(&t, seen / BATCH, total / BATCH);
    }
    sl_arena_free(&arena);
    return ok;
}
