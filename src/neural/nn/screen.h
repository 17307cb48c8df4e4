/* The output head for less arithmetic: a coarse copy scores the whole vocabulary, and shortlist.h goes on
 * from there. A float32 head's copy is in int8, and an int8 head's is a sketch. */
#ifndef SL_NEURAL_NN_SCREEN_H
#define SL_NEURAL_NN_SCREEN_H

#include "neural/nn/choices.h"
#include "neural/nn/linear.h"

/* Sets `answered` for each row whose pick it has filled. False when scratch memory runs out. */
bool sl_screen_rows(sl_workspace *workspace, const sl_linear *head, const float *in, sl_pick *const *picks,
                    int rows, bool *answered);

#endif
