/* A tensor in a checkpoint. */
#ifndef SL_NEURAL_CHECKPOINT_STORED_TENSOR_H
#define SL_NEURAL_CHECKPOINT_STORED_TENSOR_H

#include "base/elements.h"

/* Its shape and place have been checked against its file. */
typedef struct {
    const char *name;
    sl_element element;
    int rank;
    int64_t shape[4];
    int64_t count; /* of elements */
    float divisor; /* of SL_I8 elements */
} sl_stored_tensor;

#endif
