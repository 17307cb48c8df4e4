/* A product with some of a matrix's inputs, such as one head's part of an output projection. */
#include "neural/nn/linear.h"

#include "base/numbers.h"
#include "neural/nn/packed.h"

static inline __attribute__((always_inline)) void widen(const sl_matrix *matrix, sl_packing packing,
                                                        int first, int inputs, float *out) {
    for (int column = 0; column < matrix->outputs; column += SL_PANEL) {
        const char *panel = matrix->panels + (size_t)(column / SL_PANEL) * matrix->panel_bytes;
        for (int input = first; input < first + inputs; input++)
            for (int i = 0; i < SL_PANEL; i++)
                *out++ = sl_weight_at(panel, packing, i, input) *
                         (packing == SL_PACK_INT8 ? matrix->scales[column + i] : 1);
    }
}

bool sl_linear_apply_slice(sl_workspace *workspace, const sl_matrix *weights, int first, int inputs,
                           sl_product product) {
    sl_matrix slice = *weights;
    slice.inputs = slice.padded_inputs = inputs;
    int lane = sl_inputs_per_lane(weights->packing);
    if (weights->packing != SL_PACK_INT8 && first % lane == 0 && inputs % lane == 0) {
        slice.panels += sl_weight_index(weights->packing, 0, first) * sl_weight_size(weights->packing);
        return sl_linear_apply(workspace, &(sl_linear){.weights = &slice}, product);
    }
    size_t panel_bytes = (size_t)inputs * SL_PANEL * sizeof(float);
    void *panels =
        sl_scratch_get(&workspace->quantised, SL_DIVIDE_UP((size_t)weights->outputs, SL_PANEL) * panel_bytes);
    if (!panels)
        return false;
    if (weights->packing == SL_PACK_INT8)
        widen(weights, SL_PACK_INT8, first, inputs, panels);
    else
        widen(weights, weights->packing, first, inputs, panels);
    slice = (sl_matrix){.outputs = weights->outputs,
                        .inputs = inputs,
                        .padded_inputs = inputs,
                        .packing = SL_PACK_F32,
                        .panel_bytes = panel_bytes,
                        .panels = panels};
    return sl_linear_apply(workspace, &(sl_linear){.weights = &slice}, product);
}
