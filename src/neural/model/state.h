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
    bool cross;                          /* each step's cross-attention queries */
    bool decoder;                        /* its self-attention queries */
    bool encoder;                        /* the encoder's queries, keys, values and states */
    bool encoder_hidden, decoder_hidden; /* the stack's embeddings, and each layer's output */
    sl_edits edits;
} sl_probe;

/* Has it keep what `other` keeps too. */
static inline void sl_probe_join(sl_probe *probe, const sl_probe *other) {
    probe->cross |= other->cross;
    probe->decoder |= other->decoder;
    probe->encoder |= other->encoder;
    probe->encoder_hidden |= other->encoder_hidden;
    probe->decoder_hidden |= other->decoder_hidden;
}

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

#endif
