/* Packing a matrix as an output head, which only sl_pick_tokens multiplies. */
#ifndef SL_NEURAL_NN_HEAD_H
#define SL_NEURAL_NN_HEAD_H

#include "neural/nn/matrix.h"

bool sl_head_is_screened(int outputs, int inputs);
/* As sl_matrix_pack. A screen takes one more byte a weight at SL_FLOAT32, and a quarter at SL_INT8. A head
 * that has one is balanced before it is rounded to int8, which keeps it fine enough to serve as an embedding.
 */
sl_status sl_head_pack(sl_store *store, const sl_matrix_source *source, const sl_matrix **matrix,
                       sl_error *error);

/* Makes a row the input of a head's balanced weights; `out` may be `in`. Gives what every output then lacks.
 */
float sl_head_balance(const sl_matrix *head, const float *in, float *out);

#endif
