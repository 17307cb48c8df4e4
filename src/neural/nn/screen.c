#include "neural/nn/screen.h"

#include "base/numbers.h"
#include "neural/nn/head.h"
#include "neural/nn/packed.h"

#define MOST_DEVIATIONS 8.0F
#define NORMALISER_DEVIATION 1.5e-4F
#define LARGEST_SPACING 1e-3F /* a token of this probability is always scored again */

enum {
    SEGMENT = SL_VOCABULARY_SEGMENT,
    BLOCK_LOGITS = 1 << 20, /* kept at once */
    LEAST_BLOCK_ROWS = 12,
    MOST_SHARE = 8, /* of the vocabulary, as one in so many, that is worth scoring one by one */
    SCANNED_TOGETHER = 16,
};

typedef struct {
    const sl_linear *head;
    const sl_screen *screen;
    const float *in;
    sl_pick *const *picks;
    bool *answered;
    int vocabulary, segments, most_ids;
    size_t stride; /* of a row's logits */

    /* The block of rows in hand. */
    int rows, *places; /* [rows]: among the caller's */
    sl_prepared prepared;
    float *balanced, *commons; /* [rows][inputs], [rows] */
    float *logits;             /* [rows][stride], less the row's common part */
    sl_partial_sum *partials;  /* [rows][segments] */
    int32_t *ids;              /* [members][most_ids + 2 * SL_ROW_OUTPUTS] */
    float *scores;             /* likewise */
} screening;

/* One row, while its tokens are chosen and scored again. */
typedef struct {
    const screening *work;
    const float *logits;
    const sl_partial_sum *partials;
    float deviation; /* of a logit, for a token of mean size */
    int32_t *ids;
    float *scores;
    int count; /* past `most_ids`: there are too many */
} shortlist;

static void sweep_segments(void *context, int first, int end, int member) {
    (void)member;
    const screening *work = context;
    for (int segment = first; segment < end; segment++) {
        int column = segment * SEGMENT, count = SL_MIN(SEGMENT, work->vocabulary - column);
        sl_linear_block(&work->prepared, 0, work->rows, column, column + count, work->logits + column,
                        work->stride);
        for (size_t row = 0; row < (size_t)work->rows; row++) {
            sl_partial_sum *part = &work->partials[row * (size_t)work->segments + (size_t)segment];
            part->sum = work->prepared.kernels->sum_exp(work->logits + row * work->stride + column, count,
                                                        &part->largest);
        }
    }
}

/* The weights' roundings times the inputs, and the inputs' roundings times the weights. */
static float deviation_of(const screening *work, int row) {
    int inputs = work->head->weights->inputs, group_count = sl_group_count(inputs);
    const float *balanced = work->balanced + (size_t)row * (size_t)inputs;
    const sl_quantised_group *groups = work->prepared.groups + (size_t)row * (size_t)group_count;
    float squares = 0, steps = 0;
    for (int i = 0; i < inputs; i++)
        squares += balanced[i] * balanced[i];
    for (int g = 0; g < group_count; g++)
        steps += groups[g].scale * groups[g].scale * (float)SL_MIN(SL_GROUP, inputs - g * SL_GROUP);
    return sqrtf(squares * work->screen->step_variance +
                 steps / (float)(12 * inputs) * work->screen->squared_size);
}

static void add(shortlist *list, int32_t id) {
    if (list->count < list->work->most_ids)
        list->ids[list->count] = id;
    list->count++;
}

/* Those of [first, end) whose logit, with `factor` times their bonus, reaches `least`. */
static void add_reaching(shortlist *list, int first, int end, const float *bonuses, float factor,
                         float least) {
    const float *logits = list->logits;
    for (int start = first; start < end; start += SCANNED_TOGETHER) {
        int any = start + SCANNED_TOGETHER > end;
        if (!any)
            for (int i = 0; i < SCANNED_TOGETHER; i++)
                any |= logits[start + i] + factor * bonuses[start + i] >= least;
        for (int id = start; any && id < SL_MIN(start + SCANNED_TOGETHER, end); id++)
            if (logits[id] + factor * bonuses[id] >= least)
                add(list, id);
    }
}

static int segment_end(const screening *work, int segment) {
    return SL_MIN((segment + 1) * SEGMENT, work->vocabulary);
}

/* The probability that one sampled token stands for. The sample's variance is that, times the probability of
 * all the tokens below it, times a logit's variance. */
static float choose_spacing(const shortlist *list, float normaliser) {
    float least = normaliser + logf(LARGEST_SPACING), tail = 1;
    for (int segment = 0; segment < list->work->segments; segment++)
        for (int id = segment * SEGMENT;
             list->partials[segment].largest >= least && id < segment_end(list->work, segment); id++)
            if (list->logits[id] >= least)
                tail -= expf(list->logits[id] - normaliser);
    float variance = fmaxf(tail, 0) * list->deviation * list->deviation;
    return fminf(LARGEST_SPACING, NORMALISER_DEVIATION * NORMALISER_DEVIATION / variance);
}

/* Those whose upper bound reaches the lower bound of the last of the best. It uses the pick's list as room.
 */
static void add_contenders(shortlist *list, const sl_pick *pick) {
    const screening *work = list->work;
    const float *reaches = work->screen->reaches, margin = MOST_DEVIATIONS * list->deviation;
    const sl_choice *last = &pick->top[pick->top_count - 1];
    for (int i = 0; i < pick->top_count; i++)
        pick->top[i] = SL_NO_CHOICE;
    for (int segment = 0; segment < work->segments; segment++)
        for (int id = segment * SEGMENT;
             list->partials[segment].largest > last->logprob && id < segment_end(work, segment); id++)
            if (list->logits[id] > last->logprob)
                sl_choice_offer(pick->top, pick->top_count,
                                (sl_choice){id, list->logits[id] - margin * reaches[id]});
    for (int segment = 0; segment < work->segments; segment++)
        if (list->partials[segment].largest + margin * work->screen->widest_reach >= last->logprob)
            add_reaching(list, segment * SEGMENT, segment_end(work, segment), reaches, margin, last->logprob);
}

/* False when an error is past its bound. */
static bool score_again(const shortlist *list, const float *in, float common) {
    const screening *work = list->work;
    const sl_matrix *weights = work->head->weights;
    memset(list->ids + list->count, 0, sizeof(int32_t) * 2 * SL_ROW_OUTPUTS);
    work->prepared.kernels->multiply_rows[weights->packing](
        &(sl_row_product){weights->panels, weights->inputs, list->ids,
                          SL_ROUND_UP(list->count, SL_ROW_OUTPUTS), 1, in, 0, list->scores, 0});
    bool bounded = true;
    for (int i = 0; i < list->count; i++) {
        int32_t id = list->ids[i];
        list->scores[i] += work->head->bias ? work->head->bias[id] : 0;
        bounded &= fabsf(list->scores[i] - common - list->logits[id]) <=
                   MOST_DEVIATIONS * list->deviation * work->screen->reaches[id];
    }
    return bounded;
}

/* The true sum of exponentials over the coarse one; NaN when the sample's errors are too large to trust. */
static double correction(const shortlist *list, int sampled, float normaliser, float common, float spacing) {
    double ratio = 1, variance = 0;
    for (int i = 0; i < sampled; i++) {
        float coarse = list->logits[list->ids[i]], probability = expf(coarse - normaliser);
        float change = fmaxf(probability, spacing) * (expf(list->scores[i] - common - coarse) - 1);
        ratio += change;
        variance += probability < spacing ? change * change : 0;
    }
    return variance <= 2 * NORMALISER_DEVIATION * NORMALISER_DEVIATION ? ratio : NAN;
}

/* The list holds the sample, then the contenders, then the tokens that were asked for. */
static void answer(const shortlist *list, int sampled, float largest, float log_sum, sl_pick *pick) {
    int wanted = list->count - pick->wanted_count;
    pick->normaliser = largest + log_sum;
    for (int i = 0; i < pick->top_count; i++)
        pick->top[i] = SL_NO_CHOICE;
    for (int i = sampled; i < wanted; i++)
        sl_choice_offer(pick->top, pick->top_count, (sl_choice){list->ids[i], list->scores[i]});
    for (int i = 0; i < pick->top_count; i++)
        pick->top[i].logprob = fminf(pick->top[i].logprob - largest - log_sum, 0);
    for (int i = 0; i < pick->wanted_count; i++)
        pick->wanted_logprobs[i] = fminf(list->scores[wanted + i] - largest - log_sum, 0);
}

static size_t list_room(const screening *work) {
    return (size_t)work->most_ids + (size_t)2 * SL_ROW_OUTPUTS;
}

static bool refine(const screening *work, int row, int member) {
    shortlist list = {.work = work,
                      .logits = work->logits + (size_t)row * work->stride,
                      .partials = work->partials + (size_t)row * (size_t)work->segments,
                      .deviation = deviation_of(work, row),
                      .ids = work->ids + (size_t)member * list_room(work),
                      .scores = work->scores + (size_t)member * list_room(work)};
    sl_pick *pick = work->picks[work->places[row]];
    float largest, common = work->commons[row];
    double sum = sl_partial_sums_join(list.partials, 1, work->segments, &largest);
    float normaliser = largest + (float)log(sum);
    if (!isfinite(normaliser + common + list.deviation))
        return false;
    float spacing = choose_spacing(&list, normaliser);
    add_reaching(&list, 0, work->vocabulary, work->screen->luck, 1, normaliser + logf(spacing));
    int sampled = list.count;
    if (pick->top_count)
        add_contenders(&list, pick);
    for (int i = 0; i < pick->wanted_count; i++)
        add(&list, pick->wanted[i]);
    const float *in = work->in + (size_t)work->places[row] * (size_t)work->head->weights->inputs;
    if (list.count > work->most_ids || !score_again(&list, in, common))
        return false;
    float log_sum = (float)log(sum * correction(&list, sampled, normaliser, common, spacing));
    if (!isfinite(log_sum))
        return false;
    answer(&list, sampled, largest + common, log_sum, pick);
    return true;
}

static void refine_row(void *context, int row, int member) {
    const screening *work = context;
    work->answered[work->places[row]] = refine(work, row, member);
}

static void lay_out(screening *work, sl_layout *layout, size_t rows, size_t members) {
    work->places = sl_layout_take(layout, rows, sizeof(int));
    work->balanced = sl_layout_take(layout, rows * (size_t)work->head->weights->inputs, sizeof(float));
    work->commons = sl_layout_take(layout, rows, sizeof(float));
    work->logits = sl_layout_take(layout, rows * work->stride, sizeof(float));
    work->partials = sl_layout_take(layout, rows * (size_t)work->segments, sizeof(sl_partial_sum));
    work->ids = sl_layout_take(layout, members * list_room(work), sizeof(int32_t));
    work->scores = sl_layout_take(layout, members * list_room(work), sizeof(float));
}

static bool is_screened(const sl_pick *pick) {
    return (pick->top_count || pick->wanted_count) && !pick->exact && !pick->logprobs;
}

static bool screen_block(sl_workspace *workspace, screening *work) {
    sl_linear coarse = {work->screen->coarse, work->head->bias};
    size_t inputs = (size_t)coarse.weights->inputs;
    for (size_t row = 0; row < (size_t)work->rows; row++)
        work->commons[row] = sl_head_balance(coarse.weights, work->in + (size_t)work->places[row] * inputs,
                                             work->balanced + row * inputs);
    if (!sl_linear_prepare(workspace, &coarse,
                           (sl_product){.in = work->balanced, .rows = work->rows, .in_stride = (int)inputs},
                           &work->prepared))
        return false;
    sl_team_split(workspace->team, sweep_segments, work, work->segments, 1);
    sl_team_run(workspace->team, refine_row, work, work->rows);
    return true;
}

bool sl_screen_rows(sl_workspace *workspace, const sl_linear *head, const float *in, sl_pick *const *picks,
                    int rows, bool *answered) {
    int vocabulary = head->weights->outputs, left = 0;
    for (int row = 0; row < rows; row++)
        left += is_screened(picks[row]);
    if (!left)
        return true;
    int blocks = SL_DIVIDE_UP(left, SL_MAX(BLOCK_LOGITS / vocabulary, LEAST_BLOCK_ROWS));
    int block_rows = SL_DIVIDE_UP(left, blocks);
    screening work = {.head = head,
                      .screen = head->weights->screen,
                      .in = in,
                      .picks = picks,
                      .answered = answered,
                      .vocabulary = vocabulary,
                      .segments = SL_DIVIDE_UP(vocabulary, SEGMENT),
                      .most_ids = vocabulary / MOST_SHARE,
                      /* A line longer than it needs, so that a tile's rows fall into different cache sets. */
                      .stride = SL_ROUND_UP((size_t)vocabulary, SEGMENT) + 16};
    sl_layout layout = {0};
    size_t members = (size_t)sl_team_size(workspace->team);
    lay_out(&work, &layout, (size_t)block_rows, members);
    if (!sl_layout_place(&layout, &workspace->screened))
        return false;
    lay_out(&work, &layout, (size_t)block_rows, members);
    for (int row = 0; left; left -= work.rows) {
        for (work.rows = 0; work.rows < SL_MIN(block_rows, left); row++)
            if (is_screened(picks[row]))
                work.places[work.rows++] = row;
        if (!screen_block(workspace, &work))
            return false;
    }
    return true;
}
