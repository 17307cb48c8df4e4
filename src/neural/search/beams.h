/* Chooses the next beams, and keeps the best hypotheses that end. */
#ifndef SL_NEURAL_SEARCH_BEAMS_H
#define SL_NEURAL_SEARCH_BEAMS_H

#include "neural/search/state.h"

sl_status sl_advance_beams(sl_search *search, sl_error *error);

#endif
