#include "neural/nn/sketch.h"

#include "base/numbers.h"

#include <math.h>
#include <stdlib.h>

enum {
    MOST_RUN_SIZE = 255 / 3 /* of a run's rounded inputs together, since a weight is at most 3 */
};

struct sl_sketch {
    int outputs, inputs;
    uint8_t *panels; /* a weight is its scale times -3, -1, 1 or 3 */
    float *scales;   /* [panels * SL_PANEL] */
};

static uint8_t *panel_at(const sl_sketch *sketch, int column) {
    return sketch->panels + (size_t)column * (size_t)sketch->inputs / 4;
}

sl_sketch *sl_sketch_create(sl_store *store, int outputs, int inputs) {
    size_t padded = SL_ROUND_UP((size_t)outputs, SL_PANEL);
    sl_sketch *sketch = sl_store_alloc(store, sizeof *sketch);
    if (!sketch)
        return NULL;
    *sketch = (sl_sketch){outputs, inputs, sl_store_alloc(store, padded * (size_t)inputs / 4),
                          sl_store_alloc(store, padded * sizeof(float))};
    return sketch->panels && sketch->scales ? sketch : NULL;
}

/* Fixed, random signs and then Hadamard's transform of each group, for `width` vectors that lie side by side.
 */
static inline __attribute__((always_inline)) void rotate(float *values, int inputs, size_t width) {
    for (size_t i = 0; i < (size_t)inputs; i++) {
        float factor = (sl_scramble((uint32_t)i) & 1 ? 1.0F : -1.0F) / sqrtf(SL_GROUP);
        for (size_t k = 0; k < width; k++)
            values[i * width + k] *= factor;
    }
    for (float *group = values; group < values + (size_t)inputs * width; group += SL_GROUP * width)
        _Pragma("GCC unroll 7") for (size_t half = width; half < SL_GROUP * width;
                                     half *= 2) for (float *low = group; low < group + SL_GROUP * width;
                                                     low += 2 * half) for (size_t k = 0; k < half; k++) {
            float a = low[k], b = low[half + k];
            low[k] = a + b;
            low[half + k] = a - b;
        }
}

/* A panel is worked on input by input, in the order of its lines, so that every loop is over vectors. */
void sl_sketch_set_panel(sl_sketch *sketch, int first, int count, const float *rows, float *room,
                         float *squared_errors) {
    const size_t inputs = (size_t)sketch->inputs;
    float(*restrict weights)[SL_PANEL] = (float(*)[SL_PANEL])room;
    if (count < SL_PANEL)
        memset(room, 0, inputs * sizeof *weights);
    for (size_t start = 0; start < inputs; start += 16)
        for (int column = 0; column < count; column++)
            for (size_t i = start; i < start + 16; i++)
                weights[i][sl_sketch_index(column, 0)] = rows[(size_t)column * inputs + i];
    rotate(room, sketch->inputs, SL_PANEL);
    float squares[SL_PANEL] = {0}, products[SL_PANEL] = {0}, level_squares[SL_PANEL] = {0};
    for (size_t i = 0; i < inputs; i++)
        for (int k = 0; k < SL_PANEL; k++)
            squares[k] += weights[i][k] * weights[i][k];
    uint8_t *restrict panel = panel_at(sketch, first);
    for (size_t i = 0; i < inputs; i++)
        for (int k = 0; k < SL_PANEL; k++) { /* the best border between the levels is the deviation */
            float weight = weights[i][k];
            int large = weight * weight * (float)inputs > squares[k];
            products[k] += fabsf(weight) * (float)(1 + 2 * large);
            level_squares[k] += (float)(1 + 8 * large);
            panel[i / 4 * SL_PANEL + k] |= (uint8_t)(((2 + large) ^ 3 * (weight < 0)) << 2 * (i % 4));
        }
    for (int column = 0; column < count; column++) {
        size_t k = sl_sketch_index(column, 0);
        float scale = sketch->scales[first + column] = products[k] > 0 ? squares[k] / products[k] : 0;
        squared_errors[column] = fmaxf(scale * scale * level_squares[k] - squares[k], 0);
    }
}

static int rounded(float value) {
    return (int)(value + 0x1.8p23F - 0x1.8p23F);
}

static int run_size(const float *run, float factor) {
    int size = 0;
    for (int i = 0; i < SL_SKETCH_RUN; i++)
        size += abs(rounded(run[i] * factor));
    return size;
}

/* What the inputs are multiplied by, so that every run fits; 0 when they are all zero, or not numbers. */
static float choose_factor(const float *in, int inputs) {
    float largest = 0, all = 0;
    for (const float *run = in; run < in + inputs; run += SL_SKETCH_RUN) {
        float size = 0;
        for (int i = 0; i < SL_SKETCH_RUN; i++)
            size += fabsf(run[i]);
        largest = SL_MAX(largest, size);
        all += size;
    }
    float factor = MOST_RUN_SIZE / largest;
    if (!isfinite(all + factor))
        return 0;
    for (int first = 0; first < inputs; first += SL_SKETCH_RUN)
        while (run_size(in + first, factor) > MOST_RUN_SIZE)
            factor *= 0.98F;
    return factor;
}

/* Entry 4b + a is a * first + b * second, raised so that none is negative. Eight are made in one number. */
static void make_table(int first, int second, sl_sketch_table *table) {
    const uint64_t ones = 0x0101010101010101;
    uint64_t low = (uint64_t)first * 0x0302010003020100 + (uint64_t)second * 0x0101010100000000 +
                   (uint64_t)(SL_MAX(-first, 0) + SL_MAX(-second, 0)) * (3 * ones);
    uint64_t high = low + (uint64_t)second * (2 * ones);
    memcpy(table->entries, &low, sizeof low);
    memcpy(table->entries + sizeof low, &high, sizeof high);
}

void sl_sketch_prepare(const sl_sketch *sketch, float *in, sl_sketch_table *tables,
                       sl_sketch_input *prepared) {
    rotate(in, sketch->inputs, 1);
    float factor = choose_factor(in, sketch->inputs), step = factor > 0 ? 1 / factor : 0;
    int size = 0;
    for (float *run = in; run < in + sketch->inputs; run += SL_SKETCH_RUN) {
        int whole[SL_SKETCH_RUN] = {0};
        if (factor > 0)
            for (int i = 0; i < SL_SKETCH_RUN; i++) {
                whole[i] = rounded(run[i] * factor);
                size += abs(whole[i]);
                run[i] -= (float)whole[i] * step;
            }
        for (int i = 0; i < SL_SKETCH_RUN; i += 2)
            make_table(whole[i], whole[i + 1], &tables[(run - in + i) / 2]);
    }
    *prepared = (sl_sketch_input){tables, 2 * step, -3 * (float)size * step};
}

void sl_sketch_multiply(const sl_sketch *sketch, const float *bias, const sl_sketch_input *in, int rows,
                        int column, int end, float *out, size_t out_stride) {
    const sl_kernels *kernels = sl_kernels_get();
    static const float zeros[SL_PANEL];
    for (; column < end; column += SL_PANEL, out += SL_PANEL) {
        const float *biases = bias ? bias + column : zeros;
        float padded[SL_PANEL];
        if (bias && column + SL_PANEL > sketch->outputs)
            biases = memcpy(memset(padded, 0, sizeof padded), biases,
                            (size_t)(sketch->outputs - column) * sizeof *bias);
        kernels->multiply_sketch(&(sl_sketch_product){panel_at(sketch, column), sketch->inputs, rows, in,
                                                      sketch->scales + column, biases, out, out_stride});
    }
}
