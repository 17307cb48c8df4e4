/* A look between the layers of a model whose encoder and decoder are stacks of residual layers.
 * A stack is named SL_ENCODER or SL_DECODER. Each function that gives a bool is false when memory runs out.
 */
#ifndef SL_NEURAL_MODEL_LAYERS_H
#define SL_NEURAL_MODEL_LAYERS_H

#include "neural/model/state.h"
#include "neural/nn/pick.h"

/* What a finished run has kept. */
typedef struct {
    const sl_model *model;
    const sl_source *source;
    const float *const *path; /* [steps]: the data of its positions */
    int steps;
} sl_trace;

/* A sublayer that mixes tokens: an attention, or a recurrent unit in place of the decoder's own. The run must
 * have kept all that a probe can. A layer's cross-attention is to be read just after its SL_DECODER. */
typedef struct {
    sl_trace trace;
    sl_attention_kind attention;
    int layer;
    float *room; /* [mixer_floats] */
} sl_mixer;

static inline int sl_mixer_inputs(const sl_mixer *mixer) {
    return mixer->attention == SL_DECODER ? mixer->trace.steps : mixer->trace.source->length;
}

static inline int sl_mixer_outputs(const sl_mixer *mixer) {
    return mixer->attention == SL_ENCODER ? mixer->trace.source->length : mixer->trace.steps;
}

typedef struct {
    /* [width]: a token's state after `depth` layers, before any final norm. The probe must have kept it. */
    const float *(*state)(const sl_trace *trace, sl_attention_kind stack, int depth, int token);
    /* The stack's final norm, if it has one, in place. */
    void (*finish)(const sl_model *model, sl_attention_kind stack, float *state);
    /* The decoder's final norm and the output head. `states` is [rows][width], and is spoilt. */
    bool (*pick)(const sl_model *model, sl_workspace *workspace, float *states, sl_pick *const *picks,
                 int rows);

    size_t (*mixer_floats)(const sl_model *model, int length, int steps);
    /* Works out what some of a mixer's inputs have to give. All must be read before any output is. */
    bool (*read_inputs)(const sl_mixer *mixer, sl_workspace *workspace, int first, int count);
    /* Each input's share of some outputs, as ALTI measures it. `shares` is [count][inputs + 1], and a row
     * sums to 1. The last column is the residual's in cross-attention; elsewhere that goes to the token's
     * own. */
    bool (*share_out)(const sl_mixer *mixer, sl_workspace *workspace, int first, int count, float *shares);
} sl_layer_access;

#endif
