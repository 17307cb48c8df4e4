/* The one transformer. A checkpoint family is a value of sl_transformer_config. */
#ifndef SL_NEURAL_MODEL_TRANSFORMER_TRANSFORMER_H
#define SL_NEURAL_MODEL_TRANSFORMER_TRANSFORMER_H

#include "neural/model/loading.h"
#include "neural/model/model.h"

typedef enum {
    SL_POSITIONS_RELATIVE, /* T5's buckets */
    SL_POSITIONS_LEARNED,
    SL_POSITIONS_SINUSOID,        /* 10000^(-i/h), h being half the width */
    SL_POSITIONS_SINUSOID_FAIRSEQ /* 10000^(-i/(h-1)) */
} sl_positions;

typedef struct {
    char text[200];
} sl_tensor_name;

/* Spells out the name of a layer's tensor from its stem: the weights, or their bias. */
typedef void sl_tensor_namer(sl_tensor_name *name, const char *stack, int layer, const char *stem, bool bias);

typedef struct {
    const char *norm, *query, *key, *value, *output;
} sl_attention_names;

/* A simpler simple recurrent unit (Kim et al. 2019). Only its gate has a bias. */
typedef struct {
    const char *norm, *input, *gate;
} sl_unit_names;

typedef struct {
    int layers, heads, head_size, hidden_size, vocabulary;
    const char *embedding;                   /* a whole name; both stacks may give the same */
    const char *positions;                   /* a whole name: the learned table or the relative bias */
    const char *embedding_norm, *final_norm; /* NULL: none */
    const char *layer;                       /* with an index and a stem, it names a layer's tensors */
    sl_attention_names self, cross;
    sl_unit_names unit; /* if given, in place of a decoder's self-attention */
    bool blank_start;   /* the first input is its position alone, with no embedding */
    const char *feed_norm, *feed_in, *feed_out;
    const char *feed_gate; /* NULL, or the hidden layer is activation(gate) * in */
} sl_stack_config;

typedef struct {
    int width;
    sl_stack_config encoder, decoder;
    sl_tensor_namer *name_tensor; /* NULL: PyTorch's LAYER.INDEX.STEM.weight, or .bias */
    bool norm_before;             /* else after the residual */
    bool biases;                  /* with them, layer norm; without, RMS norm */
    float epsilon;
    sl_activation activation;
    sl_positions positions;
    int max_positions;   /* on either side, less the offset */
    int position_offset; /* the table's row for position 0 */
    int buckets, max_distance;
    float embedding_scale, score_scale;
    float output_scale;      /* of the last state, before the output head */
    const char *output;      /* a whole name, which may be the decoder's embedding */
    const char *output_bias; /* a whole name, or NULL */
} sl_transformer_config;

/* Sets the model's architecture, its network, and the shapes and score_scale in its info. Every size
 * must be positive and below 2^20; they are checked against the tensors here. */
sl_status sl_transformer_load(const sl_transformer_config *config, sl_loading *loading, sl_model *model);

#endif
