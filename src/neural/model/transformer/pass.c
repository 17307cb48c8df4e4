#include "neural/model/transformer/pass.h"

#include "base/numbers.h"

enum {
    ROWS_TOGETHER = 8
};

static size_t weights_stride(const sl_pass *pass) {
    return SL_ROUND_UP((size_t)pass->longest, 16) + 16;
}

/* A line longer than it needs, so that a tile's rows fall into different cache sets. */
static size_t hidden_stride(const sl_stack *stack) {
    return (size_t)stack->hidden_size * (stack->gated ? 2 : 1) + 16;
}

void sl_pass_lay_out(sl_pass *pass, sl_layout *layout) {
    size_t rows = (size_t)pass->rows, width = (size_t)pass->net->width;
    size_t widest = SL_MAX(sl_projection_stride(pass->stack), sl_projection_stride(&pass->net->decoder));
    pass->state = sl_layout_take(layout, rows * width, sizeof(float));
    pass->normed = sl_layout_take(layout, rows * width, sizeof(float));
    pass->wide = sl_layout_take(layout, rows * SL_MAX(widest, hidden_stride(pass->stack)), sizeof(float));
    pass->context = sl_layout_take(layout, rows * (size_t)pass->stack->inner, sizeof(float));
    pass->weights = sl_layout_take(layout, (size_t)sl_team_size(pass->workspace->team) * weights_stride(pass),
                                   sizeof(float));
}

void sl_pass_embed(const sl_pass *pass, int row, int32_t id, int position) {
    const sl_stack *stack = pass->stack;
    size_t width = (size_t)pass->net->width;
    float *state = pass->state + (size_t)row * width;
    float scale = stack->blank_start && position == 0 ? 0 : pass->net->embedding_scale;
    sl_matrix_row(stack->embedding, id, state);
    for (size_t i = 0; i < width; i++)
        state[i] *= scale;
    for (size_t i = 0; stack->positions && i < width; i++)
        state[i] += stack->positions[(size_t)position * width + i];
    if (stack->embedding_norm.gain)
        sl_kernels_get()->norm(state, stack->embedding_norm.gain, stack->embedding_norm.bias,
                               pass->net->epsilon, (int)width, state);
}

typedef struct {
    const sl_pass *pass;
    sl_norm norm;
    float *out;
} norming;

static void norm_rows(void *context, int first, int end, int member) {
    (void)member;
    const norming *work = context;
    const sl_transformer *net = work->pass->net;
    const sl_kernels *kernels = sl_kernels_get();
    for (int row = first; row < end; row++) {
        size_t at = (size_t)row * (size_t)net->width;
        kernels->norm(work->pass->state + at, work->norm.gain, work->norm.bias, net->epsilon, net->width,
                      work->out + at);
    }
}

static float *normalise(const sl_pass *pass, sl_norm norm, float *out) {
    sl_team_split(pass->workspace->team, norm_rows, &(norming){pass, norm, out}, pass->rows, ROWS_TOGETHER);
    return out;
}

static void multiply(sl_pass *pass, const sl_linear *linear, sl_product product) {
    product.rows = pass->rows;
    pass->failed = pass->failed || !sl_linear_apply(pass->workspace, linear, product);
}

void sl_pass_end_sublayer(sl_pass *pass, sl_norm norm) {
    if (!pass->net->norm_before)
        normalise(pass, norm, pass->state);
}

static void add_to_state(sl_pass *pass, const float *in, size_t stride, const sl_linear *linear,
                         sl_norm norm) {
    multiply(pass, linear,
             (sl_product){.in = in,
                          .in_stride = (int)stride,
                          .out = pass->state,
                          .out_stride = pass->net->width,
                          .accumulate = true});
    sl_pass_end_sublayer(pass, norm);
}

const float *sl_pass_input(sl_pass *pass, sl_norm norm) {
    return pass->net->norm_before ? normalise(pass, norm, pass->normed) : pass->state;
}

void sl_pass_project(sl_pass *pass, const float *in, const sl_linear *linear, size_t stride) {
    multiply(
        pass, linear,
        (sl_product){.in = in, .in_stride = pass->net->width, .out = pass->wide, .out_stride = (int)stride});
}

void sl_pass_attend(const sl_pass *pass, const sl_attention *attention, int row, int member) {
    const sl_stack *stack = pass->stack;
    sl_attended out = {
        .weights = pass->weights + (size_t)member * weights_stride(pass),
        .context =
            pass->context + (size_t)row * (size_t)stack->inner + attention->site.head * stack->head_size,
    };
    sl_attention_run(attention, &out);
}

void sl_pass_mix_heads(sl_pass *pass, const sl_linear *linear, sl_norm norm) {
    add_to_state(pass, pass->context, (size_t)pass->stack->inner, linear, norm);
}

static void gate_rows(void *context, int first, int end, int member) {
    (void)member;
    const sl_pass *pass = context;
    int size = pass->stack->hidden_size;
    for (int row = first; row < end; row++) {
        float *restrict hidden = pass->wide + (size_t)row * hidden_stride(pass->stack), *restrict gate =
                                                                                            hidden + size;
        sl_kernels_get()->activate(gate, size, pass->net->activation);
        for (int i = 0; i < size; i++)
            hidden[i] *= gate[i];
    }
}

void sl_pass_feed_forward(sl_pass *pass, const sl_layer *layer) {
    size_t stride = hidden_stride(pass->stack);
    bool gated = pass->stack->gated;
    multiply(pass, &layer->feed_in,
             (sl_product){.in = sl_pass_input(pass, layer->feed_norm),
                          .in_stride = pass->net->width,
                          .out = pass->wide,
                          .out_stride = (int)stride,
                          .activation = gated ? SL_IDENTITY : pass->net->activation});
    if (gated)
        sl_team_split(pass->workspace->team, gate_rows, pass, pass->rows, 2);
    add_to_state(pass, pass->wide, stride, &layer->feed_out, layer->feed_norm);
}

void sl_pass_finish(sl_pass *pass) {
    if (pass->stack->final_norm.gain)
        normalise(pass, pass->stack->final_norm, pass->state);
}

bool sl_pass_pick(sl_pass *pass, sl_pick *const *picks) {
    const sl_transformer *net = pass->net;
    sl_pass_finish(pass);
    for (size_t i = 0, size = (size_t)pass->rows * (size_t)net->width; i < size; i++)
        pass->state[i] *= net->output_scale;
    return !pass->failed && sl_pick_tokens(pass->workspace, &net->output, pass->state, picks, pass->rows);
}
