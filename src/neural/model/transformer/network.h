/* The transformer's weights, and where a sequence keeps its keys and values. Private to this folder. */
#ifndef SL_NEURAL_MODEL_TRANSFORMER_NETWORK_H
#define SL_NEURAL_MODEL_TRANSFORMER_NETWORK_H

#include "neural/model/transformer/transformer.h"

typedef struct {
    const float *gain, *bias; /* [width]; no gain: there is no norm here */
} sl_norm;

typedef struct {
    sl_norm self_norm, cross_norm, feed_norm;
    sl_linear self_in; /* query, key and value, stacked; or a recurrent unit's input and gate */
    sl_linear self_out;
    sl_linear cross_query, cross_out;
    const float *cross_grams; /* [heads][head_size][head_size], of `cross_out` */
    sl_linear cross_memory;   /* key and value, stacked */
    sl_linear feed_in;        /* below the gate, when there is one */
    sl_linear feed_out;
} sl_layer;

typedef struct {
    int layer_count, heads, head_size, hidden_size;
    int inner; /* heads * head_size */
    bool gated;
    bool recurrent; /* a layer has a recurrent unit, and no self-attention */
    bool blank_start;
    const sl_matrix *embedding; /* [vocabulary][width] */
    const float *positions;     /* [max_positions][width], or NULL */
    const float *distance_bias; /* [heads][2 * max_positions - 1], by key less query; or NULL */
    sl_norm embedding_norm, final_norm;
    sl_layer *layers;
} sl_stack;

typedef struct {
    int width, max_positions;
    bool norm_before;
    sl_activation activation;
    float epsilon, embedding_scale, score_scale, output_scale;
    sl_stack encoder, decoder;
    sl_linear output;
} sl_transformer;

/* A row of queries, keys and values is a line longer than it needs, or one head's keys would all fall
 * into the same few cache sets. */
static inline size_t sl_projection_stride(const sl_stack *stack) {
    return 3 * (size_t)stack->inner + 16;
}

/* Offsets in sl_source.data:
 *   memory      [decoder layers][heads][keys, values][length][head_size]
 * and with sl_probe.encoder
 *   projections [encoder layers][length][projection stride]
 *   states      [length][width]
 * and with sl_probe.encoder_hidden
 *   hidden      [encoder layers + 1][length][width] */
static inline size_t sl_memory_at(const sl_transformer *net, int length, int layer, int head) {
    return (size_t)(layer * net->decoder.heads + head) * 2 * (size_t)length * (size_t)net->decoder.head_size;
}

static inline size_t sl_projections_at(const sl_transformer *net, int length, int layer) {
    return sl_memory_at(net, length, net->decoder.layer_count, 0) +
           (size_t)layer * (size_t)length * sl_projection_stride(&net->encoder);
}

static inline size_t sl_states_at(const sl_transformer *net, int length) {
    return sl_projections_at(net, length, net->encoder.layer_count);
}

static inline size_t sl_encoder_hidden_at(const sl_transformer *net, const sl_probe *probe, int length,
                                          int depth) {
    size_t states = (size_t)length * (size_t)net->width;
    return (probe->encoder ? sl_states_at(net, length) + states : sl_projections_at(net, length, 0)) +
           (size_t)depth * states;
}

/* Offsets in sl_position.data:
 *   cache       [layers][heads][key, value][head_size]; or the recurrent units' cells, [layers][width]
 *   queries     [layers][heads][head_size], of cross-attention and then of self-attention, each if kept
 *   hidden      [layers + 1][width], if kept */
static inline size_t sl_cache_at(const sl_transformer *net, int layer, int head) {
    return (size_t)(layer * net->decoder.heads + head) * (net->decoder.recurrent ? 1 : 2) *
           (size_t)net->decoder.head_size;
}

static inline size_t sl_query_at(const sl_transformer *net, const sl_probe *probe, sl_site site) {
    int layers = net->decoder.layer_count,
        skipped = site.attention == SL_DECODER && probe->cross ? layers : 0;
    return sl_cache_at(net, layers, 0) +
           (size_t)((skipped + site.layer) * net->decoder.heads + site.head) * (size_t)net->decoder.head_size;
}

static inline size_t sl_decoder_hidden_at(const sl_transformer *net, const sl_probe *probe, int depth) {
    int layers = net->decoder.layer_count;
    return sl_cache_at(net, layers, 0) +
           (size_t)layers * (size_t)net->decoder.inner * (size_t)(probe->cross + probe->decoder) +
           (size_t)depth * (size_t)net->width;
}

/* How a head attends, for the passes and for `recall` alike. */
sl_attention sl_encoder_head(const sl_transformer *net, const sl_source *source, const float *projections,
                             sl_site site);
sl_attention sl_decoder_head(const sl_transformer *net, const sl_source *source, const float *query,
                             const float *const *path, sl_site site);
sl_attention sl_cross_head(const sl_transformer *net, const sl_source *source, const float *query,
                           sl_site site);

bool sl_transformer_encode(const sl_model *model, sl_workspace *workspace, sl_source *const *sources,
                           int count);
bool sl_transformer_step(const sl_model *model, sl_workspace *workspace, const sl_row *rows, int count);
extern const sl_architecture sl_transformer_architecture;
extern const sl_layer_access sl_transformer_layers;

/* Gives a stack its table of positions or of distances. */
void sl_load_positions(const sl_transformer_config *config, bool decoder, sl_loading *loading,
                       sl_stack *stack);

#endif
