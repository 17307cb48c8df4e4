/* Packing a matrix as an output head, which only sl_pick_tokens multiplies. */
#ifndef SL_NEURAL_NN_HEAD_H
#define SL_NEURAL_NN_HEAD_H

#include "neural/nn/matrix.h"

/* As sl_matrix_pack. A large head is balanced at SL_INT8. At SL_FLOAT32 a trained one gets a screen, which
 * takes one more byte a weight, and it still serves as an embedding. */
sl_status sl_head_pack(sl_store *store, int outputs, int inputs, sl_precision precision, sl_row_reader *read,
                       void *context, const sl_matrix **matrix, sl_error *error);

/* Makes a row the input of a balanced matrix; `out` may be `in`. Gives what every output then lacks. */
float sl_head_balance(const sl_matrix *balanced, const float *in, float *out);

#endif
