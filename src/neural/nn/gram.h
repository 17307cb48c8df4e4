/* The length of a vector after some of a matrix's inputs have projected it, without projecting it. Their Gram
 * matrix is as many times smaller as an attention layer has heads. */
#ifndef SL_NEURAL_NN_GRAM_H
#define SL_NEURAL_NN_GRAM_H

#include "neural/nn/matrix.h"

/* One for each `size` inputs in turn. False when memory runs out. */
bool sl_grams_make(const sl_matrix *matrix, int size, float *grams /* [inputs / size][size][size] */);
/* `room` holds `size` floats. */
float sl_gram_length(const float *gram, const float *vector, int size, float *room);

#endif
