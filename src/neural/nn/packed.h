/* The inside of sl_matrix, and its product with a block of rows. Private to this folder. */
#ifndef SL_NEURAL_NN_PACKED_H
#define SL_NEURAL_NN_PACKED_H

#include "neural/nn/linear.h"

struct sl_matrix {
    int outputs, inputs;
    int padded_inputs; /* whole groups for int8 */
    sl_packing packing;
    size_t panel_bytes;
    char *panels;  /* the last is filled up with zeros */
    float *scales; /* [panels * SL_PANEL], for int8 */
};

/* A product whose input is in the form that its weights need. */
typedef struct {
    const sl_kernels *kernels;
    const sl_linear *linear;
    sl_product product;
    sl_quantised_group *groups; /* [rows][groups], for int8 */
} sl_prepared;

bool sl_linear_prepare(sl_workspace *workspace, const sl_linear *linear, sl_product product,
                       sl_prepared *prepared);
/* `rows` rows from `row`, times the panels that hold outputs [column, end). `out` is their first result. */
void sl_linear_block(const sl_prepared *prepared, int row, int rows, int column, int end, float *out,
                     size_t out_stride);

#endif
