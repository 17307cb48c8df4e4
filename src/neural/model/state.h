/* What a sequence holds between steps: its encoded source, and a tree of decoder positions.
 * A position never changes once computed, so beams share their common past and nothing is copied
 * when they are reordered. One thread at a time. */
#ifndef SL_NEURAL_MODEL_STATE_H
#define SL_NEURAL_MODEL_STATE_H

#include "neural/nn/attention.h"
#include "searchlight/model.h"

#include <stdalign.h>

/* What to keep for `recall`, and what to change. A zeroed probe costs nothing. */
typedef struct {
    bool cross;   /* each step's cross-attention queries */
    bool decoder; /* its self-attention queries */
    bool encoder; /* the encoder's queries, keys, values and states */
    sl_edits edits;
} sl_probe;

typedef struct {
    sl_probe probe;
    const int32_t *ids; /* borrowed; each below the size of the embedding */
    int length;
    alignas(64) float data[];
} sl_source;

typedef struct sl_position {
    struct sl_position *parent; /* NULL at step 0 */
    int references;
    int step;
    int32_t input;
    void *note; /* the search's own bytes, as many as it asked for; they live as long as the position */
    alignas(64) float data[];
} sl_position;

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
