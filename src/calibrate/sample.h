/* Runs a model over the sentences that it is to be calibrated on. */
#ifndef SL_CALIBRATE_SAMPLE_H
#define SL_CALIBRATE_SAMPLE_H

#include "calibrate/corpus.h"
#include "calibrate/fit.h"

/* Takes the first pairs of each corpus, as many as a fit has use for, and says so when it leaves some out.
 * Each corpus is one set. */
sl_status sl_sample_collect(sl_model *model, int threads, const sl_corpus *corpora, int count,
                            sl_arena *arena, sl_sample *sample, sl_error *error);

#endif
