/* A screened head's normaliser is slightly off, and so is the score of each beam that passed through it. When
 * a choice between beams is too close for that, the tokens on which they do not all agree go through the full
 * head again, as does the step in hand. That guards which beams go on, and which ending is best. It leaves
 * near ties in when to stop, in the order of the lesser results, and in a steered search. */
#ifndef SL_NEURAL_SEARCH_CLOSE_CALLS_H
#define SL_NEURAL_SEARCH_CLOSE_CALLS_H

#include "neural/search/state.h"

/* Of each row of a step. */
void sl_note_deviation(sl_search *search, const sl_pick *pick);
/* Once each branch has its continuations, and before any is taken. */
bool sl_is_close_call(sl_search *search);

void sl_start_rescoring(sl_search *search);
/* While `rescored` is not negative, these stand for the search's own. */
int sl_rescoring_rows(const sl_search *search, int room);
void sl_prepare_rescoring(sl_search *search, sl_row *rows, int count);
sl_status sl_advance_rescoring(sl_search *search, sl_error *error);

#endif
