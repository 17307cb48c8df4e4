/* A weight matrix, packed once for the kernels. Precision lives only here. */
#ifndef SL_NEURAL_NN_MATRIX_H
#define SL_NEURAL_NN_MATRIX_H

#include "neural/nn/store.h"
#include "searchlight/types.h"

typedef struct sl_matrix sl_matrix;

/* Gives rows [first, first + count) of an [outputs][inputs] matrix. It may be asked for a row twice. */
typedef sl_status sl_row_reader(void *context, int first, int count, float *rows, sl_error *error);

/* At SL_FLOAT32 the weights are stored in 16 bits when that loses no bit of any of them. */
sl_status sl_matrix_pack(sl_store *store, int outputs, int inputs, sl_precision precision,
                         sl_row_reader *read, void *context, const sl_matrix **matrix, sl_error *error);

/* Likewise, for weights that are int8 already: each is its byte times its row's scale. */
typedef sl_status sl_quantised_reader(void *context, int first, int count, int8_t *rows, float *scales,
                                      sl_error *error);
/* Keeps those bytes, which a second rounding would only blur. */
sl_status sl_matrix_pack_quantised(sl_store *store, int outputs, int inputs, sl_quantised_reader *read,
                                   void *context, const sl_matrix **matrix, sl_error *error);

int sl_matrix_outputs(const sl_matrix *matrix);
int sl_matrix_inputs(const sl_matrix *matrix);
/* One row, as an embedding is looked up. */
void sl_matrix_row(const sl_matrix *matrix, int row, float *out /* [inputs] */);

/* The rest is for this folder. */

typedef struct {
    sl_row_reader *read;
    void *context;
    float *rows; /* [SL_PANEL][inputs] */
} sl_row_source;

/* The narrowest float packing that loses no bit. */
sl_status sl_matrix_choose_packing(sl_matrix *matrix, const sl_row_source *from, sl_error *error);
/* Once its sizes and packing are set. False when memory runs out. */
bool sl_matrix_make_panels(sl_store *store, sl_matrix *matrix);
void sl_matrix_set_row(sl_matrix *matrix, int output, const float *row);

#endif
