#include "neural/nn/head.h"

#include "base/numbers.h"
#include "base/status.h"
#include "neural/nn/choices.h"
#include "neural/nn/packed.h"
#include "neural/nn/sketch.h"

#include <math.h>
#include <stdlib.h>

enum {
    LARGE_WEIGHTS = 6 << 20, /* below this, choosing candidates costs what the screen saves */
    SURVEYED_PANELS = 64,
    SUMMED_TOGETHER = 32,
};

typedef struct {
    const sl_matrix_source *source;
    sl_matrix *head, *coarse;
    sl_sketch *sketch;
    sl_screen *screen;
    float *rows, *room;                    /* [SL_PANEL][inputs] */
    float *squared_errors, *squared_sizes; /* [outputs] */
} packing;

float sl_head_balance(const sl_matrix *head, const float *in, float *out) {
    const sl_screen *screen = head->screen;
    double commons[4] = {0};
    for (int first = 0; first < head->inputs; first += 4)
        for (int i = 0; i < 4; i++)
            commons[i] += (double)in[first + i] * screen->centres[first + i];
    for (int i = 0; i < head->inputs; i++)
        out[i] = in[i] * screen->spreads[i];
    return (float)(commons[0] + commons[1] + commons[2] + commons[3]);
}

/* From a part of the outputs: any balance gives the right sums, and only their rounding depends on it. */
static sl_status find_balance(const packing *work, sl_error *error) {
    const sl_matrix_source *from = work->source;
    float *centres = work->screen->centres, *spreads = work->screen->spreads;
    int outputs = work->head->outputs, inputs = work->head->inputs, seen = 0;
    for (int first = 0, stride = SL_DIVIDE_UP(outputs, SURVEYED_PANELS); first < outputs; first += stride) {
        int count = SL_MIN(SL_MIN(SL_PANEL, stride), outputs - first);
        SL_TRY(from->read(from->context, first, count, work->rows, error));
        for (const float *row = work->rows; count--; row += inputs) {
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

/* Gives the sum of the balanced weights' squares. */
static float balance_row(const sl_screen *screen, float *row, int inputs) {
    float squares[SUMMED_TOGETHER] = {0}, sum = 0;
    for (int i = 0; i < inputs; i++)
        row[i] = (row[i] - screen->centres[i]) / screen->spreads[i];
    for (int first = 0; first < inputs; first += SUMMED_TOGETHER)
        for (int i = 0; i < SUMMED_TOGETHER; i++)
            squares[i] += row[first + i] * row[first + i];
    for (int i = 0; i < SUMMED_TOGETHER; i++)
        sum += squares[i];
    return sum;
}

static void fill_panel(const packing *work, int first, int count) {
    sl_matrix *head = work->head;
    float *rows = work->rows;
    size_t inputs = (size_t)head->inputs;
    for (int i = 0; i < count; i++) {
        if (work->coarse)
            sl_matrix_set_row(head, first + i, rows + i * inputs);
        work->squared_sizes[first + i] = balance_row(work->screen, rows + i * inputs, head->inputs);
    }
    if (work->sketch)
        sl_sketch_set_panel(work->sketch, first, count, rows, work->room, work->squared_errors + first);
    for (int i = 0; head->balanced && i < count; i++)
        sl_matrix_set_row(head, first + i, rows + i * inputs);
    for (int i = 0; work->coarse && i < count; i++) {
        sl_matrix_set_row(work->coarse, first + i, rows + i * inputs);
        float step = work->coarse->scales[first + i];
        work->squared_errors[first + i] = (float)inputs * step * step / 6; /* half of it is the dither's */
    }
}

static void set_bonus(sl_bonuses bonuses, int output, double value) {
    float *largest = &bonuses.largest[output / SL_VOCABULARY_SEGMENT];
    *largest = fmaxf(*largest, bonuses.each[output] = (float)value);
}

static void bound_errors(const packing *work) {
    int outputs = work->head->outputs;
    double errors = 0, sizes = 0;
    for (int output = 0; output < outputs; output++) {
        errors += (double)work->squared_errors[output] / outputs;
        sizes += (double)work->squared_sizes[output] / outputs;
    }
    work->screen->error_variance = (float)(errors / work->head->inputs);
    work->screen->squared_size = (float)(sizes + errors);
    unsigned short seed[3] = {1, 2, 3};
    for (int output = 0; output < outputs; output++) {
        set_bonus(work->screen->reaches, output,
                  sqrt(fmax(work->squared_errors[output] / errors, work->squared_sizes[output] / sizes)));
        set_bonus(work->screen->luck, output, -log(1 - erand48(seed)));
    }
}

static float *make_floats(sl_store *store, int count) {
    return sl_store_alloc(store, (size_t)count * sizeof(float));
}

static bool make_bonuses(sl_store *store, int outputs, sl_bonuses *made) {
    *made = (sl_bonuses){make_floats(store, outputs),
                         make_floats(store, SL_DIVIDE_UP(outputs, SL_VOCABULARY_SEGMENT))};
    return made->each && made->largest;
}

static bool make_screen(sl_store *store, int outputs, int inputs, sl_precision precision, packing *work) {
    sl_screen *screen = work->screen = sl_store_alloc(store, sizeof *screen);
    if (!screen)
        return false;
    if (precision == SL_INT8) {
        screen->sketch = work->sketch = sl_sketch_create(store, outputs, inputs);
    } else if ((work->coarse = sl_store_alloc(store, sizeof *work->coarse))) {
        *work->coarse =
            (sl_matrix){.outputs = outputs, .inputs = inputs, .packing = SL_PACK_INT8, .dithered = true};
        screen->coarse = sl_matrix_make_panels(store, work->coarse) ? work->coarse : NULL;
    }
    screen->centres = make_floats(store, inputs);
    screen->spreads = make_floats(store, inputs);
    return (screen->sketch || screen->coarse) && screen->centres && screen->spreads &&
           make_bonuses(store, outputs, &screen->reaches) && make_bonuses(store, outputs, &screen->luck);
}

static sl_status pack(sl_store *store, packing *work, sl_error *error) {
    const sl_matrix_source *from = work->source;
    sl_matrix *head = work->head = sl_store_alloc(store, sizeof *head);
    if (!head || !make_screen(store, from->outputs, from->inputs, from->precision, work))
        return sl_no_memory(error);
    SL_TRY(sl_matrix_shape(head, from, work->rows, error));
    head->screen = work->screen;
    head->balanced = from->precision == SL_INT8 && !from->read_quantised;
    if (!sl_matrix_make_panels(store, head))
        return sl_no_memory(error);
    if (from->read_quantised)
        SL_TRY(sl_matrix_fill(head, from, work->rows, error));
    SL_TRY(find_balance(work, error));
    for (int first = 0; first < head->outputs; first += SL_PANEL) {
        int count = SL_MIN(SL_PANEL, head->outputs - first);
        SL_TRY(from->read(from->context, first, count, work->rows, error));
        fill_panel(work, first, count);
    }
    bound_errors(work);
    return SL_OK;
}

bool sl_head_is_screened(int outputs, int inputs) {
    return (int64_t)outputs * inputs >= LARGE_WEIGHTS && inputs % SL_GROUP == 0 &&
           inputs <= SL_SKETCH_MOST_INPUTS;
}

sl_status sl_head_pack(sl_store *store, const sl_matrix_source *source, const sl_matrix **matrix,
                       sl_error *error) {
    size_t outputs = (size_t)source->outputs, inputs = (size_t)source->inputs, panel = inputs * SL_PANEL;
    if (!sl_head_is_screened(source->outputs, source->inputs))
        return sl_matrix_pack(store, source, matrix, error);
    SL_TRY(sl_kernels_check(error));
    float *floats = malloc(2 * (panel + outputs) * sizeof *floats);
    if (!floats)
        return sl_no_memory(error);
    packing work = {.source = source,
                    .rows = floats,
                    .room = floats + panel,
                    .squared_errors = floats + 2 * panel,
                    .squared_sizes = floats + 2 * panel + outputs};
    sl_status status = pack(store, &work, error);
    free(floats);
    *matrix = status == SL_OK ? work.head : NULL;
    return status;
}
