/* Members of the team take different outputs, so that between them they read each weight once. */
#include "neural/nn/packed.h"

#include "base/numbers.h"
#include "neural/nn/linear.h"

enum {
    BLOCK_ROWS = 288, /* a block's inputs stay near the core while the panels pass */
    EDGE_ROWS = 24,   /* of the copy in which a last, partial panel is computed */
    QUANTISED_TOGETHER = 8,
    SHARED_WEIGHTS = 1 << 15, /* a product of fewer multiply-adds is not worth sharing */
};

static void quantise_rows(void *context, int first, int end, int member) {
    (void)member;
    const sl_prepared *prepared = context;
    int inputs = prepared->linear->weights->inputs;
    for (size_t row = (size_t)first; row < (size_t)end; row++)
        prepared->kernels->quantise(prepared->product.in + row * (size_t)prepared->product.in_stride, inputs,
                                    prepared->groups + row * (size_t)sl_group_count(inputs));
}

bool sl_linear_prepare(sl_workspace *workspace, const sl_linear *linear, sl_product product,
                       sl_prepared *prepared) {
    *prepared = (sl_prepared){.kernels = sl_kernels_get(), .linear = linear, .product = product};
    if (linear->weights->packing != SL_PACK_INT8)
        return true;
    size_t groups = (size_t)product.rows * (size_t)sl_group_count(linear->weights->inputs);
    prepared->groups = sl_scratch_get(&workspace->quantised, groups * sizeof(sl_quantised_group));
    if (prepared->groups)
        sl_team_split(workspace->team, quantise_rows, prepared, product.rows, QUANTISED_TOGETHER);
    return prepared->groups != NULL;
}

static void multiply_panel(const sl_prepared *prepared, int row, int rows, int column, const float *bias,
                           float *out, size_t out_stride) {
    const sl_matrix *weights = prepared->linear->weights;
    const sl_product *product = &prepared->product;
    prepared->kernels->multiply[weights->packing](&(sl_panel_product){
        .panel = weights->panels + (size_t)(column / SL_PANEL) * weights->panel_bytes,
        .panel_bytes = weights->panel_bytes,
        .inputs = weights->padded_inputs,
        .rows = rows,
        .in = product->in + (size_t)row * (size_t)product->in_stride,
        .in_stride = (size_t)product->in_stride,
        .groups = prepared->groups ? prepared->groups + (size_t)row * (size_t)sl_group_count(weights->inputs)
                                   : NULL,
        .scales = weights->scales ? weights->scales + column : NULL,
        .bias = bias,
        .out = out,
        .out_stride = out_stride,
        .accumulate = product->accumulate,
        .relu = product->activation == SL_RELU,
    });
    if (product->activation != SL_IDENTITY && product->activation != SL_RELU)
        for (size_t r = 0; r < (size_t)rows; r++)
            prepared->kernels->activate(out + r * out_stride, SL_PANEL, product->activation);
}

/* The kernels write whole panels, so the last few outputs go through a copy. */
static void multiply_edge(const sl_prepared *prepared, int row, int rows, int column, float *out,
                          size_t out_stride) {
    size_t bytes = (size_t)(prepared->linear->weights->outputs - column) * sizeof(float);
    float bias[SL_PANEL] = {0}, copy[EDGE_ROWS][SL_PANEL] = {0};
    if (prepared->linear->bias)
        memcpy(bias, prepared->linear->bias + column, bytes);
    for (int done = 0; done < rows; done += EDGE_ROWS, out += EDGE_ROWS * out_stride) {
        size_t count = (size_t)SL_MIN(EDGE_ROWS, rows - done);
        for (size_t r = 0; prepared->product.accumulate && r < count; r++)
            memcpy(copy[r], out + r * out_stride, bytes);
        multiply_panel(prepared, row + done, (int)count, column, bias, copy[0], SL_PANEL);
        for (size_t r = 0; r < count; r++)
            memcpy(out + r * out_stride, copy[r], bytes);
    }
}

void sl_linear_block(const sl_prepared *prepared, int row, int rows, int column, int end, float *out,
                     size_t out_stride) {
    const sl_linear *linear = prepared->linear;
    for (; column < end; column += SL_PANEL, out += SL_PANEL) {
        if (column + SL_PANEL <= linear->weights->outputs)
            multiply_panel(prepared, row, rows, column, linear->bias ? linear->bias + column : NULL, out,
                           out_stride);
        else
            multiply_edge(prepared, row, rows, column, out, out_stride);
    }
}

typedef struct {
    sl_prepared prepared;
    int panels, row_blocks, column_blocks;
} grid;

static void multiply_cell(void *context, int task, int member) {
    (void)member;
    const grid *work = context;
    const sl_product *product = &work->prepared.product;
    int across = task % work->column_blocks, down = task / work->column_blocks;
    int row = (int)((long)product->rows * down / work->row_blocks);
    int rows = (int)((long)product->rows * (down + 1) / work->row_blocks) - row;
    int column = work->panels * across / work->column_blocks * SL_PANEL;
    int end = work->panels * (across + 1) / work->column_blocks * SL_PANEL;
    size_t stride = (size_t)product->out_stride;
    sl_linear_block(&work->prepared, row, rows, column, end, product->out + (size_t)row * stride + column,
                    stride);
}

bool sl_linear_apply(sl_workspace *workspace, const sl_linear *linear, sl_product product) {
    const sl_matrix *weights = linear->weights;
    grid work = {.panels = SL_DIVIDE_UP(weights->outputs, SL_PANEL),
                 .row_blocks = SL_DIVIDE_UP(product.rows, BLOCK_ROWS)};
    if (!sl_linear_prepare(workspace, linear, product, &work.prepared))
        return false;
    /* Long runs of panels stream best; more, shorter ones even out a member that was held up. */
    int members = sl_team_size(workspace->team),
        shares = product.rows > 12 && work.panels >= 8 * members ? 4 : 1;
    bool small = (size_t)product.rows * (size_t)weights->outputs * (size_t)weights->inputs < SHARED_WEIGHTS;
    work.column_blocks = small || members == 1 ? 1 : SL_MIN(work.panels, members * shares);
    sl_team_run(workspace->team, multiply_cell, &work, work.row_blocks * work.column_blocks);
    return true;
}
