/* Gives a fuzzer's input to the loader as a weight file, and reads every tensor that it accepts. */
#ifndef SL_TESTS_WEIGHTS_INPUT_H
#define SL_TESTS_WEIGHTS_INPUT_H

#include "neural/checkpoint/files.h"
#include "neural/checkpoint/survey.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static char folder[] = "/tmp/searchlight-fuzz-XXXXXX";

static void remove_folder(void) {
    unlink(sl_path_of("%s/model.safetensors", folder).text);
    rmdir(folder);
}

/* The file lives in memory, behind a link. Its first bytes, not its name, choose the parser. */
static int input_file(void) {
    static int descriptor = -1;
    if (descriptor >= 0)
        return descriptor;
    descriptor = memfd_create("weights", 0);
    if (descriptor < 0 || !mkdtemp(folder) || atexit(remove_folder) != 0 ||
        symlink(sl_path_of("/proc/self/fd/%d", descriptor).text,
                sl_path_of("%s/model.safetensors", folder).text) != 0)
        abort();
    return descriptor;
}

static void load_input(const uint8_t *data, size_t size) {
    if (ftruncate(input_file(), 0) != 0 || pwrite(input_file(), data, size, 0) != (ssize_t)size)
        abort();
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
