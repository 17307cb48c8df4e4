/* The inside of sl_matrix. Private to this folder. */
#ifndef SL_NEURAL_NN_PACKED_H
#define SL_NEURAL_NN_PACKED_H

#include "neural/kernels/kernels.h"

/* A number for each output, and the largest in each segment of the vocabulary. */
typedef struct {
    float *each, *largest;
} sl_bonuses;

/* A balanced, coarse copy of a head, and what bounds its errors. */
typedef struct {
    /* A head's inputs differ widely in their weights' mean and spread, which would waste most of a narrow
     * range. Balanced, a weight is (weight - centre) / spread, and its input is multiplied by the spread. */
    float *centres, *spreads;           /* [inputs] */
    const struct sl_matrix *coarse;     /* int8, for a float32 head; or */
    const struct sl_sketch *sketch;     /* for an int8 one */
    float error_variance, squared_size; /* of a coarse weight, and of an output's weights: the means */
    sl_bonuses reaches;                 /* each output's error, at most, over that of the mean output */
    sl_bonuses luck;                    /* minus the logarithm of a fixed, uniform draw */
} sl_screen;

struct sl_matrix {
    int outputs, inputs;
    int padded_inputs; /* whole groups for int8 */
    sl_packing packing;
    size_t panel_bytes;
    char *panels;      /* the last is filled up with zeros */
    float *scales;     /* [panels * SL_PANEL], for int8 */
    bool rectified;    /* its input is a ReLU's output; int8 then lies as a sparse product reads it */
    float strand_norm; /* for int8: no strand of weights is longer */
    bool dithered; /* int8 is rounded at random, so that outputs with the same weights err independently */
    bool balanced; /* as its screen is */
    const sl_screen *screen; /* with one, the weights lie output by output, `panel_bytes` for each panel's */
};

#endif
