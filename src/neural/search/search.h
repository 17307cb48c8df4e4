/* Beam search as transformers 4.57 does it. Greedy search is width one, and a forced target is a run of
 * rows that leaves no choice. Samples are hypotheses that never compete.
 * It hands out rows and reads their picks, and knows no architecture.
 * One thread at a time. */
#ifndef SL_NEURAL_SEARCH_SEARCH_H
#define SL_NEURAL_SEARCH_SEARCH_H

#include "neural/search/hypothesis.h"

/* The source is borrowed. NULL when memory runs out. */
sl_search *sl_search_create(const sl_model *model, const sl_source *source, const sl_search_options *options);
void sl_search_free(sl_search *search);

/* What a search holds at the start, and for each of its positions. */
size_t sl_search_bytes(const sl_model *model, const sl_search_options *options);
size_t sl_search_position_bytes(const sl_model *model, const sl_probe *probe,
                                const sl_search_options *options);
int sl_search_positions(const sl_search *search);
/* At most, once it has prepared this many rows. */
int sl_search_positions_with(const sl_search *search, int rows);

/* How many rows the next step has. Forced tokens fill `room`; beams go together, whatever the room. */
int sl_search_row_count(const sl_search *search, int room);
/* Fills that many rows, for the architecture to step. False when memory runs out. */
bool sl_search_prepare(sl_search *search, sl_row *rows, int count);
/* Reads what the step wrote. After a failure the search can only be freed. */
sl_status sl_search_advance(sl_search *search, sl_error *error);

bool sl_search_done(const sl_search *search);
/* Once done: how many hypotheses there are, and each: best first, or in the order of their draws. */
int sl_search_result_count(const sl_search *search);
const sl_hypothesis *sl_search_result(const sl_search *search, int rank);
float sl_search_rival_logprob(const sl_search *search);
/* Whether a loop was cut on the way to a result, or in the beam that was leading at the time. */
bool sl_search_looped(const sl_search *search, int rank);
/* A hypothesis whose first `*count` tokens will be those of the best result. */
const sl_hypothesis *sl_search_settled(const sl_search *search, int *count);

#endif
