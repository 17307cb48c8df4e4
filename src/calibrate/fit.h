/* Fitting a profile to examples. The same examples always give the same profile. */
#ifndef SL_CALIBRATE_FIT_H
#define SL_CALIBRATE_FIT_H

#include "calibrate/example.h"

/* With gold in every example it fits the heads and a link network. With none it fits the heads alone, for the
 * default network, and writes labels of its own into the examples. The profile is in `arena`. */
sl_status sl_fit_profile(const sl_model *model, sl_sample sample, sl_arena *arena, sl_profile *profile,
                         sl_error *error);

/* Adds each example to its set's tally. */
sl_status sl_fit_measure(const sl_model *model, sl_sample sample, const sl_profile *profile,
                         sl_link_tally *tallies, sl_error *error);

#endif
