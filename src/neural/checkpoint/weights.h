/* The tensors of a checkpoint folder, whatever files hold them. They are read in pieces, never mapped
 * or held whole, so that loading needs little more memory than the packed weights. One thread at a time. */
#ifndef SL_NEURAL_CHECKPOINT_WEIGHTS_H
#define SL_NEURAL_CHECKPOINT_WEIGHTS_H

#include "neural/checkpoint/stored_tensor.h"
#include "searchlight/model.h"

#include <jansson.h>

typedef struct sl_weights sl_weights;

/* The names under which a folder may hold its weights or their index, the best first; then NULL. */
extern const char *const sl_weight_files[];
/* The first of those that the folder has, or NULL. */
const char *sl_weights_file_in(const char *folder);
/* An object whose keys are the plain file names that `file` stands for: its shards, or itself. */
sl_status sl_weights_shards(const char *folder, const char *file, json_t **names, sl_error *error);

sl_status sl_weights_open(const char *folder, sl_weights **weights, sl_error *error);
/* Marian's binary file, gzipped or not. Its matrices are given as [outputs][inputs], like all others. */
sl_status sl_weights_open_marian(const char *folder, const char *name, sl_weights **weights, sl_error *error);
void sl_weights_close(sl_weights *weights);
/* From now on a read first asks `progress`, with a total of 0, whether to go on. */
void sl_weights_watch(sl_weights *weights, sl_download_progress *progress, void *user);

/* In the order of their names; NULL past the last. */
const sl_stored_tensor *sl_weights_at(const sl_weights *weights, int index);
/* False for integers and the like, which sl_weights_read refuses. */
bool sl_weights_readable(const sl_stored_tensor *tensor);
/* NULL when there is none of that name. */
const sl_stored_tensor *sl_weights_find(const sl_weights *weights, const char *name);
/* Widens `count` elements, from the `first` in row-major order. */
sl_status sl_weights_read(const sl_weights *weights, const sl_stored_tensor *tensor, int64_t first,
                          int64_t count, float *out, sl_error *error);
/* The same, as they are stored. Only for a tensor of Marian's whose elements are single bytes. */
sl_status sl_weights_read_bytes(const sl_weights *weights, const sl_stored_tensor *tensor, int64_t first,
                                int64_t count, void *out, sl_error *error);

#endif
