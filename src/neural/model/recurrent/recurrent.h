/* The recurrent architecture's weights, and the LSTM that its encoder and decoder share.
 * docs/recurrent.md gives the equations; models/recipe/network.py is the same network in PyTorch. */
#ifndef SL_NEURAL_MODEL_RECURRENT_RECURRENT_H
#define SL_NEURAL_MODEL_RECURRENT_RECURRENT_H

#include "neural/model/architecture.h"
#include "neural/nn/linear.h"

typedef enum {
    SL_SCORE_DOT,
    SL_SCORE_ADDITIVE,
    SL_SCORE_NONE,
} sl_score_kind;

/* Gates stand in PyTorch's order: input, forget, candidate, output. */
typedef struct {
    int size;
    sl_linear input;     /* [4 * size][inputs] */
    sl_linear recurrent; /* [4 * size][size] */
} sl_lstm;

typedef struct {
    int width;
    sl_score_kind score;
    int encoder_layers;
    const sl_lstm *encoder;                     /* [encoder_layers][forward, backward], each of width / 2 */
    sl_lstm query_lstm;                         /* reads the last token */
    sl_lstm writer_lstm;                        /* reads the query LSTM's state and the blend */
    sl_linear query_projection, key_projection; /* [width][width]; additive scores only */
    const float *score_vector;                  /* [width]; additive scores only, else NULL */
    sl_linear readout;                          /* [width][2 * width]: the writer's state, the blend */
    const float *norm_gain, *norm_bias;         /* [width] */
    const sl_matrix *embedding;                 /* [vocabulary][width] */
    sl_linear head;                             /* the embedding again, with a bias */
} sl_recurrent;

extern const sl_architecture sl_architecture_recurrent;

/* One LSTM step of one sequence. A state is [hidden, cell][size]. */
typedef struct {
    const float *input_gates; /* [4 * size]: lstm->input applied to this step's input */
    const float *before;      /* NULL: zeros */
    float *after;             /* may be `before` */
} sl_lstm_step;

#define SL_LSTM_SCRATCH 5 /* floats for each step, in units of the LSTM's size */

/* Takes steps that do not depend on one another. False when memory runs out. */
bool sl_lstm_advance(sl_workspace *workspace, const sl_lstm *lstm, const sl_lstm_step *steps, int count,
                     float *scratch);

/* The parts of sl_source.data, as offsets in floats. The notes, [source][width], come first. */
typedef struct {
    size_t keys;    /* [source][width]: the notes themselves, unless scores are additive */
    size_t summary; /* [2 * width]: the summary and zeros, which is the query LSTM's first state */
    size_t floats;
} sl_recurrent_source;

sl_recurrent_source sl_recurrent_source_layout(const sl_recurrent *network, int length);
bool sl_recurrent_encode(const sl_model *model, sl_workspace *workspace, sl_source *const *sources,
                         int count);

/* sl_linear_apply on rows that lie end to end. */
static inline bool sl_recurrent_apply(sl_workspace *workspace, const sl_linear *linear, const float *in,
                                      int rows, float *out) {
    return sl_linear_apply(workspace, linear,
                           (sl_product){.in = in,
                                        .out = out,
                                        .rows = rows,
                                        .in_stride = sl_matrix_inputs(linear->weights),
                                        .out_stride = sl_matrix_outputs(linear->weights)});
}

#endif
