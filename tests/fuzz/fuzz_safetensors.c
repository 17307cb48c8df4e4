/* A safetensors file. */
#include "weights_input.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    load_input(data, size);
    return 0;
}
