/* A weight matrix, packed once for the kernels. Precision lives only here. */
#ifndef SL_NEURAL_NN_MATRIX_H
#define SL_NEURAL_NN_MATRIX_H

#include "neural/nn/store.h"
#include "searchlight/types.h"

typedef struct sl_matrix sl_matrix;

/* Gives rows [first, first + count) of an [outputs][inputs] matrix. It may be asked for a row twice. */
typedef sl_status sl_row_reader(void *context, int first, int count, float *rows, sl_error *error);

/* Likewise, for weights that are int8 already: each is its byte times its row's scale. */
typedef sl_status sl_quantised_reader(void *context, int first, int count, int8_t *rows, float *scales,
                                      sl_error *error);

typedef struct {
    int outputs, inputs;
    sl_precision precision;
    bool
        rectified; /* the input is always a ReLU's output, so most of it may be zero; it is only multiplied */
    sl_row_reader *read;
    sl_quantised_reader
        *read_quantised; /* or NULL. At SL_INT8 it keeps bytes that a second rounding would blur */
    void *context;
} sl_matrix_source;

/* At SL_FLOAT32 the weights are stored in 16 bits when that loses no bit of any of them. */
sl_status sl_matrix_pack(sl_store *store, const sl_matrix_source *source, const sl_matrix **matrix,
                         sl_error *error);

int sl_matrix_outputs(const sl_matrix *matrix);
int sl_matrix_inputs(const sl_matrix *matrix);
/* One row, as an embedding is looked up. */
void sl_matrix_row(const sl_matrix *matrix, int row, float *out /* [inputs] */);

/* The rest is for this folder. */

/* Sets the sizes and the packing: for float32, the narrowest that loses no bit. `rows` is room for a panel's.
 */
sl_status sl_matrix_shape(sl_matrix *matrix, const sl_matrix_source *source, float *rows, sl_error *error);
/* Once its sizes and packing are set. False when memory runs out. */
bool sl_matrix_make_panels(sl_store *store, sl_matrix *matrix);
/* Packing to int8 spoils `row`. */
void sl_matrix_set_row(sl_matrix *matrix, int output, float *row);
sl_status sl_matrix_fill(sl_matrix *matrix, const sl_matrix_source *source, float *rows, sl_error *error);

#endif
