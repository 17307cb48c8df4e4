/* The inside of sl_matrix. Private to this folder. */
#ifndef SL_NEURAL_NN_PACKED_H
#define SL_NEURAL_NN_PACKED_H

#include "neural/kernels/kernels.h"

struct sl_matrix {
    int outputs, inputs;
    int padded_inputs; /* whole groups for int8 */
    sl_packing packing;
    size_t panel_bytes;
    char *panels;  /* the last is filled up with zeros */
    float *scales; /* [panels * SL_PANEL], for int8 */
};

#endif
