/* Rounds one output's weights to int8, and keeps the matrix's `strand_norm` true. */
#ifndef SL_NEURAL_NN_ROUNDING_H
#define SL_NEURAL_NN_ROUNDING_H

#include "neural/nn/packed.h"

/* Sets the output's scale. The bytes take the place of `row`. */
int8_t *sl_round_weights(struct sl_matrix *matrix, int output, float *row);
/* For weights that came rounded. */
void sl_measure_strands(struct sl_matrix *matrix, const int8_t *row);

#endif
