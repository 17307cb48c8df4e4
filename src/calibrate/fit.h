/* Fitting a profile to examples. The same examples always give the same profile. */
#ifndef SL_CALIBRATE_FIT_H
#define SL_CALIBRATE_FIT_H

#include "calibrate/example.h"

typedef struct {
    sl_example **examples;
    int count;
    int sets; /* above every example's `set` */
} sl_sample;

/* With gold in every example it fits the heads and the link weights. With none it fits the heads alone,
 * and writes labels of its own into the examples. The heads are in `arena`. */
sl_status sl_fit_profile(const sl_model *model, sl_sample sample, sl_arena *arena, sl_profile *profile,
                         sl_error *error);

/* Adds each example to its set's tally. */
sl_status sl_fit_measure(const sl_model *model, sl_sample sample, const sl_profile *profile,
                         sl_tally *tallies, sl_error *error);

#endif
