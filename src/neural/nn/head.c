#include "neural/nn/head.h"

#include "base/numbers.h"
#include "base/status.h"
#include "neural/nn/packed.h"

#include <math.h>
#include <stdlib.h>

#define LEAST_TRAINED_OFFSET 0.05F /* in spreads; chance alone gives the survey 0.016 */

enum {
    LARGE_WEIGHTS = 6 << 20, /* below this, choosing candidates costs what the screen saves */
    SURVEYED_PANELS = 64,
};

float sl_head_balance(const sl_matrix *balanced, const float *in, float *out) {
    double common = 0;
    for (int i = 0; i < balanced->inputs; i++) {
        common += (double)in[i] * balanced->balance.centres[i];
        out[i] = in[i] * balanced->balance.spreads[i];
    }
    return (float)common;
}

/* From a part of the outputs: any balance gives the right sums, and only their rounding depends on it. */
static sl_status find_balance(sl_matrix *matrix, const sl_row_source *from, sl_error *error) {
    float *centres = matrix->balance.centres, *spreads = matrix->balance.spreads;
    int stride = SL_DIVIDE_UP(matrix->outputs, SURVEYED_PANELS), inputs = matrix->inputs, seen = 0;
    for (int first = 0; first < matrix->outputs; first += stride) {
        int count = SL_MIN(SL_MIN(SL_PANEL, stride), matrix->outputs - first);
        SL_TRY(from->read(from->context, first, count, from->rows, error));
        for (const float *row = from->rows; count--; row += inputs) {
            float share = 1 / (float)++seen;
            for (int i = 0; i < inputs; i++) { /* Welford's update */
                float before = row[i] - centres[i];
                centres[i] += before * share;
                spreads[i] += before * (row[i] - centres[i]);
            }
        }
    }
    for (int i = 0; i < inputs; i++)
        spreads[i] = isnormal(spreads[i]) ? sqrtf(spreads[i] / (float)seen) : 1;
    return SL_OK;
}

/* Training moves all outputs' weights off centre together. Random ones give distributions so flat that every
 * row would go on from the screen to the full head. */
static bool is_trained(const sl_matrix *matrix) {
    float squares = 0;
    for (int i = 0; i < matrix->inputs; i++)
        squares += powf(matrix->balance.centres[i] / matrix->balance.spreads[i], 2);
    return sqrtf(squares / (float)matrix->inputs) > LEAST_TRAINED_OFFSET;
}

/* Gives the sum of the balanced weights' squares. */
static float set_balanced_row(sl_matrix *matrix, int output, float *row) {
    float squares[SL_ROW_INPUTS] = {0}, sum = 0;
    for (int i = 0; i < matrix->inputs; i++)
        row[i] = (row[i] - matrix->balance.centres[i]) / matrix->balance.spreads[i];
    for (int first = 0; first < matrix->inputs; first += SL_ROW_INPUTS)
        for (int i = 0; i < SL_ROW_INPUTS; i++)
            squares[i] += row[first + i] * row[first + i];
    for (int i = 0; i < SL_ROW_INPUTS; i++)
        sum += squares[i];
    sl_matrix_set_row(matrix, output, row);
    return sum;
}

/* `reaches` holds each output's squared size until now. */
static void bound_errors(sl_screen *screen) {
    const sl_matrix *coarse = screen->coarse;
    double steps = 0, sizes = 0;
    for (int output = 0; output < coarse->outputs; output++) {
        steps += (double)coarse->scales[output] * coarse->scales[output] / coarse->outputs;
        sizes += (double)screen->reaches[output] / coarse->outputs;
    }
    screen->step_variance = (float)(steps / 12);
    screen->squared_size = (float)sizes;
    unsigned short seed[3] = {1, 2, 3};
    for (int output = 0; output < coarse->outputs; output++) {
        double reach = fmax(coarse->scales[output] / sqrt(steps), sqrt(screen->reaches[output] / sizes));
        screen->reaches[output] = (float)reach;
        screen->widest_reach = fmaxf(screen->widest_reach, (float)reach);
        screen->luck[output] = (float)-log(1 - erand48(seed));
    }
}

/* `exact` and `screen` are NULL at SL_INT8. */
static sl_status fill(sl_matrix *coarse, sl_matrix *exact, sl_screen *screen, const sl_row_source *from,
                      sl_error *error) {
    for (int first = 0; first < coarse->outputs; first += SL_PANEL) {
        int count = SL_MIN(SL_PANEL, coarse->outputs - first);
        SL_TRY(from->read(from->context, first, count, from->rows, error));
        for (int output = first; output < first + count; output++) {
            float *row = from->rows + (size_t)(output - first) * (size_t)coarse->inputs;
            if (exact)
                sl_matrix_set_row(exact, output, row);
            float squared_size = set_balanced_row(coarse, output, row);
            if (screen)
                screen->reaches[output] = squared_size;
        }
    }
    if (screen)
        bound_errors(screen);
    return SL_OK;
}

static float *make_floats(sl_store *store, int count) {
    return sl_store_alloc(store, (size_t)count * sizeof(float));
}

static sl_status pack(sl_store *store, sl_matrix shape, sl_precision precision, const sl_row_source *from,
                      const sl_matrix **matrix, sl_error *error) {
    sl_matrix *coarse = sl_store_alloc(store, 2 * sizeof *coarse);
    if (!coarse)
        return sl_no_memory(error);
    *coarse = shape;
    coarse->packing = SL_PACK_INT8;
    coarse->balance = (sl_balance){make_floats(store, shape.inputs), make_floats(store, shape.inputs)};
    if (!coarse->balance.centres || !coarse->balance.spreads)
        return sl_no_memory(error);
    SL_TRY(find_balance(coarse, from, error));
    if (precision == SL_FLOAT32 && !is_trained(coarse))
        return sl_matrix_pack(store, shape.outputs, shape.inputs, precision, from->read, from->context,
                              matrix, error);
    if (!sl_matrix_make_panels(store, coarse))
        return sl_no_memory(error);
    *matrix = coarse;
    if (precision == SL_INT8)
        return fill(coarse, NULL, NULL, from, error);
    sl_matrix *exact = coarse + 1;
    sl_screen *screen = sl_store_alloc(store, sizeof *screen);
    if (!screen)
        return sl_no_memory(error);
    *screen = (sl_screen){.coarse = coarse,
                          .reaches = make_floats(store, shape.outputs),
                          .luck = make_floats(store, shape.outputs)};
    *exact = shape;
    exact->screen = screen;
    SL_TRY(sl_matrix_choose_packing(exact, from, error));
    if (!screen->reaches || !screen->luck || !sl_matrix_make_panels(store, exact))
        return sl_no_memory(error);
    *matrix = exact;
    return fill(coarse, exact, screen, from, error);
}

sl_status sl_head_pack(sl_store *store, int outputs, int inputs, sl_precision precision, sl_row_reader *read,
                       void *context, const sl_matrix **matrix, sl_error *error) {
    if ((int64_t)outputs * inputs < LARGE_WEIGHTS || inputs % SL_ROW_INPUTS)
        return sl_matrix_pack(store, outputs, inputs, precision, read, context, matrix, error);
    SL_TRY(sl_kernels_check(error));
    sl_row_source from = {read, context, malloc((size_t)inputs * SL_PANEL * sizeof(float))};
    if (!from.rows)
        return sl_no_memory(error);
    sl_matrix shape = {.outputs = outputs, .inputs = inputs, .padded_inputs = inputs};
    sl_status status = pack(store, shape, precision, &from, matrix, error);
    free(from.rows);
    if (status != SL_OK)
        *matrix = NULL;
    return status;
}
