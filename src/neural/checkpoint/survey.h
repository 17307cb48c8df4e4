/* What a few values of every tensor tell, before the weights are loaded. */
#ifndef SL_NEURAL_CHECKPOINT_SURVEY_H
#define SL_NEURAL_CHECKPOINT_SURVEY_H

#include "neural/checkpoint/weights.h"

typedef struct {
    /* SHA-256, in hex, of the set of the tensors' shapes and sampled values. It ignores names, order, tied
     * copies and number formats. Stored profiles are keyed to it, so its recipe must never change. */
    char fingerprint[65];
    int64_t resident_bytes; /* an estimate for the packed weights */
} sl_survey;

sl_status sl_weights_survey(const sl_weights *weights, sl_precision precision, sl_survey *survey,
                            sl_error *error);

#endif
