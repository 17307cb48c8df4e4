/* Reads a transformer's tensors by the names that its family gives. */
#include "neural/model/transformer/network.h"

#include "base/status.h"
#include "neural/nn/gram.h"

#include <stdio.h>

enum {
    MOST_STACKED = 3,
    LARGEST_SIZE = 1 << 20
};

typedef struct {
    const sl_transformer_config *config;
    sl_loading *loading;
    const char *stack; /* NULL outside its layers */
    int layer;
} reader;

typedef struct {
    sl_tensor_name each[MOST_STACKED];
    const char *list[MOST_STACKED];
} names;

static const char *const *spell(const reader *from, const char *const *stems, int count, bool bias,
                                names *spelt) {
    const char *ending = bias ? "bias" : "weight";
    for (int i = 0; i < count; i++) {
        sl_tensor_name *name = &spelt->each[i];
        if (!from->stack)
            snprintf(name->text, sizeof name->text, "%s.%s", stems[i], ending);
        else if (from->config->name_tensor)
            from->config->name_tensor(name, from->stack, from->layer, stems[i], bias);
        else
            snprintf(name->text, sizeof name->text, "%s.%d.%s.%s", from->stack, from->layer, stems[i],
                     ending);
        spelt->list[i] = name->text;
    }
    return spelt->list;
}

static const float *load_bias(const reader *from, const char *const *stems, int count, int size) {
    names spelt;
    if (!from->config->biases)
        return NULL;
    return sl_load_floats(from->loading, spell(from, stems, count, true, &spelt), count, (size_t)size);
}

static sl_linear load_linear(const reader *from, const char *const *stems, int count, int outputs,
                             int inputs) {
    names spelt;
    const sl_matrix *weights =
        sl_load_matrix(from->loading, spell(from, stems, count, false, &spelt), count, outputs, inputs);
    return (sl_linear){weights, load_bias(from, stems, count, outputs)};
}

static sl_norm load_norm(const reader *from, const char *stem) {
    names spelt;
    int width = from->config->width;
    if (!stem)
        return (sl_norm){0};
    const float *gain = sl_load_floats(from->loading, spell(from, &stem, 1, false, &spelt), 1, (size_t)width);
    return (sl_norm){gain, load_bias(from, &stem, 1, width)};
}

/* The input and the gate share one product, in which the input's bias is zero. */
static void load_unit(const reader *from, const sl_unit_names *unit, sl_layer *layer) {
    names spelt;
    int width = from->config->width;
    const char *stems[] = {unit->input, unit->gate};
    layer->self_norm = load_norm(from, unit->norm);
    layer->self_in.weights =
        sl_load_matrix(from->loading, spell(from, stems, 2, false, &spelt), 2, width, width);
    const float *gate_bias = load_bias(from, &unit->gate, 1, width);
    float *bias = sl_load_room(from->loading, 2 * (size_t)width, sizeof(float));
    if (bias && gate_bias)
        memcpy(bias + width, gate_bias, (size_t)width * sizeof(float));
    layer->self_in.bias = bias;
}

static void load_self_attention(const reader *from, const sl_attention_names *self, int inner,
                                sl_layer *layer) {
    int width = from->config->width;
    layer->self_norm = load_norm(from, self->norm);
    layer->self_in =
        load_linear(from, (const char *[]){self->query, self->key, self->value}, 3, inner, width);
    layer->self_out = load_linear(from, &self->output, 1, width, inner);
}

static sl_linear load_feed_out(const reader *from, const sl_stack_config *config) {
    int width = from->config->width;
    if (config->feed_gate || from->config->activation != SL_RELU)
        return load_linear(from, &config->feed_out, 1, width, config->hidden_size);
    names spelt;
    const sl_matrix *weights = sl_load_rectified(
        from->loading, *spell(from, &config->feed_out, 1, false, &spelt), width, config->hidden_size);
    return (sl_linear){weights, load_bias(from, &config->feed_out, 1, width)};
}

static const float *make_grams(sl_loading *loading, const sl_matrix *projection,
                               const sl_stack_config *config) {
    size_t size = (size_t)config->head_size;
    float *grams = sl_load_room(loading, (size_t)config->heads * size * size, sizeof(float));
    if (grams && projection && !sl_grams_make(projection, config->head_size, grams))
        loading->status = sl_no_memory(loading->error);
    return grams;
}

/* In the order of use, so that a step reads the store from end to end. */
static void load_layer(const reader *from, const sl_stack_config *config, bool decoder, sl_layer *layer) {
    int width = from->config->width, inner = config->heads * config->head_size;
    const sl_attention_names *cross = &config->cross;
    if (config->unit.input)
        load_unit(from, &config->unit, layer);
    else
        load_self_attention(from, &config->self, inner, layer);
    if (decoder) {
        layer->cross_norm = load_norm(from, cross->norm);
        layer->cross_query = load_linear(from, &cross->query, 1, inner, width);
        layer->cross_out = load_linear(from, &cross->output, 1, width, inner);
    }
    const char *feed[] = {config->feed_in, config->feed_gate};
    layer->feed_norm = load_norm(from, config->feed_norm);
    layer->feed_in = load_linear(from, feed, config->feed_gate ? 2 : 1, config->hidden_size, width);
    layer->feed_out = load_feed_out(from, config);
    if (decoder) {
        layer->cross_grams = make_grams(from->loading, layer->cross_out.weights, config);
        layer->cross_memory = load_linear(from, (const char *[]){cross->key, cross->value}, 2, inner, width);
    }
}

static void load_stack(const sl_transformer_config *whole, bool decoder, sl_loading *loading,
                       sl_stack *stack) {
    const sl_stack_config *config = decoder ? &whole->decoder : &whole->encoder;
    reader from = {.config = whole, .loading = loading};
    *stack = (sl_stack){.layer_count = config->layers,
                        .heads = config->heads,
                        .head_size = config->head_size,
                        .hidden_size = config->hidden_size,
                        .inner = config->heads * config->head_size,
                        .gated = config->feed_gate != NULL,
                        .recurrent = config->unit.input != NULL,
                        .blank_start = config->blank_start};
    stack->embedding_norm = load_norm(&from, config->embedding_norm);
    stack->final_norm = load_norm(&from, config->final_norm);
    stack->layers = sl_load_room(loading, (size_t)config->layers, sizeof(sl_layer));
    from.stack = config->layer;
    for (; from.layer < config->layers && loading->status == SL_OK; from.layer++)
        load_layer(&from, config, decoder, &stack->layers[from.layer]);
    sl_load_positions(whole, decoder, loading, stack);
}

static void load_embeddings(const sl_transformer_config *config, sl_loading *loading, sl_transformer *net) {
    const sl_stack_config *encoder = &config->encoder, *decoder = &config->decoder;
    bool shared =
        strcmp(encoder->embedding, decoder->embedding) == 0 && encoder->vocabulary == decoder->vocabulary;
    bool tied = strcmp(config->output, decoder->embedding) == 0 &&
                sl_load_head_is_table(loading, config->output, decoder->vocabulary, config->width);
    net->output.weights = sl_load_head(loading, config->output, decoder->vocabulary, config->width);
    net->decoder.embedding =
        tied ? net->output.weights
             : sl_load_table(loading, decoder->embedding, decoder->vocabulary, config->width);
    net->encoder.embedding =
        shared ? net->decoder.embedding
               : sl_load_table(loading, encoder->embedding, encoder->vocabulary, config->width);
    if (config->output_bias)
        net->output.bias = sl_load_floats(loading, &config->output_bias, 1, (size_t)decoder->vocabulary);
}

static bool heads_fit(const sl_stack_config *stack) {
    return (int64_t)stack->layers * stack->heads * stack->head_size < 16 * (int64_t)LARGEST_SIZE;
}

/* Otherwise the layers past the count would be left out in silence. */
static sl_status check_depth(const sl_transformer_config *whole, const sl_stack_config *stack,
                             sl_loading *loading) {
    names spelt;
    const char *stem = stack->unit.input ? stack->unit.input : stack->self.query;
    const char *name =
        *spell(&(reader){whole, loading, stack->layer, stack->layers}, &stem, 1, false, &spelt);
    if (sl_weights_find(loading->weights, name))
        return sl_fail(loading->error, SL_BAD_MODEL, "%s gives %d layers, but the weights hold %s",
                       loading->settings, stack->layers, name);
    return SL_OK;
}

sl_status sl_transformer_load(const sl_transformer_config *config, sl_loading *loading, sl_model *model) {
    SL_TRY(check_depth(config, &config->encoder, loading));
    SL_TRY(check_depth(config, &config->decoder, loading));
    if (!heads_fit(&config->encoder) || !heads_fit(&config->decoder))
        return sl_fail(loading->error, SL_BAD_MODEL, "%s: layers times heads times their size is too large",
                       loading->settings);
    sl_transformer *net = sl_load_room(loading, 1, sizeof *net);
    if (!net)
        return loading->status;
    *net = (sl_transformer){
        .width = config->width,
        .max_positions = config->max_positions,
        .norm_before = config->norm_before,
        .activation = config->activation,
        .epsilon = config->epsilon,
        .embedding_scale = config->embedding_scale,
        .score_scale = config->score_scale,
        .output_scale = config->output_scale,
    };
    load_stack(config, false, loading, &net->encoder);
    load_stack(config, true, loading, &net->decoder);
    load_embeddings(config, loading, net);

    model->architecture = &sl_transformer_architecture;
    model->network = net;
    sl_model_info *info = &model->info;
    info->architecture = "transformer";
    info->has_attention = true;
    info->has_position_bias = config->positions == SL_POSITIONS_RELATIVE;
    info->has_decoder_self_attention = !net->decoder.recurrent;
    info->layers = config->decoder.layers;
    info->heads = config->decoder.heads;
    info->head_size = config->decoder.head_size;
    info->encoder_layers = config->encoder.layers;
    info->encoder_heads = config->encoder.heads;
    info->encoder_head_size = config->encoder.head_size;
    info->width = config->width;
    info->vocabulary = config->decoder.vocabulary;
    info->score_scale = config->score_scale;
    return loading->status;
}
