/* Gives a fuzzer's input to the loader as a weight file, and reads every tensor that it accepts. */
#ifndef SL_TESTS_WEIGHTS_INPUT_H
#define SL_TESTS_WEIGHTS_INPUT_H

#include "model_folder.h"
#include "neural/checkpoint/survey.h"

/* The file's first bytes, not its name, choose the parser. */
static void load_input(const uint8_t *data, size_t size) {
    static int file;
    file = file ? file : add_file("model.safetensors");
    rewrite_file(file, data, size);
    sl_error error;
    sl_weights *weights;
    sl_survey survey;
    if (sl_weights_open(folder, &weights, &error) != SL_OK)
        return;
    const sl_stored_tensor *tensor;
    for (int i = 0; (tensor = sl_weights_at(weights, i)); i++) {
        if (tensor->count < 0 || (size_t)tensor->count > size) /* more than the file can hold */
            abort();
        float *values = malloc((size_t)tensor->count * sizeof *values + 1);
        sl_weights_read(weights, tensor, 0, tensor->count, values, &error);
        free(values);
    }
    sl_weights_survey(weights, SL_FLOAT32, &survey, &error);
    sl_weights_close(weights);
}

#endif
