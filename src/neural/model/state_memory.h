/* Making and freeing the sources and positions of a model. */
#ifndef SL_NEURAL_MODEL_STATE_MEMORY_H
#define SL_NEURAL_MODEL_STATE_MEMORY_H

#include "neural/model/model.h"

size_t sl_source_bytes(const sl_model *model, const sl_probe *probe, int length);
size_t sl_position_bytes(const sl_model *model, const sl_probe *probe, size_t note_bytes);

/* Not yet encoded. NULL when memory runs out. */
sl_source *sl_source_create(const sl_model *model, const sl_probe *probe, const int32_t *ids, int length);
void sl_source_free(sl_source *source);

/* Not yet computed, with one reference; it takes one on `parent`. NULL when memory runs out. */
sl_position *sl_position_create(const sl_model *model, const sl_probe *probe, sl_position *parent,
                                int32_t input, size_t note_bytes);
sl_position *sl_position_retain(sl_position *position);
/* Null-safe. Frees the ancestors that no one else holds. */
void sl_position_release(sl_position *position);
/* Fills path[0] to path[position->step] with the data of its ancestors and its own. */
void sl_position_path(const sl_position *position, const float **path);

#endif
