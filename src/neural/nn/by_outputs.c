#include "neural/nn/by_outputs.h"

#include "base/numbers.h"
#include "neural/nn/packed.h"

enum {
    LEAST_TURNED_ROWS = 3,
    MOST_TURNED_INPUTS = 1024
};

static void multiply_by_rows(const sl_kernels *kernels, const sl_matrix *weights,
                             const sl_panel_product *panel, int column) {
    int32_t outputs[SL_PANEL + SL_ROW_AHEAD];
    for (int i = 0; i < SL_COUNT(outputs); i++)
        outputs[i] = SL_MIN(column + i, weights->outputs - 1);
    kernels->multiply_rows[weights->packing](
        &(sl_row_product){weights->panels, weights->inputs, outputs, SL_PANEL, panel->rows, panel->in,
                          panel->in_stride, panel->out, panel->out_stride, panel->groups, weights->scales});
    for (size_t r = 0; panel->bias && r < (size_t)panel->rows; r++)
        for (int i = 0; i < SL_PANEL; i++)
            panel->out[r * panel->out_stride + i] += panel->bias[i];
}

typedef int32_t four_lanes __attribute__((vector_size(16), aligned(1), may_alias));

static inline four_lanes low_halves(four_lanes a, four_lanes b) {
    return __builtin_shufflevector(a, b, 0, 4, 1, 5);
}

static inline four_lanes high_halves(four_lanes a, four_lanes b) {
    return __builtin_shufflevector(a, b, 2, 6, 3, 7);
}

/* For several rows, it pays to turn a screened int8 head's weights back into a panel. */
static void multiply_turned(const sl_kernels *kernels, sl_panel_product panel) {
    _Alignas(64) four_lanes turned[MOST_TURNED_INPUTS / 4][SL_PANEL / 4];
    const size_t stride = (size_t)panel.inputs / sizeof(four_lanes);
    for (size_t column = 0; column < SL_PANEL / 4; column++)
        for (size_t lane = 0; lane < (size_t)panel.inputs / 4; lane += 4) {
            const four_lanes *from = (const four_lanes *)panel.panel + 4 * column * stride + lane / 4;
            four_lanes even[] = {low_halves(from[0], from[2 * stride]),
                                 high_halves(from[0], from[2 * stride])};
            four_lanes odd[] = {low_halves(from[stride], from[3 * stride]),
                                high_halves(from[stride], from[3 * stride])};
            __builtin_prefetch((const char *)panel.panel + panel.panel_bytes +
                                   (column * stride * 4 + lane) * sizeof *from,
                               0, 2);
            turned[lane][column] = low_halves(even[0], odd[0]);
            turned[lane + 1][column] = high_halves(even[0], odd[0]);
            turned[lane + 2][column] = low_halves(even[1], odd[1]);
            turned[lane + 3][column] = high_halves(even[1], odd[1]);
        }
    panel.panel = turned;
    panel.panel_bytes = 0;
    kernels->multiply[SL_PACK_INT8](&panel);
}

void sl_multiply_by_outputs(const sl_kernels *kernels, const sl_matrix *weights,
                            const sl_panel_product *panel, int column) {
    if (panel->groups && panel->rows >= LEAST_TURNED_ROWS && panel->inputs <= MOST_TURNED_INPUTS)
        multiply_turned(kernels, *panel);
    else
        multiply_by_rows(kernels, weights, panel, column);
}
