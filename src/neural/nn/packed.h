/* The inside of sl_matrix. Private to this folder. */
#ifndef SL_NEURAL_NN_PACKED_H
#define SL_NEURAL_NN_PACKED_H

#include "neural/kernels/kernels.h"

/* An output head's inputs differ widely in their weights' mean and spread, which would waste most of int8's
 * range. So its weights are stored as (weight - centre) / spread, and its inputs multiplied by the spread. */
typedef struct {
    float *centres, *spreads; /* [inputs]; NULL: the weights are as they came */
} sl_balance;

/* A balanced int8 copy of a head, and what bounds its errors. */
typedef struct {
    const struct sl_matrix *coarse;
    float step_variance, squared_size; /* of a weight's rounding, and of an output's weights: the means */
    float *reaches; /* [outputs]: each one's error, at most, over that of the mean output */
    float widest_reach;
    float *luck; /* [outputs]: minus the logarithm of a fixed, uniform draw */
} sl_screen;

struct sl_matrix {
    int outputs, inputs;
    int padded_inputs; /* whole groups for int8 */
    sl_packing packing;
    size_t panel_bytes;
    char *panels;  /* the last is filled up with zeros */
    float *scales; /* [panels * SL_PANEL], for int8 */
    sl_balance balance;
    const sl_screen *screen; /* with one, the weights lie output by output, `panel_bytes` for each panel's */
};

#endif
