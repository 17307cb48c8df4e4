/* Members of the team take different outputs, so that between them they read each weight once. */
#include "neural/nn/packed.h"

#include "base/numbers.h"
#include "neural/nn/by_outputs.h"
#include "neural/nn/linear.h"

enum {
    BLOCK_ROWS = 288, /* a block's inputs stay near the core while the panels pass */
    EDGE_ROWS = 24,   /* of the copy in which a last, partial panel is computed */
    STRETCH = 512,    /* inputs in one running sum of floats */
    PREPARED_TOGETHER = 8,
    SHARED_WEIGHTS = 1 << 15, /* a product of fewer multiply-adds is not worth sharing */
};

/* With float weights, multiplying every input is faster once a third of them are not zero. */
static void list_row(const sl_prepared *prepared, const float *in, sl_sparse_row *row) {
    int inputs = prepared->linear->weights->inputs;
    prepared->kernels->list_nonzeros(in, inputs, row);
    if (!row->values && row->count > inputs / 3)
        row->inputs = NULL;
}

static void prepare_rows(void *context, int first, int end, int member) {
    (void)member;
    const sl_prepared *prepared = context;
    const sl_matrix *weights = prepared->linear->weights;
    for (size_t row = (size_t)first; row < (size_t)end; row++) {
        const float *in = prepared->product.in + row * (size_t)prepared->product.in_stride;
        if (prepared->sparse)
            list_row(prepared, in, &prepared->sparse[row]);
        else
            prepared->kernels->quantise(in, weights->inputs, weights->strand_norm,
                                        prepared->groups + row * (size_t)sl_group_count(weights->inputs));
    }
}

static sl_sparse_row *lay_out_lists(sl_layout *layout, const sl_matrix *weights, size_t rows) {
    size_t groups = SL_DIVIDE_UP((size_t)weights->inputs + SL_NONZEROS_SPARE, SL_NONZERO_GROUP);
    size_t length = groups * SL_NONZERO_GROUP, rounded = weights->packing == SL_PACK_INT8 ? rows : 0;
    sl_sparse_row *lists = sl_layout_take(layout, rows, sizeof *lists);
    int32_t *inputs = sl_layout_take(layout, rows * length, sizeof *inputs);
    int8_t *values = sl_layout_take(layout, rounded * length, sizeof *values);
    float *scales = sl_layout_take(layout, rounded * groups, sizeof *scales);
    for (size_t row = 0; lists && row < rows; row++)
        lists[row] = (sl_sparse_row){inputs + row * length, 0, rounded ? values + row * length : NULL,
                                     rounded ? scales + row * groups : NULL};
    return lists;
}

static void lay_out(sl_prepared *prepared, sl_layout *layout) {
    const sl_matrix *weights = prepared->linear->weights;
    size_t rows = (size_t)prepared->product.rows;
    if (weights->rectified)
        prepared->sparse = lay_out_lists(layout, weights, rows);
    else
        prepared->groups = sl_layout_take(layout, rows * (size_t)sl_group_count(weights->inputs),
                                          sizeof(sl_quantised_group));
}

bool sl_linear_prepare(sl_workspace *workspace, const sl_linear *linear, sl_product product,
                       sl_prepared *prepared) {
    *prepared = (sl_prepared){.kernels = sl_kernels_get(), .linear = linear, .product = product};
    if (linear->weights->packing != SL_PACK_INT8 && !linear->weights->rectified)
        return true;
    sl_layout layout = {0};
    lay_out(prepared, &layout);
    if (!sl_layout_place(&layout, &workspace->quantised))
        return false;
    lay_out(prepared, &layout);
    sl_team_split(workspace->team, prepare_rows, prepared, product.rows, PREPARED_TOGETHER);
    return true;
}

/* One running sum over thousands of inputs would round away the small terms that follow a large one. */
static void multiply_in_stretches(const sl_kernels *kernels, sl_packing packing, sl_panel_product part) {
    size_t bytes = (size_t)STRETCH * SL_PANEL * sl_weight_size(packing);
    bool relu = part.relu;
    part.panel_bytes = bytes;
    for (int left = part.inputs; left > 0; left -= STRETCH) {
        part.inputs = SL_MIN(left, STRETCH);
        part.relu = relu && left <= STRETCH;
        kernels->multiply[packing](&part);
        part.panel = (const char *)part.panel + bytes;
        part.in += part.inputs;
        part.bias = NULL;
        part.accumulate = true;
    }
}

/* Rows that are all listed, or all not. */
static void multiply_alike(const sl_prepared *prepared, int row, int rows, int column, const float *bias,
                           float *out, size_t out_stride) {
    const sl_matrix *weights = prepared->linear->weights;
    const sl_product *product = &prepared->product;
    sl_panel_product panel = {
        .panel = weights->panels + (size_t)(column / SL_PANEL) * weights->panel_bytes,
        .panel_bytes = weights->panel_bytes,
        .inputs = weights->padded_inputs,
        .rows = rows,
        .in = product->in + (size_t)row * (size_t)product->in_stride,
        .in_stride = (size_t)product->in_stride,
        .groups = prepared->groups ? prepared->groups + (size_t)row * (size_t)sl_group_count(weights->inputs)
                                   : NULL,
        .sparse = prepared->sparse && prepared->sparse[row].inputs ? prepared->sparse + row : NULL,
        .scales = weights->scales ? weights->scales + column : NULL,
        .bias = bias,
        .out = out,
        .out_stride = out_stride,
        .accumulate = product->accumulate,
        .relu = product->activation == SL_RELU,
    };
    if (weights->screen)
        sl_multiply_by_outputs(prepared->kernels, weights, &panel, column);
    else if (!panel.sparse && !panel.groups && panel.inputs > STRETCH)
        multiply_in_stretches(prepared->kernels, weights->packing, panel);
    else
        (panel.sparse ? prepared->kernels->multiply_sparse
                      : prepared->kernels->multiply)[weights->packing](&panel);
}

static void multiply_panel(const sl_prepared *prepared, int row, int rows, int column, const float *bias,
                           float *out, size_t out_stride) {
    const sl_sparse_row *sparse = prepared->sparse ? prepared->sparse + row : NULL;
    for (int start = 0, end; start < rows; start = end) {
        for (end = sparse ? start + 1 : rows; end < rows && !sparse[end].inputs == !sparse[start].inputs;)
            end++;
        multiply_alike(prepared, row + start, end - start, column, bias, out + (size_t)start * out_stride,
                       out_stride);
    }
    sl_activation activation = prepared->product.activation;
    if (activation != SL_IDENTITY && activation != SL_RELU)
        for (size_t r = 0; r < (size_t)rows; r++)
            prepared->kernels->activate(out + r * out_stride, SL_PANEL, activation);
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
