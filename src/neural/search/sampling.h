/* Drawing a token as transformers does: temperature, then top-k, then top-p.
 * A draw is a function of its key and the scores alone, so it is the same in any batch. */
#ifndef SL_NEURAL_SEARCH_SAMPLING_H
#define SL_NEURAL_SEARCH_SAMPLING_H

#include "searchlight/types.h"

/* A key that depends on both. */
uint64_t sl_key_mix(uint64_t key, uint64_t value);

/* Turns scores into the chance of each token, in place. They need not sum to 1. One score must be finite. */
void sl_sampling_weigh(const sl_sampling *sampling, float *scores, int count);
int32_t sl_sampling_draw(const float *chances, int count, uint64_t key);

#endif
