/* Compares every kernel of every table that this processor runs with the scalar one, at sizes around
 * each tile. With --time it times them instead. It needs only libc, so that it runs under an emulator. */
#include "base/clock.h"
#include "base/numbers.h"
#include "neural/kernels/kernels.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MOST_ROWS = 96,
    MOST_INPUTS = 512,
    OUT_STRIDE = SL_PANEL + 3,
    MOST = MOST_ROWS * MOST_INPUTS
};

#define LONGEST_STRAND 718.5F /* of 32 weights of 127 */

static const char *const PACKINGS[] = {"f32", "f16", "bf16", "int8"};
static const int LENGTHS[] = {1,  2,  3,  4,  5,  7,  8,  9,   15,  16,  17,
                              31, 32, 33, 48, 63, 64, 65, 127, 128, 129, 200};

static const sl_kernels *scalar, *tested;
static int passed, failed;
static float in[MOST], other[MOST], expected[MOST], actual[MOST];
static _Alignas(64) char panel[SL_PANEL * MOST_INPUTS * sizeof(float)];
static sl_quantised_group groups[MOST / SL_GROUP];

static float uniform(void) {
    static unsigned short seed[3] = {1, 2, 3};
    return (float)(2 * erand48(seed) - 1);
}

static void fill(float *values, int count, float size) {
    for (int i = 0; i < count; i++)
        values[i] = size * uniform();
}

static void tally(bool right, const char *kernel, int first_size, int second_size) {
    passed += right;
    failed += !right;
    if (!right)
        printf("FAIL %s %s at sizes %d, %d\n", tested->name, kernel, first_size, second_size);
}

/* Both outputs start alike and are compared past their end, so a stray write shows. */
static void reset_outputs(int count) {
    fill(expected, count + 32, 1);
    memcpy(actual, expected, (size_t)(count + 32) * sizeof(float));
}

static bool outputs_agree(int count, float tolerance) {
    for (int i = 0; i < count + 32; i++)
        if (!(fabsf(actual[i] - expected[i]) <= tolerance * (1 + fabsf(expected[i]))))
            return false;
    return true;
}

static void fill_panel(sl_packing packing, int inputs) {
    for (int i = 0; i < inputs * SL_PANEL; i++) {
        float weight = uniform();
        if (packing == SL_PACK_F32)
            ((float *)panel)[i] = weight;
        else if (packing == SL_PACK_F16) /* up to 1 in size, subnormals among them */
            ((uint16_t *)panel)[i] = (uint16_t)((weight < 0 ? 0x8000 : 0) | (int)(fabsf(weight) * 0x3c00));
        else if (packing == SL_PACK_BF16)
            ((uint16_t *)panel)[i] = (uint16_t)(sl_float_bits(weight) >> 16);
        else /* often at either end, where a saturating sum would show */
            ((uint8_t *)panel)[i] = (uint8_t)(128 + (int)fmaxf(-127, fminf(127, 250 * weight)));
    }
}

static sl_panel_product make_product(sl_packing packing, int rows, int inputs) {
    fill_panel(packing, inputs);
    fill(in, rows * inputs, 2);
    for (int i = 0; i < rows * inputs; i++)
        in[i] = fmaxf(-1, fminf(1, in[i]));
    fill(other, 2 * SL_PANEL, 0.01F);
    if (packing == SL_PACK_INT8)
        tested->quantise(in, rows * inputs, LONGEST_STRAND, groups);
    return (sl_panel_product){.panel = panel,
                              .inputs = inputs,
                              .rows = rows,
                              .in = in,
                              .in_stride = (size_t)inputs,
                              .groups = groups,
                              .scales = other,
                              .out = actual,
                              .out_stride = OUT_STRIDE};
}

static void check_product(sl_packing packing, int rows, int inputs) {
    sl_panel_product product = make_product(packing, rows, inputs);
    product.bias = rows % 2 ? other + SL_PANEL : NULL;
    product.accumulate = inputs % 3 == 0;
    product.relu = rows % 3 == 0;
    reset_outputs(rows * OUT_STRIDE);
    float last_row[OUT_STRIDE];
    memcpy(last_row, actual + (rows - 1) * OUT_STRIDE, sizeof last_row);
    tested->multiply[packing](&product);
    product.out = expected;
    scalar->multiply[packing](&product);
    tally(outputs_agree(rows * OUT_STRIDE, 2e-5F), PACKINGS[packing], rows, inputs);

    /* A row alone goes through another tile, and must come out the same to the bit. */
    product.in += (rows - 1) * inputs;
    product.groups += (rows - 1) * (inputs / SL_GROUP);
    product.rows = 1;
    product.out = last_row;
    tested->multiply[packing](&product);
    bool same = true;
    for (int i = 0; i < SL_PANEL; i++)
        same &= sl_float_bits(last_row[i]) == sl_float_bits(actual[(rows - 1) * OUT_STRIDE + i]);
    tally(same, "row alone", rows, inputs);
}

/* Rounding errors cancel over a stretch of inputs, and a poor formula's do not. */
static void check_gelu_bias(void) {
    enum {
        COUNT = 4096
    };
    for (int eighth = -32; eighth < 0; eighth++) {
        for (int i = 0; i < COUNT; i++)
            actual[i] = in[i] = ((float)eighth + fabsf(uniform())) / 8;
        tested->activate(actual, COUNT, SL_GELU);
        double bias = 0;
        for (int i = 0; i < COUNT; i++)
            bias += actual[i] - in[i] * erfc(-in[i] * M_SQRT1_2) / 2;
        tally(fabs(bias / COUNT) < 1e-8, "GELU's bias", eighth, 0);
    }
}

/* Every weight of one size, and inputs of one sign or with the weights' signs. */
static void check_extreme_int8(int pattern, int size) {
    sl_panel_product product = make_product(SL_PACK_INT8, 1, SL_GROUP);
    for (int i = 0; i < SL_GROUP; i++) {
        bool negative = pattern >> i % 4 & 1;
        in[i] = (negative ? -1.0F : 1) * (pattern & 16 && i % 16 > 1 ? 0 : 1 + 0.01F * uniform());
        for (int column = 0; column < SL_PANEL; column++)
            panel[sl_weight_index(SL_PACK_INT8, column, i)] =
                (char)(column >> i % 4 & 1 ? 128 - size : 128 + size);
    }
    tested->quantise(in, SL_GROUP, LONGEST_STRAND * (float)size / 127, groups);
    reset_outputs(OUT_STRIDE);
    tested->multiply[SL_PACK_INT8](&product);
    product.out = expected;
    scalar->multiply[SL_PACK_INT8](&product);
    tally(outputs_agree(OUT_STRIDE, 2e-5F), "extreme int8", pattern, size);
}

static void check_sparse(sl_packing packing, int count) {
    static int32_t inputs[MOST_INPUTS];
    static int8_t values[2][MOST_INPUTS];
    float scales[MOST_INPUTS / SL_NONZERO_GROUP];
    sl_panel_product product = make_product(packing, 2, MOST_INPUTS);
    memset(values, 0, sizeof values);
    for (int i = 0; i < count; i++) {
        inputs[i] = i * MOST_INPUTS / count + i % 2;
        values[0][i] = (int8_t)fminf(127, 200 * fabsf(uniform()));
    }
    memcpy(values[1], values[0], (size_t)count / 2);
    fill(scales, SL_COUNT(scales), 0.01F);
    product.sparse =
        (sl_sparse_row[]){{inputs, count, values[0], scales}, {inputs, count / 2, values[1], scales}};
    product.bias = count % 2 ? other + SL_PANEL : NULL;
    product.accumulate = count % 3 == 0;
    reset_outputs(2 * OUT_STRIDE);
    tested->multiply_sparse[packing](&product);
    product.out = expected;
    scalar->multiply_sparse[packing](&product);
    tally(outputs_agree(2 * OUT_STRIDE, 2e-5F), "sparse", (int)packing, count);
}

static void check_by_rows(sl_packing packing, int rows, int inputs) {
    static const int32_t OUTPUTS[8 + SL_ROW_AHEAD] = {5, 0, 63, 5, 17, 18, 2, 40};
    make_product(packing, rows, inputs);
    sl_row_product product = {panel,          inputs, OUTPUTS,    8,      rows, in,
                              (size_t)inputs, actual, OUT_STRIDE, groups, other};
    reset_outputs(rows * OUT_STRIDE);
    tested->multiply_rows[packing](&product);
    product.out = expected;
    scalar->multiply_rows[packing](&product);
    tally(outputs_agree(rows * OUT_STRIDE, 2e-5F), "by rows", (int)packing, rows);

    float alone[SL_ROW_OUTPUTS];
    product = (sl_row_product){panel, inputs, OUTPUTS + 3, SL_ROW_OUTPUTS, 1, in, 0, alone, 0, groups, other};
    tested->multiply_rows[packing](&product);
    tally(sl_float_bits(alone[0]) == sl_float_bits(actual[0]), "output alone", (int)packing, rows);
}

/* With `full`, every run's entries add up to all that a byte holds. */
static sl_sketch_product make_sketch(int rows, int inputs, bool full) {
    static sl_sketch_table tables[MOST / 2];
    static sl_sketch_input rows_in[MOST_ROWS];
    for (int i = 0; i < inputs / 4 * SL_PANEL; i++)
        panel[i] = (char)(int)(128 * uniform());
    for (int i = 0; i < rows * inputs / 2; i++)
        for (int place = 0; place < 16; place++)
            tables[i].entries[place] = (uint8_t)(full ? 16 - (i % 16 == 0) : (int)(8 + 7.9F * uniform()));
    for (int row = 0; row < rows; row++)
        rows_in[row] = (sl_sketch_input){tables + row * inputs / 2, uniform(), 100 * uniform()};
    fill(other, 2 * SL_PANEL, 0.01F);
    return (sl_sketch_product){(uint8_t *)panel, inputs, rows,      rows_in, other,
                               other + SL_PANEL, actual, OUT_STRIDE};
}

static void check_sketch(int rows, int inputs, bool full) {
    sl_sketch_product product = make_sketch(rows, inputs, full);
    reset_outputs(rows * OUT_STRIDE);
    tested->multiply_sketch(&product);
    product.out = expected;
    scalar->multiply_sketch(&product);
    tally(outputs_agree(rows * OUT_STRIDE, 2e-6F), "sketch", rows, inputs);
}

static void check_products(void) {
    check_sketch(2, 8192, true);
    for (int pattern = 0; pattern < 32; pattern++)
        for (int size = 1; size <= 127; size += 7)
            check_extreme_int8(pattern, size);
    for (sl_packing packing = 0; packing < SL_PACKING_COUNT; packing++)
        for (int i = 0; i < 5; i++) {
            check_sparse(packing, i * i * i);
            check_by_rows(packing, i + 1, (i + 1) * (packing == SL_PACK_INT8 ? SL_GROUP : SL_ROW_INPUTS));
        }
    static const int FLOAT_INPUTS[] = {2, 6, 64, 130}, INT8_INPUTS[] = {SL_GROUP, 3 * SL_GROUP};
    for (int rows = 1; rows <= 14; rows++) {
        for (int i = 0; i < SL_COUNT(FLOAT_INPUTS); i++) {
            check_product(SL_PACK_F32, rows, FLOAT_INPUTS[i] - 1);
            check_product(SL_PACK_F16, rows, FLOAT_INPUTS[i] + 1);
            check_product(SL_PACK_BF16, rows, FLOAT_INPUTS[i]);
        }
        check_sketch(rows, rows * SL_SKETCH_RUN, false);
        for (int i = 0; i < SL_COUNT(INT8_INPUTS); i++)
            check_product(SL_PACK_INT8, rows, INT8_INPUTS[i]);
    }
}

/* A table may round more coarsely than the scalar one, to keep its sums narrow, but at most four times. */
static void check_quantise(int count) {
    sl_quantised_group reference[2], result[2];
    fill(in, count, 5);
    scalar->quantise(in, count, 256, reference);
    tested->quantise(in, count, 256, result);
    bool right = true;
    for (int i = 0; i < sl_group_count(count) * SL_GROUP; i++) {
        const sl_quantised_group *group = &result[i / SL_GROUP];
        float finest = reference[i / SL_GROUP].scale, value = i < count ? in[i] : 0;
        right &= group->scale >= 0.9999F * finest && group->scale <= 4 * finest &&
                 fabsf((float)group->values[i % SL_GROUP] * group->scale - value) <= 0.5001F * group->scale;
    }
    tally(right, "quantise", count, 0);

    in[count / 3] = NAN;
    scalar->quantise(in, count, 256, reference);
    tested->quantise(in, count, 256, result);
    tally(isnan(reference[0].scale) && isnan(result[0].scale), "quantise of NaN", count, 0);
}

static void check_nonzeros(int count, float share, bool rounded) {
    enum {
        ROOM = 2600
    };
    static int32_t inputs[2][ROOM];
    static int8_t values[2][ROOM];
    static float scales[2][ROOM / SL_NONZERO_GROUP];
    for (int i = 0; i < count + 32; i++)
        in[i] = fabsf(uniform()) < share ? expf(4 * uniform()) : 0;
    sl_sparse_row rows[2];
    for (int i = 0; i < 2; i++) {
        memset(inputs[i], i + 1, sizeof inputs[i]);
        memset(values[i], i + 1, sizeof values[i]);
        rows[i] = (sl_sparse_row){inputs[i], -1, rounded ? values[i] : NULL, scales[i]};
        (i ? tested : scalar)->list_nonzeros(in, count, &rows[i]);
    }
    size_t listed = (size_t)rows[0].count, scaled = rounded ? SL_DIVIDE_UP(listed, SL_NONZERO_GROUP) : 0;
    bool same = rows[0].count == rows[1].count &&
                !memcmp(inputs[0], inputs[1], (listed + SL_NONZEROS_SPARE) * sizeof(int32_t)) &&
                !memcmp(values[0], values[1], scaled * SL_NONZERO_GROUP);
    for (size_t g = 0; g < scaled; g++)
        same &= scales[0][g] == scales[1][g];
    tally(same, "nonzeros", count, rounded);
}

static void check_reaching(int count) {
    fill(in, count + 32, 1);
    fill(other, count + 32, 1);
    in[count / 2] = NAN;
    in[0] = 0.25F, other[0] = 0;
    uint64_t bits = tested->reaching(in, other, 0.5F, 0.25F, count);
    tally(bits == scalar->reaching(in, other, 0.5F, 0.25F, count) && bits & 1 && bits >> count / 2 & 1,
          "reaching", count, 0);
}

static void check_softmax(int count, float size) {
    reset_outputs(count);
    fill(expected, count, size);
    if (count > 1)
        expected[count / 2] = -INFINITY;
    memcpy(actual, expected, (size_t)count * sizeof(float));
    float largest[2],
        sums[] = {scalar->sum_exp(actual, count, &largest[0]), tested->sum_exp(actual, count, &largest[1])};
    tally(largest[0] == largest[1] && fabsf(sums[0] - sums[1]) < 1e-6F * sums[0], "sum_exp", count, 0);
    tally(tested->largest(actual, count) == largest[0], "largest", count, 0);
    scalar->softmax(expected, count);
    tested->softmax(actual, count);
    tally(outputs_agree(count, 3e-7F) && (count == 1 || actual[count / 2] == 0), "softmax", count, 0);

    actual[count - 1] = NAN;
    tested->softmax(actual, count);
    tally(isnan(actual[0]), "softmax of NaN", count, 0);
}

static void check_rows(int count) {
    for (sl_activation activation = SL_IDENTITY; activation <= SL_TANH; activation++) {
        reset_outputs(count);
        for (int i = 0; i < count; i++)
            actual[i] = expected[i] *= i % 4 ? 5 : 200;
        scalar->activate(expected, count, activation);
        tested->activate(actual, count, activation);
        tally(outputs_agree(count, 1e-6F), "activate", count, (int)activation);
    }
    for (int biased = 0; biased < 2; biased++) {
        fill(in, count, 30);
        fill(other, 2 * count, 1);
        reset_outputs(count);
        scalar->norm(in, other, biased ? other + count : NULL, 1e-5F, count, expected);
        tested->norm(in, other, biased ? other + count : NULL, 1e-5F, count, actual);
        tally(outputs_agree(count, 2e-6F), "norm", count, biased);
        float near = scalar->closeness(in, biased, other, other + count, count);
        tally(fabsf(tested->closeness(in, biased, other, other + count, count) - near) < 1e-5F * (float)count,
              "closeness", count, biased);
    }
    check_quantise(count);
    for (int i = 0; i < 12; i++)
        check_nonzeros(i % 2 ? count : 12 * count + 1, (float[]){0, 0.3F, 1}[i % 3], i < 6);
    check_reaching(SL_MIN(count, SL_REACHING_BITS));
    check_softmax(count, 10);
    check_softmax(count, 1e30F);
}

static void check_attention(int count, int width) {
    const float *rows[200];
    fill(in, count * (width + 1), 1);
    fill(other, SL_MAX(count, width), 1);
    for (int i = 0; i < count; i++)
        rows[i] = in + (count - 1 - i) * (width + 1);
    sl_vectors vectors = {.base = in,
                          .stride = (size_t)width + 1,
                          .rows = (count + width) % 2 ? rows : NULL,
                          .offset = 1,
                          .width = width};
    reset_outputs(count);
    scalar->score(other, &vectors, count, 0.5F, expected);
    tested->score(other, &vectors, count, 0.5F, actual);
    tally(outputs_agree(count, 5e-6F), "score", count, width);
    reset_outputs(width);
    scalar->blend(other, &vectors, count, expected);
    tested->blend(other, &vectors, count, actual);
    tally(outputs_agree(width, 1e-5F), "blend", count, width);
}

static void check_table(void) {
    check_products();
    check_gelu_bias();
    for (int i = 0; i < SL_COUNT(LENGTHS); i++) {
        check_rows(LENGTHS[i]);
        for (int j = 0; j < SL_COUNT(LENGTHS); j++)
            check_attention(LENGTHS[i], LENGTHS[j]);
    }
    printf("compared %s with scalar\n", tested->name);
}

/* The best of many short runs, with the panel in cache. */
static void time_table(void) {
    static const int ROWS[] = {1, 2, 3, 4, 6, MOST_ROWS};
    for (sl_packing packing = 0; packing <= SL_PACKING_COUNT; packing++) {
        bool sketched = packing == SL_PACKING_COUNT;
        printf("%-10s %-6s", tested->name, sketched ? "sketch" : PACKINGS[packing]);
        for (int i = 0; i < SL_COUNT(ROWS); i++) {
            sl_sketch_product sketch = make_sketch(ROWS[i], MOST_INPUTS, false);
            sl_panel_product product = make_product(sketched ? SL_PACK_INT8 : packing, ROWS[i], MOST_INPUTS);
            double best = INFINITY;
            for (double end = sl_now() + 0.03, start; (start = sl_now()) < end;) {
                if (sketched)
                    tested->multiply_sketch(&sketch);
                else
                    tested->multiply[packing](&product);
                best = fmin(best, sl_now() - start);
            }
            printf("  %2d rows %6.1f", ROWS[i], 1e-9 * ROWS[i] * MOST_INPUTS * SL_PANEL / best);
        }
        puts("  G multiply-adds/s");
    }
}

int main(int count, char **arguments) {
    bool timing = count > 1 && strcmp(arguments[1], "--time") == 0;
    int table_count;
    scalar = sl_kernels_all(&table_count);
    for (tested = timing ? scalar : scalar + 1; tested < scalar + table_count; tested++)
        (timing ? time_table : check_table)();
    if (timing)
        return EXIT_SUCCESS;
    if (table_count == 1) {
        puts("SKIPPED check_kernels: this processor runs only the scalar kernels");
        return 77;
    }
    printf("%d comparisons agree, %d differ\n", passed, failed);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
