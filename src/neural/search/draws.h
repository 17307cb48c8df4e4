/* Draws each sample's next token. */
#ifndef SL_NEURAL_SEARCH_DRAWS_H
#define SL_NEURAL_SEARCH_DRAWS_H

#include "neural/search/state.h"

sl_status sl_advance_draws(sl_search *search, sl_error *error);

#endif
