/* Sizes of dense tensors. */
#ifndef SL_BASE_TENSOR_H
#define SL_BASE_TENSOR_H

#include "searchlight/result.h"

/* The product of its axes from `first` on: all its numbers for 0, and one row's for 1. */
static inline size_t sl_tensor_size(const sl_tensor *tensor, int first) {
    size_t size = 1;
    for (int axis = first; axis < tensor->rank; axis++)
        size *= (size_t)tensor->shape[axis];
    return size;
}

#endif
