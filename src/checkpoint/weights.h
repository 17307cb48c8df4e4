/* The tensors of a checkpoint folder, whatever files hold them. They are read in pieces, never mapped
 * or held whole, so that loading needs little more memory than the packed weights. */
#ifndef SL_CHECKPOINT_WEIGHTS_H
#define SL_CHECKPOINT_WEIGHTS_H

#include "base/elements.h"
#include "searchlight/types.h"

typedef struct sl_weights sl_weights;

/* Its shape and place have been checked against its file. */
typedef struct {
    const char *name;
    sl_element element;
    int rank;
    int64_t shape[4];
    int64_t count; /* of elements */
} sl_stored_tensor;

sl_status sl_weights_open(const char *folder, sl_weights **weights, sl_error *error);
void sl_weights_close(sl_weights *weights);

/* NULL when there is none of that name. */
const sl_stored_tensor *sl_weights_find(const sl_weights *weights, const char *name);
/* Widens `count` elements, from the `first` in row-major order. */
sl_status sl_weights_read(const sl_weights *weights, const sl_stored_tensor *tensor, int64_t first,
                          int64_t count, float *out, sl_error *error);

#endif
