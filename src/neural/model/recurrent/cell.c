/* The LSTM cell, for many sequences at once. */
#include "neural/model/recurrent/recurrent.h"

#include <string.h>

/* `gates` holds the recurrent product and is overwritten. */
static void finish_step(const sl_lstm_step *step, int size, float *gates) {
    const sl_kernels *kernels = sl_kernels_get();
    float *input = gates, *forget = input + size, *candidate = forget + size, *output = candidate + size;
    float *hidden = step->after, *cell = hidden + size;
    for (int i = 0; i < 4 * size; i++)
        gates[i] += step->input_gates[i];
    kernels->activate(input, 2 * size, SL_SIGMOID);
    kernels->activate(candidate, size, SL_TANH);
    kernels->activate(output, size, SL_SIGMOID);
    for (int i = 0; i < size; i++) {
        float kept = step->before ? forget[i] * step->before[size + i] : 0;
        hidden[i] = cell[i] = kept + input[i] * candidate[i];
    }
    kernels->activate(hidden, size, SL_TANH);
    for (int i = 0; i < size; i++)
        hidden[i] *= output[i];
}

bool sl_lstm_advance(sl_workspace *workspace, const sl_lstm *lstm, const sl_lstm_step *steps, int count,
                     float *scratch) {
    size_t size = lstm->size;
    float *hidden = scratch;               /* [count][size] */
    float *gates = scratch + count * size; /* [count][4 * size] */
    for (int i = 0; i < count; i++) {
        if (steps[i].before)
            memcpy(hidden + i * size, steps[i].before, size * sizeof(float));
        else
            memset(hidden + i * size, 0, size * sizeof(float));
    }
    if (!sl_recurrent_apply(workspace, &lstm->recurrent, hidden, count, gates))
        return false;
    for (int i = 0; i < count; i++)
        finish_step(&steps[i], lstm->size, gates + i * size * 4);
    return true;
}
