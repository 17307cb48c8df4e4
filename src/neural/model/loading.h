/* Taking named tensors from a checkpoint into a model's store. A failure sticks: later calls do
 * nothing and give NULL, so that a loader reads as a list of tensors and looks at `status` once. */
#ifndef SL_NEURAL_MODEL_LOADING_H
#define SL_NEURAL_MODEL_LOADING_H

#include "neural/checkpoint/weights.h"
#include "neural/nn/matrix.h"

typedef struct {
    const sl_weights *weights;
    sl_store *store;
    sl_precision precision;
    sl_status status;
    sl_error *error;
    const char *settings; /* the name of the file that calls for the tensors, for messages */
    bool rehearsal;       /* matrices are checked but not read, and come back NULL */
} sl_loading;

/* Zeroed room in the store. */
void *sl_load_room(sl_loading *loading, size_t count, size_t size);
/* `parts` tensors, each [outputs][inputs], stacked into one [parts * outputs][inputs] matrix. */
const sl_matrix *sl_load_matrix(sl_loading *loading, const char *const *names, int parts, int outputs,
                                int inputs);
/* One whose input is always a ReLU's output. */
const sl_matrix *sl_load_rectified(sl_loading *loading, const char *name, int outputs, int inputs);
/* An output head. */
const sl_matrix *sl_load_head(sl_loading *loading, const char *name, int vocabulary, int width);
/* An embedding: quantised only if the file has it so. */
const sl_matrix *sl_load_table(sl_loading *loading, const char *name, int rows, int width);
/* True when what sl_load_head makes of `name` is fine enough to serve as its table too. */
bool sl_load_head_is_table(const sl_loading *loading, const char *name, int vocabulary, int width);
/* `parts` tensors of `count` elements each, in any shape, end to end. */
float *sl_load_floats(sl_loading *loading, const char *const *names, int parts, size_t count);

#endif
