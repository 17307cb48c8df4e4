/* The rounding of a row's inputs moves all its logits together, so only a sample can say how far it moved the
 * normaliser. When a row is too flat for that, what the rounding left over is multiplied as well. */
#include "neural/nn/screen.h"

#include "base/numbers.h"
#include "neural/nn/head.h"
#include "neural/nn/packed.h"
#include "neural/nn/shortlist.h"
#include "neural/nn/sketch.h"

enum {
    SEGMENT = SL_VOCABULARY_SEGMENT,
    /* Rows whose logits are kept at once: enough that the arithmetic hides the reading of the weights. */
    INT8_BLOCK_ROWS = 24,
    SKETCH_BLOCK_ROWS = 6,
};

typedef struct {
    int place; /* among the caller's */
    sl_coarse_row coarse;
    float fine_deviation; /* with the leftovers multiplied */
    sl_row_outcome outcome;
} screened_row;

typedef struct {
    const sl_kernels *kernels;
    const sl_linear *head;
    const sl_screen *screen;
    const float *in;
    sl_pick *const *picks;
    int vocabulary, segments;
    size_t inputs, group_count, stride; /* of a row's logits */

    /* The block of rows in hand. */
    int count;
    screened_row *rows;
    float *balanced;                        /* [rows][inputs] */
    sl_quantised_group *groups, *leftovers; /* [rows][group_count] */
    sl_sketch_table *tables;                /* [rows][inputs / 2] */
    sl_sketch_input *sketched;              /* [rows] */
    float *logits, *corrections;            /* [rows][stride]; the leftovers' products */
    sl_partial_sum *partials;               /* [rows][segments] */
    char *shortlists;                       /* [members] */
    bool sweeps_inputs, sweeps_leftovers;
} screening;

static float sum_of_squares(const float *values, size_t count) {
    float sums[8] = {0};
    for (size_t first = 0; first < count; first += 8)
        for (size_t i = 0; i < 8; i++)
            sums[i] += values[first + i] * values[first + i];
    return sums[0] + sums[1] + sums[2] + sums[3] + sums[4] + sums[5] + sums[6] + sums[7];
}

/* Leaves in `balanced` what the rounding left over. */
static void round_inputs(const screening *work, float *balanced, sl_quantised_group *groups) {
    work->kernels->quantise(balanced, (int)work->inputs, work->screen->coarse->strand_norm, groups);
    for (size_t g = 0; g < work->group_count; g++, balanced += SL_GROUP) {
        const sl_quantised_group group = groups[g];
        for (int i = 0; i < SL_GROUP; i++)
            balanced[i] -= group.scale * (float)group.values[i];
    }
}

/* The weights' errors times the inputs, and the inputs' errors times the weights. */
static float deviation_of(const screening *work, float squared_size, float squared_errors) {
    return sqrtf(squared_size * work->screen->error_variance +
                 squared_errors / (float)work->inputs * work->screen->squared_size);
}

static void prepare_row(void *context, int index, int member) {
    (void)member;
    const screening *work = context;
    const sl_matrix *weights = work->head->weights;
    size_t at = (size_t)index;
    screened_row *row = &work->rows[at];
    const float *in = work->in + (size_t)row->place * work->inputs;
    float *balanced = work->balanced + at * work->inputs;
    sl_quantised_group *groups = work->groups + at * work->group_count;
    float common = sl_head_balance(weights, in, balanced), size = sum_of_squares(balanced, work->inputs),
          errors;
    if (work->screen->sketch) {
        work->kernels->quantise(weights->balanced ? balanced : in, weights->inputs, weights->strand_norm,
                                groups);
        sl_sketch_prepare(work->screen->sketch, balanced, work->tables + at * work->inputs / 2,
                          &work->sketched[at]);
        errors = sum_of_squares(balanced, work->inputs);
    } else {
        round_inputs(work, balanced, groups);
        errors = sum_of_squares(balanced, work->inputs);
        round_inputs(work, balanced, work->leftovers + at * work->group_count);
        row->fine_deviation = deviation_of(work, size, sum_of_squares(balanced, work->inputs));
    }
    row->coarse = (sl_coarse_row){.head = work->head,
                                  .in = in,
                                  .groups = groups,
                                  .logits = work->logits + at * work->stride,
                                  .partials = work->partials + at * (size_t)work->segments,
                                  .common = common,
                                  .deviation = deviation_of(work, size, errors)};
}

static void sum_segment(const screening *work, size_t row, int segment) {
    int column = segment * SEGMENT, count = SL_MIN(SEGMENT, work->vocabulary - column);
    sl_partial_sum *part = &work->partials[row * (size_t)work->segments + (size_t)segment];
    const float *logits = work->logits + row * work->stride + column;
    if (sl_is_summed(&work->rows[row].coarse))
        part->sum = work->kernels->sum_exp(logits, count, &part->largest);
    else
        part->largest = work->kernels->largest(logits, count);
}

static void multiply_coarsely(const screening *work, sl_quantised_group *groups, const float *bias, int first,
                              int count, int column, int end, float *out) {
    sl_prepared prepared = {.kernels = work->kernels,
                            .linear = &(sl_linear){work->screen->coarse, bias},
                            .product = {.in = work->balanced},
                            .groups = groups};
    sl_linear_block(&prepared, first, count, column, end, out + (size_t)first * work->stride + column,
                    work->stride);
}

static void sweep_inputs(const screening *work, int segment, int column, int end) {
    if (work->screen->sketch)
        sl_sketch_multiply(work->screen->sketch, work->head->bias, work->sketched, work->count, column, end,
                           work->logits + column, work->stride);
    else
        multiply_coarsely(work, work->groups, work->head->bias, 0, work->count, column, end, work->logits);
    for (size_t row = 0; row < (size_t)work->count; row++)
        sum_segment(work, row, segment);
}

/* Beside the inputs' sweep, for every row; after it, for those that proved flat. */
static void sweep_leftovers(const screening *work, int column, int end) {
    for (int first = 0, last; first < work->count; first = last + 1) {
        for (last = first;
             last < work->count && (work->sweeps_inputs || work->rows[last].outcome == SL_ROW_FLAT);)
            last++;
        if (last > first)
            multiply_coarsely(work, work->leftovers, NULL, first, last - first, column, end,
                              work->corrections);
    }
}

static void sweep_segments(void *context, int first, int end, int member) {
    (void)member;
    const screening *work = context;
    for (int segment = first; segment < end; segment++) {
        int column = segment * SEGMENT, last = SL_MIN(column + SEGMENT, work->vocabulary);
        if (work->sweeps_inputs)
            sweep_inputs(work, segment, column, last);
        if (work->sweeps_leftovers)
            sweep_leftovers(work, column, last);
    }
}

static void answer_row(void *context, int index, int member) {
    const screening *work = context;
    screened_row *row = &work->rows[index];
    row->outcome = sl_shortlist_answer(
        &row->coarse, work->shortlists + (size_t)member * sl_shortlist_room(work->vocabulary),
        work->picks[row->place]);
}

static void answer_flat_row(void *context, int index, int member) {
    const screening *work = context;
    screened_row *row = &work->rows[index];
    if (row->outcome != SL_ROW_FLAT)
        return;
    float *restrict logits = work->logits + (size_t)index * work->stride;
    const float *restrict corrections = work->corrections + (size_t)index * work->stride;
    for (int segment = 0; segment < work->segments; segment++) {
        for (int id = segment * SEGMENT, end = SL_MIN(id + SEGMENT, work->vocabulary); id < end; id++)
            logits[id] += corrections[id];
        sum_segment(work, (size_t)index, segment);
    }
    row->coarse.deviation = row->fine_deviation;
    row->coarse.independent = true;
    answer_row(context, index, member);
}

/* Where flat rows are the rule, both products share one reading of the weights. */
static void screen_block(sl_workspace *workspace, screening *work) {
    sl_team *team = workspace->team;
    sl_team_run(team, prepare_row, work, work->count);
    work->sweeps_inputs = true;
    work->sweeps_leftovers = work->screen->coarse && workspace->met_flat_rows;
    sl_team_split(team, sweep_segments, work, work->segments, 1);
    sl_team_run(team, answer_row, work, work->count);
    int flat = 0;
    for (int i = 0; i < work->count; i++)
        flat += work->rows[i].outcome == SL_ROW_FLAT;
    workspace->met_flat_rows = 2 * flat > work->count;
    if (!flat)
        return;
    if (!work->sweeps_leftovers) {
        work->sweeps_inputs = false;
        work->sweeps_leftovers = true;
        sl_team_split(team, sweep_segments, work, work->segments, 1);
    }
    sl_team_run(team, answer_flat_row, work, work->count);
}

static void lay_out(screening *work, sl_layout *layout, size_t rows, size_t members) {
    size_t sketched = work->screen->sketch ? rows : 0, rounded = rows - sketched;
    work->rows = sl_layout_take(layout, rows, sizeof *work->rows);
    work->balanced = sl_layout_take(layout, rows * work->inputs, sizeof(float));
    work->groups = sl_layout_take(layout, rows * work->group_count, sizeof *work->groups);
    work->leftovers = sl_layout_take(layout, rounded * work->group_count, sizeof *work->leftovers);
    work->tables = sl_layout_take(layout, sketched * work->inputs / 2, sizeof *work->tables);
    work->sketched = sl_layout_take(layout, sketched, sizeof *work->sketched);
    work->partials = sl_layout_take(layout, rows * (size_t)work->segments, sizeof *work->partials);
    work->shortlists = sl_layout_take(layout, members, sl_shortlist_room(work->vocabulary));
    work->logits = sl_layout_take(layout, rows * work->stride, sizeof(float));
    work->corrections = sl_layout_take(layout, rounded * work->stride, sizeof(float));
}

static bool is_screened(const sl_pick *pick) {
    return (pick->top_count || pick->wanted_count) && !pick->exact && !pick->logprobs;
}

bool sl_screen_rows(sl_workspace *workspace, const sl_linear *head, const float *in, sl_pick *const *picks,
                    int rows, bool *answered) {
    const sl_matrix *weights = head->weights;
    int left = 0;
    for (int row = 0; row < rows; row++)
        left += is_screened(picks[row]);
    if (!left)
        return true;
    screening work = {.kernels = sl_kernels_get(),
                      .head = head,
                      .screen = weights->screen,
                      .in = in,
                      .picks = picks,
                      .vocabulary = weights->outputs,
                      .segments = SL_DIVIDE_UP(weights->outputs, SEGMENT),
                      .inputs = (size_t)weights->inputs,
                      .group_count = (size_t)sl_group_count(weights->inputs),
                      /* A line longer than it needs, so that a tile's rows fall into different cache sets. */
                      .stride = SL_ROUND_UP((size_t)weights->outputs, SEGMENT) + 16};
    int block_rows =
        work.screen->sketch ? SKETCH_BLOCK_ROWS : SL_DIVIDE_UP(left, SL_DIVIDE_UP(left, INT8_BLOCK_ROWS));
    sl_layout layout = {0};
    size_t members = (size_t)sl_team_size(workspace->team);
    lay_out(&work, &layout, (size_t)block_rows, members);
    if (!sl_layout_place(&layout, &workspace->screened))
        return false;
    lay_out(&work, &layout, (size_t)block_rows, members);
    for (int row = 0; left; left -= work.count) {
        for (work.count = 0; work.count < SL_MIN(block_rows, left); row++)
            if (is_screened(picks[row]))
                work.rows[work.count++].place = row;
        screen_block(workspace, &work);
        for (int i = 0; i < work.count; i++)
            answered[work.rows[i].place] = work.rows[i].outcome == SL_ROW_ANSWERED;
    }
    return true;
}
