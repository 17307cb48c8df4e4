/* Noticing that a model has begun to repeat itself. */
#ifndef SL_NEURAL_SEARCH_LOOPS_H
#define SL_NEURAL_SEARCH_LOOPS_H

#include <stdint.h>

/* The most times that any phrase stands back to back in `ids`; at least 1. */
int sl_most_repeats(const int32_t *ids, int count);

/* The tokens that would start a phrase once more which has already stood clearly more than `repeats`
 * times at the end of `ids`. There are at most count / 2, and their number is returned. */
int sl_loop_tokens(const int32_t *ids, int count, int repeats, int32_t *tokens);

#endif
