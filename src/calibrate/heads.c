/* The logistic model, which is quick and has a gradient by the attention, judges the heads.
 * Logistic loss on the labelled pairs of words. Adam moves the mixture of heads, the weakest of which are
 * dropped as it goes; between its steps, Newton's method fits the link weights. */
#include "calibrate/heads.h"

#include "base/numbers.h"
#include "base/status.h"
#include "translate/align/vectors.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_HEADS = 16, /* each costs a little time on every translation */
    ROUNDS = 6,
    STEPS_IN_ROUND = 15,
    NEWTON_STEPS = 4,
    FEWEST_ANCHORS = 20,
};
static const float LEARNING_RATE = 0.15f, LEAST_HEAD_WEIGHT = 0.005f;
static const double PRIOR = 0.5; /* pulls the link weights towards the defaults */

typedef struct {
    float logit, gradient, mean, square;
} head_state;

typedef struct {
    sl_sample sample;
    int views, steps;
    float *mixture;         /* [views]; 0 once dropped */
    head_state *heads;      /* [views] */
    float *set_weights;     /* [sets] */
    sl_link_tally *tallies; /* [sets] */
    float link_weights[SL_FEATURES];
} fitter;

static int view_count(const sl_model *model) {
    return 2 * model->info.layers * model->info.heads;
}

static void mix_all(fitter *f) {
    for (int i = 0; i < f->sample.count; i++)
        sl_example_mix(f->sample.examples[i], f->mixture);
}

static void settle_mixture(fitter *f) {
    float total = 0;
    for (int view = 0; view < f->views; view++)
        total += f->mixture[view] = expf(f->heads[view].logit);
    for (int view = 0; view < f->views; view++)
        f->mixture[view] /= total;
}

static void drop_weak_heads(fitter *f, int most) {
    for (int view = 0; view < f->views; view++) {
        int stronger = 0;
        for (int other = 0; other < f->views; other++)
            stronger += f->mixture[other] > f->mixture[view] ||
                        (f->mixture[other] == f->mixture[view] && other < view);
        if (stronger >= most || (most == MOST_HEADS && stronger > 0 && f->mixture[view] < LEAST_HEAD_WEIGHT))
            f->heads[view].logit = -INFINITY;
    }
    settle_mixture(f);
}

/* Returns the weight of the example's links. */
static float add_gradient(fitter *f, sl_example *example) {
    sl_evidence *evidence = &example->evidence;
    float weight = f->set_weights[example->set], links = 0;
    sl_example_mix(example, f->mixture);
    for (int row = 0, cell = 0; row < evidence->rows; row++)
        for (int column = 0; column < evidence->columns; column++, cell++) {
            float linked = example->labels[cell] == SL_LINKED;
            example->derivatives[cell] =
                example->labels[cell] >= SL_POSSIBLE
                    ? 0
                    : weight * (sl_evidence_chance(evidence, f->link_weights, row, column) - linked);
            links += weight * linked;
        }
    sl_evidence_backward(evidence, f->link_weights, example->derivatives);
    for (int view = 0; view < f->views; view++)
        if (f->mixture[view] > 0)
            f->heads[view].gradient += sl_sum_products(example->views + (size_t)view * example->cells,
                                                       example->derivatives, example->cells);
    return links;
}

static void step_heads(fitter *f) {
    const float mean_decay = 0.8f, square_decay = 0.95f, damping = 2e-4f;
    float links = 1, average = 0, steps = (float)++f->steps;
    for (int i = 0; i < f->sample.count; i++)
        links += add_gradient(f, f->sample.examples[i]);
    for (int view = 0; view < f->views; view++)
        average += f->mixture[view] * f->heads[view].gradient;
    for (int view = 0; view < f->views; view++) {
        head_state *head = &f->heads[view];
        float gradient = f->mixture[view] * (head->gradient - average) / links;
        head->mean += (1 - mean_decay) * (gradient - head->mean);
        head->square += (1 - square_decay) * (gradient * gradient - head->square);
        head->logit -= LEARNING_RATE * head->mean / (1 - powf(mean_decay, steps)) /
                       (sqrtf(head->square / (1 - powf(square_decay, steps))) + damping);
        head->gradient = 0;
    }
    settle_mixture(f);
}

/* The lower triangle of the Hessian, and the gradient. */
typedef struct {
    double curvature[SL_FEATURES][SL_FEATURES], slope[SL_FEATURES], loss;
} newton_system;

static void add_example(const fitter *f, const sl_example *example, newton_system *system) {
    double weight = f->set_weights[example->set];
    float x[SL_FEATURES];
    for (int cell = 0, columns = example->evidence.columns; cell < example->cells; cell++) {
        if (example->labels[cell] >= SL_POSSIBLE ||
            !sl_evidence_features(&example->evidence, cell / columns, cell % columns, x))
            continue;
        double chance = sl_link_chance(f->link_weights, x),
               miss = chance - (example->labels[cell] == SL_LINKED);
        system->loss -= weight * log(1 - fabs(miss) + 1e-9);
        for (int i = 0; i < SL_FEATURES; i++) {
            system->slope[i] += weight * miss * x[i];
            double scaled = weight * chance * (1 - chance) * x[i];
            for (int j = 0; j <= i; j++)
                system->curvature[i][j] += scaled * x[j];
        }
    }
}

static newton_system build_system(const fitter *f) {
    newton_system system = {0};
    for (int i = 0; i < SL_FEATURES; i++) {
        double away = f->link_weights[i] - sl_default_link_weights[i];
        system.curvature[i][i] = PRIOR;
        system.slope[i] = PRIOR * away;
        system.loss += PRIOR * away * away / 2;
    }
    for (int i = 0; i < f->sample.count; i++)
        add_example(f, f->sample.examples[i], &system);
    return system;
}

/* By Cholesky's method; the slope becomes the step. The prior keeps the matrix positive definite. */
static void solve(newton_system *system) {
    double(*a)[SL_FEATURES] = system->curvature, *b = system->slope;
    for (int i = 0; i < SL_FEATURES; i++) {
        for (int j = 0; j <= i; j++) {
            for (int k = 0; k < j; k++)
                a[i][j] -= a[i][k] * a[j][k];
            a[i][j] = j < i ? a[i][j] / a[j][j] : sqrt(a[i][i]);
            b[i] = j < i ? b[i] - a[i][j] * b[j] : b[i] / a[i][i];
        }
    }
    for (int i = SL_FEATURES - 1; i >= 0; i--) {
        for (int k = i + 1; k < SL_FEATURES; k++)
            b[i] -= a[k][i] * b[k];
        b[i] /= a[i][i];
    }
}

/* Halves the step until the loss falls: far from the optimum a whole one can overshoot. */
static void fit_link_weights(fitter *f) {
    newton_system system = build_system(f);
    for (int step = 0; step < NEWTON_STEPS; step++) {
        float before[SL_FEATURES];
        memcpy(before, f->link_weights, sizeof before);
        solve(&system);
        newton_system next = {.loss = INFINITY};
        for (int halvings = 0; halvings < 8 && !(next.loss <= system.loss); halvings++) {
            for (int i = 0; i < SL_FEATURES; i++)
                f->link_weights[i] = before[i] - (float)ldexp(system.slope[i], -halvings);
            next = build_system(f);
        }
        if (!(next.loss <= system.loss)) {
            memcpy(f->link_weights, before, sizeof before);
            return;
        }
        system = next;
    }
}

static void link_by_features(const fitter *f, sl_example *example) {
    for (int cell = 0, columns = example->evidence.columns; cell < example->cells; cell++)
        example->chances[cell] =
            sl_evidence_chance(&example->evidence, f->link_weights, cell / columns, cell % columns);
}

/* A set counts in inverse proportion to its error rate, so that a tenth fewer errors is worth as much in an
 * easy set as in a hard one. The bounds keep any one set from deciding alone. */
static void weigh_sets(fitter *f) {
    const double lowest_rate = 0.05;
    memset(f->tallies, 0, sizeof(sl_link_tally) * (size_t)f->sample.sets);
    for (int i = 0; i < f->sample.count; i++) {
        link_by_features(f, f->sample.examples[i]);
        sl_example_tally(f->sample.examples[i], &f->tallies[f->sample.examples[i]->set]);
    }
    float total = 0;
    for (int set = 0; set < f->sample.sets; set++)
        f->set_weights[set] = (float)(1 / fmax(sl_error_rate(f->tallies[set]), lowest_rate));
    for (int i = 0; i < f->sample.count; i++)
        total += f->set_weights[f->sample.examples[i]->set];
    for (int set = 0; set < f->sample.sets; set++)
        f->set_weights[set] *= (float)f->sample.count / total;
}

/* Names, numbers and near-identical words that stand once on each side must be each other's translations.
 * Nothing is known of the other words. Returns how many there are. */
static int label_anchors(sl_example *example) {
    const sl_evidence *evidence = &example->evidence;
    int anchors = 0;
    memset(example->labels, SL_UNSURE, (size_t)example->cells);
    for (int row = 0; row < evidence->rows; row++) {
        int column = sl_evidence_twin(evidence, row);
        if (column < 0)
            continue;
        memset(example->labels + (size_t)row * evidence->columns, SL_UNLINKED, (size_t)evidence->columns);
        for (int other = 0; other < evidence->rows; other++)
            example->labels[other * evidence->columns + column] = other == row ? SL_LINKED : SL_UNLINKED;
        anchors++;
    }
    return anchors;
}

static bool has_link(const uint8_t *labels, int count, int stride) {
    for (int i = 0; i < count; i++)
        if (labels[i * stride] == SL_LINKED)
            return true;
    return false;
}

static void doubt_unless_linked(uint8_t *labels, int count, int stride) {
    if (!has_link(labels, count, stride))
        for (int i = 0; i < count; i++)
            labels[i * stride] = SL_UNSURE;
}

/* A word that got no link teaches nothing: else each round would learn to link fewer words. */
static void label_own_links(fitter *f) {
    for (int i = 0; i < f->sample.count; i++) {
        sl_example *example = f->sample.examples[i];
        int rows = example->evidence.rows, columns = example->evidence.columns;
        link_by_features(f, example);
        for (int cell = 0; cell < example->cells; cell++)
            example->labels[cell] = example->chances[cell] > SL_LINK_THRESHOLD ? SL_LINKED : SL_UNLINKED;
        for (int row = 0; row < rows; row++)
            doubt_unless_linked(example->labels + (size_t)row * columns, columns, 1);
        for (int column = 0; column < columns; column++)
            doubt_unless_linked(example->labels + column, rows, columns);
    }
}

/* Without gold: anchors if there are enough, else what the family's default heads say. */
static void make_first_labels(fitter *f, const sl_model *model, const sl_profile *fallback) {
    int anchors = 0;
    for (int i = 0; i < f->sample.count; i++)
        anchors += label_anchors(f->sample.examples[i]);
    if (anchors >= FEWEST_ANCHORS)
        return;
    sl_spread_heads(&fallback->method, model->info.layers, model->info.heads, f->mixture);
    mix_all(f);
    label_own_links(f);
}

static void fit(fitter *f, bool has_gold) {
    settle_mixture(f);
    for (int round = 1; round <= ROUNDS; round++) {
        for (int step = 0; step < STEPS_IN_ROUND; step++)
            step_heads(f);
        if (round >= 2)
            drop_weak_heads(f, MOST_HEADS * SL_MAX(ROUNDS - 1 - round, 1));
        mix_all(f);
        if (has_gold) {
            fit_link_weights(f);
            weigh_sets(f);
        } else if (round >= 2) {
            label_own_links(f);
        }
    }
}

static int heavier_first(const void *left, const void *right) {
    const sl_alignment_head *a = left, *b = right;
    return (a->weight < b->weight) - (a->weight > b->weight);
}

static sl_status gather(const fitter *f, const sl_model *model, sl_arena *arena, sl_profile *profile,
                        sl_error *error) {
    sl_alignment_head *heads = SL_NEW(arena, sl_alignment_head, MOST_HEADS);
    if (!heads)
        return sl_no_memory(error);
    int count = 0, all = f->views / 2, in_layer = model->info.heads;
    for (int view = 0; view < f->views && count < MOST_HEADS; view++)
        if (f->mixture[view] > 0)
            heads[count++] =
                (sl_alignment_head){view % all / in_layer, view % in_layer, view >= all, f->mixture[view]};
    if (count == 0)
        return sl_fail(error, SL_BAD_MODEL, "the attention of %s is not finite, so no head can be chosen",
                       model->info.id);
    qsort(heads, (size_t)count, sizeof *heads, heavier_first);
    profile->method = (sl_alignment_method){"profile", heads, count};
    return SL_OK;
}

sl_status sl_fit_heads(const sl_model *model, sl_sample sample, sl_arena *arena, sl_profile *profile,
                       sl_link_tally *tallies, sl_error *error) {
    SL_TRY(sl_profile_default(model, arena, profile, error));
    fitter f = {.sample = sample, .views = view_count(model)};
    f.mixture = SL_NEW(arena, float, f.views);
    f.heads = SL_NEW(arena, head_state, f.views);
    f.set_weights = SL_NEW(arena, float, sample.sets);
    f.tallies = tallies;
    if (!f.mixture || !f.heads || !f.set_weights)
        return sl_no_memory(error);
    memcpy(f.link_weights, sl_default_link_weights, sizeof f.link_weights);
    for (int set = 0; set < sample.sets; set++)
        f.set_weights[set] = 1;
    bool has_gold = sample.examples[0]->gold.links;
    if (!has_gold)
        make_first_labels(&f, model, profile);
    fit(&f, has_gold);
    return gather(&f, model, arena, profile, error);
}
