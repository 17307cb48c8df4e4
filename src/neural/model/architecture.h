/* What an architecture offers. Search and the engine know no more of it than this table. */
#ifndef SL_NEURAL_MODEL_ARCHITECTURE_H
#define SL_NEURAL_MODEL_ARCHITECTURE_H

#include "neural/model/layers.h"
#include "neural/model/state.h"
#include "neural/nn/pick.h"
#include "searchlight/model.h"

/* One decoder position to compute. Rows of one source stand together. A forced target may come as
 * many rows of one batch, each after its parent. */
typedef struct {
    const sl_source *source;
    sl_position *position; /* filled by the step, from its `input` and its ancestors */
    sl_pick *pick;
} sl_row;

/* Multiply-adds. */
typedef struct {
    double encoding, decoding;
} sl_cost;

typedef struct {
    /* The sizes of sl_source.data and sl_position.data. */
    size_t (*source_floats)(const sl_model *model, const sl_probe *probe, int length);
    size_t (*position_floats)(const sl_model *model, const sl_probe *probe);

    /* Each is false when scratch memory runs out. */
    bool (*encode)(const sl_model *model, sl_workspace *workspace, sl_source *const *sources, int count);
    bool (*step)(const sl_model *model, sl_workspace *workspace, const sl_row *rows, int count);

    /* The arguments with which a head ran, edits included, so that sl_attention_run rebuilds its
     * numbers. `path` holds the data of a hypothesis's positions from 0 to site.step. For SL_ENCODER,
     * site.step is the source position and `path` may be NULL. The probe must have kept the queries. */
    sl_attention (*recall)(const sl_model *model, const sl_source *source, const float *const *path,
                           sl_site site);
    /* The length of each value of a cross-attention head after the output projection. */
    bool (*value_lengths)(const sl_model *model, sl_workspace *workspace, const sl_source *source, int layer,
                          int head, float *lengths /* [source] */);
    /* [source][width]; needs sl_probe.encoder. */
    const float *(*encoder_states)(const sl_model *model, const sl_source *source);

    /* Of one pass over a source and a forced target. */
    sl_cost (*cost)(const sl_model *model, int length, int steps);
    const sl_layer_access *layers; /* NULL unless both halves are stacks of residual layers */
} sl_architecture;

#endif
