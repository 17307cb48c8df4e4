/* An output head in two bits a weight. Weights and inputs are first turned by one rotation, which keeps every
 * product and spreads each large value over 128 others. So four levels suit any weights, and a product's
 * error is normal. Each output's levels are scaled to make that error independent of the product. */
#ifndef SL_NEURAL_NN_SKETCH_H
#define SL_NEURAL_NN_SKETCH_H

#include "neural/kernels/kernels.h"
#include "neural/nn/store.h"

enum {
    SL_SKETCH_MOST_INPUTS = 8192
};

typedef struct sl_sketch sl_sketch;

/* `inputs` is in whole groups. NULL when memory runs out. */
sl_sketch *sl_sketch_create(sl_store *store, int outputs, int inputs);

/* Sets a panel's `count` outputs from `first`, and gives each one's sum of squared errors. `room` is as large
 * as a whole panel's rows. */
void sl_sketch_set_panel(sl_sketch *sketch, int first, int count, const float *rows, float *room,
                         float *squared_errors);

/* Leaves in `in` what its rounding left over. `tables` has room for half the inputs. */
void sl_sketch_prepare(const sl_sketch *sketch, float *in, sl_sketch_table *tables,
                       sl_sketch_input *prepared);

/* Writes the whole panels that hold outputs [column, end). `bias` is of all outputs, or NULL. */
void sl_sketch_multiply(const sl_sketch *sketch, const float *bias, const sl_sketch_input *in, int rows,
                        int column, int end, float *out, size_t out_stride);

#endif
