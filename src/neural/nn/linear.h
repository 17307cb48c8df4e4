/* out = activation(in * weightsᵀ + bias). A row's bits never depend on the other rows or the team. */
#ifndef SL_NEURAL_NN_LINEAR_H
#define SL_NEURAL_NN_LINEAR_H

#include "neural/kernels/kernels.h"
#include "neural/nn/matrix.h"
#include "neural/nn/workspace.h"

typedef struct {
    const sl_matrix *weights; /* [outputs][inputs] */
    const float *bias;        /* [outputs] or NULL */
} sl_linear;

typedef struct {
    const float *in; /* [rows][in_stride] */
    float *out;      /* [rows][out_stride] */
    int rows, in_stride, out_stride;
    sl_activation activation;
    bool accumulate; /* add to `out`, as to a residual; not with an activation */
} sl_product;

/* False when scratch memory runs out. */
bool sl_linear_apply(sl_workspace *workspace, const sl_linear *linear, sl_product product);
/* The same with the weights of `inputs` inputs from `first`, which are all that a row of the product holds.
 * Those inputs are never quantised. */
bool sl_linear_apply_slice(sl_workspace *workspace, const sl_matrix *weights, int first, int inputs,
                           sl_product product);

/* The rest is for this folder. A product whose input is in the form that its weights need. */
typedef struct {
    const sl_kernels *kernels;
    const sl_linear *linear;
    sl_product product;
    sl_quantised_group *groups; /* [rows][groups], for int8 */
    sl_sparse_row *sparse;      /* [rows], or NULL; a row with too many inputs to list has no `inputs` */
} sl_prepared;

bool sl_linear_prepare(sl_workspace *workspace, const sl_linear *linear, sl_product product,
                       sl_prepared *prepared);
/* `rows` rows from `row`, times the panels that hold outputs [column, end). `out` is their first result. */
void sl_linear_block(const sl_prepared *prepared, int row, int rows, int column, int end, float *out,
                     size_t out_stride);

#endif
