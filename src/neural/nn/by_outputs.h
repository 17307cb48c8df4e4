/* A panel's product for a screened head, whose weights lie output by output. */
#ifndef SL_NEURAL_NN_BY_OUTPUTS_H
#define SL_NEURAL_NN_BY_OUTPUTS_H

#include "neural/kernels/kernels.h"
#include "neural/nn/matrix.h"

/* It is never activated or accumulated. */
void sl_multiply_by_outputs(const sl_kernels *kernels, const sl_matrix *weights,
                            const sl_panel_product *panel, int column);

#endif
