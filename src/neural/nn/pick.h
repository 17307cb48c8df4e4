/* The output head: the best tokens and the normaliser, taken tile by tile without keeping the logits. */
#ifndef SL_NEURAL_NN_PICK_H
#define SL_NEURAL_NN_PICK_H

#include "neural/nn/choices.h"
#include "neural/nn/linear.h"

/* `in` is [rows][inputs] and may be overwritten. False when scratch memory runs out. */
bool sl_pick_tokens(sl_workspace *workspace, const sl_linear *head, float *in, sl_pick *const *picks,
                    int rows);

#endif
