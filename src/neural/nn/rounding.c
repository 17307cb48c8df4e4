#include "neural/nn/rounding.h"

#include "base/numbers.h"

#include <math.h>

/* Few rows have a longer strand, and one that did would make every input of its matrix coarser. */
#define LONGEST_STRAND 256.0F

enum {
    LANES = 16
};

static int32_t squared_strand_norm(const int8_t *run) {
    int32_t squares[LANES] = {0}, strands[2] = {0};
    for (int first = 0; first < SL_RUN; first += LANES)
        for (int i = 0; i < LANES; i++)
            squares[i] += (int16_t)(run[first + i] * run[first + i]);
    for (int i = 0; i < LANES; i += 4) {
        strands[0] += squares[i] + squares[i + 1];
        strands[1] += squares[i + 2] + squares[i + 3];
    }
    return SL_MAX(strands[0], strands[1]);
}

/* A sparse product has no strands. */
static float strand_norm(const struct sl_matrix *matrix, const int8_t *row, int inputs) {
    if (matrix->rectified)
        return 0;
    int whole = inputs / SL_RUN * SL_RUN;
    int8_t last[SL_RUN] = {0};
    int32_t longest =
        whole < inputs ? squared_strand_norm(memcpy(last, row + whole, (size_t)(inputs - whole))) : 0;
    for (int first = 0; first < whole; first += SL_RUN) {
        int32_t squares = squared_strand_norm(row + first);
        longest = SL_MAX(longest, squares);
    }
    return sqrtf((float)longest);
}

void sl_measure_strands(struct sl_matrix *matrix, const int8_t *row) {
    matrix->strand_norm = fmaxf(matrix->strand_norm, strand_norm(matrix, row, matrix->inputs));
}

static void round_run(const float *restrict run, int count, float factor, int8_t *restrict bytes) {
    for (int i = 0; i < count; i++) /* adding 1.5 * 2^23 leaves the rounded value in the lowest bits */
        bytes[i] = (int8_t)sl_float_bits(run[i] * factor + 0x1.8p23F);
}

static float choose_factor(const struct sl_matrix *matrix, const float *row) {
    int32_t largest = (int32_t)sl_float_bits(1e-30F); /* sizes are in the order of their bits */
    for (int i = 0; i < matrix->inputs; i++)
        largest = SL_MAX(largest, (int32_t)(sl_float_bits(row[i]) & INT32_MAX));
    float factor = (matrix->dithered ? 126.5F : 127) / sl_float_from_bits((uint32_t)largest),
          longest = LONGEST_STRAND;
    for (int first = 0; !matrix->rectified && first < matrix->inputs; first += SL_RUN) {
        int8_t run[SL_RUN] = {0};
        round_run(row + first, SL_MIN(SL_RUN, matrix->inputs - first), factor, run);
        float norm = strand_norm(matrix, run, SL_RUN);
        longest = SL_MAX(longest, norm);
    }
    return factor * (LONGEST_STRAND / longest);
}

int8_t *sl_round_weights(struct sl_matrix *matrix, int output, float *row) {
    int inputs = matrix->inputs;
    float factor = choose_factor(matrix, row), step = matrix->scales[output] = 1 / factor;
    if (matrix->dithered)
        for (uint32_t i = 0, first = (uint32_t)output * (uint32_t)inputs; i < (uint32_t)inputs; i++)
            row[i] += (float)(int32_t)sl_scramble(first + i) * 0x1p-32F * step;
    for (int first = 0; first < inputs; first += SL_RUN) {
        int8_t run[SL_RUN];
        int count = SL_MIN(SL_RUN, inputs - first);
        round_run(row + first, count, factor, run);
        memcpy((int8_t *)row + first, run, (size_t)count);
    }
    sl_measure_strands(matrix, (int8_t *)row);
    return (int8_t *)row;
}
