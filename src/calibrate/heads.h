/* Choosing the heads of a model's mix. */
#ifndef SL_CALIBRATE_HEADS_H
#define SL_CALIBRATE_HEADS_H

#include "calibrate/example.h"

/* Gives the default profile with fitted heads, which are in `arena`. With gold in every example, `tallies`,
 * [sets], says how well the logistic model links with them. With none, it writes labels of its own. */
sl_status sl_fit_heads(const sl_model *model, sl_sample sample, sl_arena *arena, sl_profile *profile,
                       sl_link_tally *tallies, sl_error *error);

#endif
