#include "neural/nn/gram.h"

#include "neural/kernels/kernels.h"

#include <math.h>
#include <stdlib.h>

bool sl_grams_make(const sl_matrix *matrix, int size, float *grams) {
    size_t outputs = (size_t)sl_matrix_outputs(matrix), inputs = (size_t)sl_matrix_inputs(matrix),
           width = (size_t)size;
    float *parts = malloc((outputs * inputs + outputs + inputs) * sizeof *parts); /* [part][outputs][size] */
    if (!parts)
        return false;
    float *row = parts + outputs * inputs, *column = row + inputs;
    for (size_t output = 0; output < outputs; output++) {
        sl_matrix_row(matrix, (int)output, row);
        for (size_t first = 0; first < inputs; first += width)
            memcpy(parts + first * outputs + output * width, row + first, width * sizeof *row);
    }
    for (size_t input = 0; input < inputs; input++) {
        const float *part = parts + input / width * width * outputs;
        for (size_t output = 0; output < outputs; output++)
            column[output] = part[output * width + input % width];
        sl_kernels_get()->blend(column, &(sl_vectors){.base = part, .stride = width, .width = size},
                                (int)outputs, grams + input * width);
    }
    free(parts);
    return true;
}

float sl_gram_length(const float *gram, const float *vector, int size, float *room) {
    const sl_kernels *kernels = sl_kernels_get();
    float square;
    kernels->blend(vector, &(sl_vectors){.base = gram, .stride = (size_t)size, .width = size}, size, room);
    kernels->score(vector, &(sl_vectors){.base = room, .width = size}, 1, 1, &square);
    return square < 0 ? 0 : sqrtf(square);
}
