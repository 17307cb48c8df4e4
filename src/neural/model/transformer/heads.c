/* What each head reads, and the architecture's table. The passes and `recall` build a head's arguments
 * with the same functions, so that the numbers reported are the numbers used. */
#include "neural/model/transformer/network.h"

#include "neural/nn/gram.h"

static const float *distance_bias(const sl_transformer *net, const sl_stack *stack, sl_site site) {
    if (!stack->distance_bias)
        return NULL;
    size_t span = 2 * (size_t)net->max_positions - 1;
    return stack->distance_bias + (size_t)site.head * span + (net->max_positions - 1 - site.step);
}

/* A large batch's keys and values come from memory at every step, so each head fetches the next one's. */
static size_t to_next_head(const sl_transformer *net, sl_site site, int length) {
    return site.head + 1 < net->decoder.heads ? sl_memory_at(net, length, 0, 1) : 0;
}

sl_attention sl_encoder_head(const sl_transformer *net, const sl_source *source, const float *projections,
                             sl_site site) {
    const sl_stack *stack = &net->encoder;
    const float *head = projections + site.head * stack->head_size;
    size_t stride = sl_projection_stride(stack);
    return (sl_attention){
        .query = head + (size_t)site.step * stride,
        .keys = {.base = head + stack->inner, .stride = stride, .width = stack->head_size},
        .values = {.base = head + 2 * stack->inner, .stride = stride, .width = stack->head_size},
        .count = source->length,
        .scale = net->score_scale,
        .bias = distance_bias(net, stack, site),
        .edits = source->probe.edits,
        .site = site,
    };
}

sl_attention sl_decoder_head(const sl_transformer *net, const sl_source *source, const float *query,
                             const float *const *path, sl_site site) {
    int size = net->decoder.head_size;
    size_t key = sl_cache_at(net, site.layer, site.head), next = to_next_head(net, site, 1);
    return (sl_attention){
        .query = query,
        .keys = {.rows = path, .offset = key, .width = size, .ahead = next},
        .values = {.rows = path, .offset = key + (size_t)size, .width = size, .ahead = next},
        .count = site.step + 1,
        .scale = net->score_scale,
        .bias = distance_bias(net, &net->decoder, site),
        .edits = source->probe.edits,
        .site = site,
    };
}

sl_attention sl_cross_head(const sl_transformer *net, const sl_source *source, const float *query,
                           sl_site site) {
    int size = net->decoder.head_size;
    const float *keys = source->data + sl_memory_at(net, source->length, site.layer, site.head);
    size_t next = to_next_head(net, site, source->length);
    return (sl_attention){
        .query = query,
        .keys = {.base = keys, .stride = (size_t)size, .width = size, .ahead = next},
        .values = {.base = keys + source->length * size,
                   .stride = (size_t)size,
                   .width = size,
                   .ahead = next},
        .count = source->length,
        .scale = net->score_scale,
        .edits = source->probe.edits,
        .site = site,
    };
}

static sl_attention recall(const sl_model *model, const sl_source *source, const float *const *path,
                           sl_site site) {
    const sl_transformer *net = model->network;
    if (site.attention == SL_ENCODER)
        return sl_encoder_head(net, source, source->data + sl_projections_at(net, source->length, site.layer),
                               site);
    const float *query = path[site.step] + sl_query_at(net, &source->probe, site);
    return site.attention == SL_CROSS ? sl_cross_head(net, source, query, site)
                                      : sl_decoder_head(net, source, query, path, site);
}

static size_t source_floats(const sl_model *model, const sl_probe *probe, int length) {
    const sl_transformer *net = model->network;
    return sl_encoder_hidden_at(net, probe, length, probe->encoder_hidden ? net->encoder.layer_count + 1 : 0);
}

static size_t position_floats(const sl_model *model, const sl_probe *probe) {
    const sl_transformer *net = model->network;
    return sl_decoder_hidden_at(net, probe, probe->decoder_hidden ? net->decoder.layer_count + 1 : 0);
}

/* Of one token in a layer: its feed-forward, and `projections` products between its state and the heads. */
static double token_cost(const sl_transformer *net, const sl_stack *stack, int projections) {
    return (double)net->width * (projections * stack->inner + (stack->gated ? 3 : 2) * stack->hidden_size);
}

static sl_cost cost(const sl_model *model, int length, int steps) {
    const sl_transformer *net = model->network;
    const sl_stack *encoder = &net->encoder, *decoder = &net->decoder;
    double reading = encoder->layer_count * (token_cost(net, encoder, 4) + 2.0 * length * encoder->inner);
    double memory = 2.0 * decoder->layer_count * net->width * decoder->inner;
    double writing = decoder->layer_count * (token_cost(net, decoder, decoder->recurrent ? 4 : 6) +
                                             (2.0 * length + steps) * decoder->inner);
    return (sl_cost){length * (reading + memory),
                     steps * (writing + (double)net->width * model->info.vocabulary)};
}

/* Each value goes through its own head's part of the projection. */
static bool value_lengths(const sl_model *model, sl_workspace *workspace, const sl_source *source, int layer,
                          int head, float *lengths) {
    const sl_transformer *net = model->network;
    int size = net->decoder.head_size;
    const float *gram = net->decoder.layers[layer].cross_grams + (size_t)head * (size_t)size * (size_t)size;
    float *room = sl_scratch_get(&workspace->activations, (size_t)size * sizeof(float));
    if (!room)
        return false;
    sl_vectors values = sl_cross_head(net, source, NULL, (sl_site){.layer = layer, .head = head}).values;
    for (int i = 0; i < source->length; i++)
        lengths[i] = sl_gram_length(gram, sl_vector_at(&values, i), size, room);
    return true;
}

static const float *encoder_states(const sl_model *model, const sl_source *source) {
    return source->data + sl_states_at(model->network, source->length);
}

const sl_architecture sl_transformer_architecture = {
    .source_floats = source_floats,
    .position_floats = position_floats,
    .encode = sl_transformer_encode,
    .step = sl_transformer_step,
    .recall = recall,
    .value_lengths = value_lengths,
    .encoder_states = encoder_states,
    .cost = cost,
    .layers = &sl_transformer_layers,
};
