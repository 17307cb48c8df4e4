/* Both forms of a PyTorch file, with the pickles in them. */
#include "weights_input.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size == 0 || (data[0] != 0x80 && data[0] != 'P'))
        return -1; /* keeps safetensors out of this corpus */
    load_input(data, size);
    return 0;
}
