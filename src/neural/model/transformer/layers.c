/* The states between layers, and each mixer's output taken apart into one term for each of its inputs
 * (Ferrando et al. 2022, "Towards Opening the Black Box of Neural Machine Translation").
 * A term is what the input adds while the attention weights, the gates and the norm's deviation stay as they
 * were. Its share is how much nearer to the output it lies than zero does. */
#include "neural/model/transformer/pass.h"

#include "base/numbers.h"

#include <math.h>

#define NEGLIGIBLE                                                                                           \
    1e-20F /* added to a product of gates, so that it never fades to slow, denormal numbers                  \
            */

static const sl_stack *stack_of(const sl_transformer *net, sl_attention_kind attention) {
    return attention == SL_ENCODER ? &net->encoder : &net->decoder;
}

static const float *state(const sl_trace *trace, sl_attention_kind stack, int depth, int token) {
    const sl_transformer *net = trace->model->network;
    const sl_source *source = trace->source;
    if (stack != SL_ENCODER)
        return trace->path[token] + sl_decoder_hidden_at(net, &source->probe, depth);
    return source->data + sl_encoder_hidden_at(net, &source->probe, source->length, depth) +
           (size_t)token * (size_t)net->width;
}

static void apply_norm(const sl_transformer *net, sl_norm norm, float *vector) {
    if (norm.gain)
        sl_kernels_get()->norm(vector, norm.gain, norm.bias, net->epsilon, net->width, vector);
}

static void finish(const sl_model *model, sl_attention_kind stack, float *vector) {
    apply_norm(model->network, stack_of(model->network, stack)->final_norm, vector);
}

static bool pick(const sl_model *model, sl_workspace *workspace, float *states, sl_pick *const *picks,
                 int rows) {
    const sl_transformer *net = model->network;
    return sl_pass_pick(
        &(sl_pass){.net = net, .stack = &net->decoder, .workspace = workspace, .rows = rows, .state = states},
        picks);
}

/* One call's view of a mixer. */
typedef struct {
    const sl_mixer *mixer;
    const sl_transformer *net;
    const sl_stack *stack;
    const sl_layer *layer;
    sl_workspace *workspace;
    size_t width, heads, inputs;
    int first, count;

    /* In the mixer's room. */
    float *between; /* [steps][width]: what the decoder's own mixer gave cross-attention */
    float *offers;  /* [inputs][heads][width]: projected values; or [inputs][a unit's input, gate][width] */

    float *outputs, *gains; /* [count][width]; the gains of a norm after the residual, over its deviation */
    float *narrow;          /* [count][inner]: values, or contexts */
    float *weights;         /* [count][inputs][heads] */
    float *line, *term, *carry; /* [inputs], [width], [width] */
} mixing;

static size_t mixer_floats(const sl_model *model, int length, int steps) {
    const sl_transformer *net = model->network;
    int offers = SL_MAX(SL_MAX(net->encoder.heads, net->decoder.heads), 2);
    return ((size_t)steps + (size_t)SL_MAX(length, steps) * (size_t)offers) * (size_t)net->width;
}

static void lay_out(mixing *work, sl_layout *layout) {
    size_t count = (size_t)work->count;
    work->outputs = sl_layout_take(layout, count * work->width, sizeof(float));
    work->gains = sl_layout_take(layout, count * work->width, sizeof(float));
    work->narrow = sl_layout_take(layout, count * (size_t)work->stack->inner, sizeof(float));
    work->weights = sl_layout_take(layout, count * work->inputs * work->heads, sizeof(float));
    work->line = sl_layout_take(layout, work->inputs, sizeof(float));
    work->term = sl_layout_take(layout, work->width, sizeof(float));
    work->carry = sl_layout_take(layout, work->width, sizeof(float));
}

static bool begin(const sl_mixer *mixer, sl_workspace *workspace, int first, int count, mixing *work) {
    const sl_transformer *net = mixer->trace.model->network;
    const sl_stack *stack = stack_of(net, mixer->attention);
    *work = (mixing){.mixer = mixer,
                     .net = net,
                     .stack = stack,
                     .layer = &stack->layers[mixer->layer],
                     .workspace = workspace,
                     .width = (size_t)net->width,
                     .heads = (size_t)stack->heads,
                     .inputs = (size_t)sl_mixer_inputs(mixer),
                     .first = first,
                     .count = count,
                     .between = mixer->room,
                     .offers = mixer->room + (size_t)mixer->trace.steps * (size_t)net->width};
    sl_layout layout = {0};
    lay_out(work, &layout);
    if (!sl_layout_place(&layout, &workspace->activations))
        return false;
    lay_out(work, &layout);
    return true;
}

static bool is_cross(const mixing *work) {
    return work->mixer->attention == SL_CROSS;
}

static bool is_unit(const mixing *work) {
    return work->stack->recurrent && !is_cross(work);
}

static sl_norm norm_of(const mixing *work) {
    return is_cross(work) ? work->layer->cross_norm : work->layer->self_norm;
}

static const sl_linear *projection_of(const mixing *work) {
    return is_cross(work) ? &work->layer->cross_out : &work->layer->self_out;
}

static const float *residual_of(const mixing *work, int token) {
    const sl_mixer *mixer = work->mixer;
    return is_cross(work) ? work->between + (size_t)token * work->width
                          : state(&mixer->trace, mixer->attention, mixer->layer, token);
}

static void copy_residuals(const mixing *work) {
    for (int row = 0; row < work->count; row++)
        memcpy(work->outputs + (size_t)row * work->width, residual_of(work, work->first + row),
               work->width * sizeof(float));
}

static sl_attention head_at(const mixing *work, int token, int head) {
    const sl_mixer *mixer = work->mixer;
    const sl_trace *trace = &mixer->trace;
    return trace->model->architecture->recall(trace->model, trace->source, trace->path,
                                              (sl_site){mixer->attention, token, mixer->layer, head});
}

static bool project_values(const mixing *work) {
    int size = work->stack->head_size;
    for (int head = 0; head < work->stack->heads; head++) {
        sl_vectors values = head_at(work, sl_mixer_outputs(work->mixer) - 1, head).values;
        for (int row = 0; row < work->count; row++)
            memcpy(work->narrow + (size_t)row * (size_t)size, sl_vector_at(&values, work->first + row),
                   (size_t)size * sizeof(float));
        sl_product product = {.in = work->narrow,
                              .in_stride = size,
                              .rows = work->count,
                              .out = work->offers +
                                     ((size_t)work->first * work->heads + (size_t)head) * work->width,
                              .out_stride = (int)(work->heads * work->width)};
        if (!sl_linear_apply_slice(work->workspace, projection_of(work)->weights, head * size, size, product))
            return false;
    }
    return true;
}

static bool project_unit_inputs(const mixing *work) {
    int width = work->net->width;
    float *offers = work->offers + (size_t)work->first * 2 * work->width;
    copy_residuals(work);
    for (size_t row = 0; work->net->norm_before && row < (size_t)work->count; row++)
        apply_norm(work->net, norm_of(work), work->outputs + row * work->width);
    sl_product product = {
        .in = work->outputs, .in_stride = width, .rows = work->count, .out = offers, .out_stride = 2 * width};
    if (!sl_linear_apply(work->workspace, &work->layer->self_in, product))
        return false;
    for (size_t row = 0; row < (size_t)work->count; row++)
        sl_kernels_get()->activate(offers + (2 * row + 1) * work->width, width, SL_SIGMOID);
    return true;
}

static bool read_inputs(const sl_mixer *mixer, sl_workspace *workspace, int first, int count) {
    mixing work;
    return begin(mixer, workspace, first, count, &work) &&
           (is_unit(&work) ? project_unit_inputs(&work) : project_values(&work));
}

/* Adds to the outputs what the model added, and keeps the weights. */
static bool add_attention(const mixing *work) {
    const sl_stack *stack = work->stack;
    for (int head = 0; head < stack->heads; head++)
        for (int row = 0; row < work->count; row++) {
            sl_attention attention = head_at(work, work->first + row, head);
            sl_attended out = {.weights = work->line,
                               .context = work->narrow + (size_t)row * (size_t)stack->inner +
                                          (size_t)head * (size_t)stack->head_size};
            sl_attention_run(&attention, &out);
            float *weights = work->weights + (size_t)row * work->inputs * work->heads + head;
            for (size_t input = 0; input < (size_t)attention.count; input++)
                weights[input * work->heads] = out.ablated ? 0 : work->line[input];
        }
    return sl_linear_apply(work->workspace, projection_of(work),
                           (sl_product){.in = work->narrow,
                                        .in_stride = stack->inner,
                                        .rows = work->count,
                                        .out = work->outputs,
                                        .out_stride = work->net->width,
                                        .accumulate = true});
}

static const float *cell_of(const mixing *work, int row) {
    return work->mixer->trace.path[work->first + row] + sl_cache_at(work->net, work->mixer->layer, 0);
}

static void add_cells(const mixing *work) {
    for (int row = 0; row < work->count; row++) {
        const float *cell = cell_of(work, row);
        float *output = work->outputs + (size_t)row * work->width;
        for (size_t i = 0; i < work->width; i++)
            output[i] += SL_MAX(cell[i], 0);
    }
}

static float inverse_deviation(const mixing *work, const float *vector, bool centre) {
    double mean = 0, squares = 0;
    for (size_t i = 0; i < work->width; i++) {
        mean += vector[i];
        squares += (double)vector[i] * vector[i];
    }
    mean = centre ? mean / (double)work->width : 0;
    return (float)(1 / sqrt(fmax(squares / (double)work->width - mean * mean, 0) + work->net->epsilon));
}

static void finish_outputs(const mixing *work) {
    sl_norm norm = work->net->norm_before ? (sl_norm){0} : norm_of(work);
    for (size_t row = 0; row < (size_t)work->count; row++) {
        float *output = work->outputs + row * work->width, *gain = work->gains + row * work->width;
        float scale = norm.gain ? inverse_deviation(work, output, norm.bias != NULL) : 1;
        for (size_t i = 0; i < work->width; i++)
            gain[i] = norm.gain ? norm.gain[i] * scale : 1;
        apply_norm(work->net, norm, output);
    }
    if (work->mixer->attention == SL_DECODER)
        memcpy(work->between + (size_t)work->first * work->width, work->outputs,
               (size_t)work->count * work->width * sizeof(float));
}

static float closeness(const mixing *work, int row, const float *term) {
    size_t at = (size_t)row * work->width;
    bool centre = !work->net->norm_before && norm_of(work).bias;
    float gained =
        sl_kernels_get()->closeness(term, centre, work->gains + at, work->outputs + at, work->net->width);
    return gained < 0 ? 0 : gained;
}

/* Of the term in hand. A token's own holds its residual too. */
static float weigh_term(const mixing *work, int row, int input) {
    if (!is_cross(work) && input == work->first + row) {
        const float *residual = residual_of(work, input);
        for (size_t i = 0; i < work->width; i++)
            work->term[i] += residual[i];
    }
    return closeness(work, row, work->term);
}

/* Input by input, so that its values stay in cache. */
static void weigh_attention(const mixing *work, float *shares) {
    for (size_t input = 0; input < work->inputs; input++) {
        sl_vectors values = {.base = work->offers + input * work->heads * work->width,
                             .stride = work->width,
                             .width = work->net->width};
        int seen_from = work->mixer->attention == SL_DECODER ? SL_MAX((int)input - work->first, 0) : 0;
        for (int row = seen_from; row < work->count; row++) {
            const float *weights = work->weights + ((size_t)row * work->inputs + input) * work->heads;
            sl_kernels_get()->blend(weights, &values, work->stack->heads, work->term);
            shares[(size_t)row * (work->inputs + 1) + input] = weigh_term(work, row, (int)input);
        }
    }
}

/* An input enters the cell through its own gate, fades through each later one, and counts where the cell is
 * positive. */
static void weigh_unit(const mixing *work, int row, float *shares) {
    const float *cell = cell_of(work, row);
    float *restrict carry = work->carry, *restrict term = work->term;
    for (size_t i = 0; i < work->width; i++)
        carry[i] = cell[i] > 0 ? 1 : 0;
    for (int input = work->first + row; input >= 0; input--) {
        const float *offer = work->offers + (size_t)input * 2 * work->width, *gate = offer + work->width;
        for (size_t i = 0; i < work->width; i++) {
            term[i] = carry[i] * (1 - gate[i]) * offer[i];
            carry[i] = (carry[i] + NEGLIGIBLE) * gate[i];
        }
        shares[input] = weigh_term(work, row, input);
    }
}

/* An output that no term brings nearer stays its own token's. */
static void normalise_shares(const mixing *work, int row, float *shares) {
    size_t own = is_cross(work) ? work->inputs : (size_t)work->first + (size_t)row;
    if (is_cross(work))
        shares[own] = closeness(work, row, residual_of(work, work->first + row));
    double sum = 0;
    for (size_t i = 0; i <= work->inputs; i++)
        sum += shares[i];
    for (size_t i = 0; i <= work->inputs; i++)
        shares[i] = sum == 0 ? (float)(i == own) : (float)(shares[i] / sum);
}

static bool share_out(const sl_mixer *mixer, sl_workspace *workspace, int first, int count, float *shares) {
    mixing work;
    if (!begin(mixer, workspace, first, count, &work))
        return false;
    size_t stride = work.inputs + 1;
    memset(shares, 0, (size_t)count * stride * sizeof *shares);
    copy_residuals(&work);
    if (is_unit(&work))
        add_cells(&work);
    else if (!add_attention(&work))
        return false;
    finish_outputs(&work);
    if (!is_unit(&work))
        weigh_attention(&work, shares);
    for (int row = 0; row < count; row++) {
        if (is_unit(&work))
            weigh_unit(&work, row, shares + (size_t)row * stride);
        normalise_shares(&work, row, shares + (size_t)row * stride);
    }
    return true;
}

const sl_layer_access sl_transformer_layers = {.state = state,
                                               .finish = finish,
                                               .pick = pick,
                                               .mixer_floats = mixer_floats,
                                               .read_inputs = read_inputs,
                                               .share_out = share_out};
