/* The output head for less arithmetic: an int8 copy scores the whole vocabulary, and the true weights only
 * the tokens that could be among the best, those that are asked for, and a sample that corrects the
 * normaliser.
 *
 * A coarse logit's error is a sum of hundreds of bounded roundings, whose deviation is known. No token that
 * is within eight deviations of the best few is passed over. Each token joins the sample with a chance in
 * proportion to its probability, so the corrected normaliser has no bias, and its deviation is held
 * to 1.5e-4. A row that would need too many tokens, or whose errors prove larger than that, is left to the
 * full head. All of this follows from the row alone. */
#ifndef SL_NEURAL_NN_SCREEN_H
#define SL_NEURAL_NN_SCREEN_H

#include "neural/nn/choices.h"
#include "neural/nn/linear.h"

/* Sets `answered` for each row whose pick it has filled. False when scratch memory runs out. */
bool sl_screen_rows(sl_workspace *workspace, const sl_linear *head, const float *in, sl_pick *const *picks,
                    int rows, bool *answered);

#endif
