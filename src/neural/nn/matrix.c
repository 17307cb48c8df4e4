#include "neural/nn/packed.h"

#include "base/numbers.h"
#include "base/status.h"
#include "neural/nn/matrix.h"
#include "neural/nn/rounding.h"

#include <math.h>
#include <stdlib.h>

/* Right for every value that float16 holds; any other comes back changed when widened. */
static uint16_t truncate_to_f16(float value) {
    uint32_t bits = sl_float_bits(value), sign = bits >> 16 & 0x8000;
    float size = fabsf(value);
    if (size < 0x1p-14F)
        return (uint16_t)(sign | (uint32_t)(size * 0x1p24F));
    return (uint16_t)(sign | (((bits & 0x7fffffff) - (112U << 23)) >> 13 & 0x7fff));
}

static bool holds_exactly(sl_packing packing, const float *values, size_t count) {
    uint32_t lost = 0;
    if (packing == SL_PACK_BF16)
        for (size_t i = 0; i < count; i++)
            lost |= sl_float_bits(values[i]) & 0xffff;
    else
        for (size_t i = 0; i < count; i++)
            lost |= sl_float_bits(sl_float_from_f16(truncate_to_f16(values[i]))) ^ sl_float_bits(values[i]);
    return lost == 0;
}

/* A packing that does not fit nearly always fails on the first panel, so trying one costs little. */
sl_status sl_matrix_shape(sl_matrix *matrix, const sl_matrix_source *source, float *rows, sl_error *error) {
    *matrix = (sl_matrix){.outputs = source->outputs,
                          .inputs = source->inputs,
                          .padded_inputs = source->inputs,
                          .packing = SL_PACK_INT8,
                          .rectified = source->rectified};
    if (source->precision == SL_INT8)
        return SL_OK;
    matrix->packing = matrix->inputs % 2 ? SL_PACK_F16 : SL_PACK_BF16;
    for (int first = 0; first < matrix->outputs && matrix->packing != SL_PACK_F32;) {
        int count = SL_MIN(SL_PANEL, matrix->outputs - first);
        SL_TRY(source->read(source->context, first, count, rows, error));
        if (holds_exactly(matrix->packing, rows, (size_t)count * (size_t)matrix->inputs)) {
            first += count;
        } else {
            matrix->packing = matrix->packing == SL_PACK_BF16 ? SL_PACK_F16 : SL_PACK_F32;
            first = 0;
        }
    }
    return SL_OK;
}

#define SPECIALISED                                                                                          \
    static inline __attribute__((always_inline)) /* for a constant packing, which spares divisions */

/* Within its panel. */
SPECIALISED size_t index_of(const sl_matrix *matrix, sl_packing packing, int column, int input) {
    return matrix->screen
               ? (size_t)column * (size_t)matrix->inputs + sl_row_weight_index(packing, matrix->inputs, input)
               : sl_weight_index(packing, column, input);
}

/* The kernels count on weights within ±127, so -128 becomes -127. */
static void set_bytes(const sl_matrix *matrix, int output, int8_t *row) {
    const sl_matrix shape = *matrix; /* which no store can alias */
    int8_t *panel = (int8_t *)shape.panels + (size_t)(output / SL_PANEL) * shape.panel_bytes;
    int column = output % SL_PANEL, added = shape.rectified ? 0 : 128;
    for (int i = 0; i < shape.inputs; i++)
        row[i] = (int8_t)(SL_MAX(row[i], -127) + added);
    if (shape.rectified) {
        for (int i = 0; i < shape.inputs; i++)
            panel[sl_sparse_weight_index(column, i)] = row[i];
        return;
    }
    int lane = sl_inputs_per_lane(SL_PACK_INT8), whole = shape.inputs - shape.inputs % lane;
    for (int i = 0; i < whole; i += lane)
        memcpy(panel + index_of(&shape, SL_PACK_INT8, column, i), row + i, (size_t)lane);
    memcpy(panel + index_of(&shape, SL_PACK_INT8, column, whole), row + whole,
           (size_t)(shape.inputs - whole));
}

void sl_matrix_set_row(sl_matrix *matrix, int output, float *row) {
    const sl_matrix shape = *matrix; /* which no store can alias */
    void *panel = shape.panels + (size_t)(output / SL_PANEL) * shape.panel_bytes;
    int column = output % SL_PANEL;
    if (shape.packing == SL_PACK_F32)
        for (int i = 0; i < shape.inputs; i++)
            ((float *)panel)[index_of(&shape, SL_PACK_F32, column, i)] = row[i];
    else if (shape.packing == SL_PACK_F16)
        for (int i = 0; i < shape.inputs; i++)
            ((uint16_t *)panel)[index_of(&shape, SL_PACK_F16, column, i)] = truncate_to_f16(row[i]);
    else if (shape.packing == SL_PACK_BF16)
        for (int i = 0; i < shape.inputs; i++)
            ((uint16_t *)panel)[index_of(&shape, SL_PACK_BF16, column, i)] =
                (uint16_t)(sl_float_bits(row[i]) >> 16);
    else
        set_bytes(matrix, output, sl_round_weights(matrix, output, row));
}

bool sl_matrix_make_panels(sl_store *store, sl_matrix *matrix) {
    size_t panels = SL_DIVIDE_UP((size_t)matrix->outputs, SL_PANEL);
    if (matrix->packing == SL_PACK_INT8) {
        matrix->padded_inputs = SL_ROUND_UP(matrix->inputs, SL_GROUP);
        matrix->scales = sl_store_alloc(store, panels * SL_PANEL * sizeof(float));
        if (!matrix->scales)
            return false;
    }
    matrix->panel_bytes = (size_t)matrix->padded_inputs * SL_PANEL * sl_weight_size(matrix->packing);
    matrix->panels = sl_store_alloc(store, panels * matrix->panel_bytes);
    return matrix->panels != NULL;
}

sl_status sl_matrix_fill(sl_matrix *matrix, const sl_matrix_source *source, float *rows, sl_error *error) {
    size_t inputs = (size_t)matrix->inputs;
    int8_t *bytes = source->read_quantised ? (int8_t *)rows : NULL;
    for (int first = 0; first < matrix->outputs; first += SL_PANEL) {
        int count = SL_MIN(SL_PANEL, matrix->outputs - first);
        SL_TRY(bytes ? source->read_quantised(source->context, first, count, bytes, matrix->scales + first,
                                              error)
                     : source->read(source->context, first, count, rows, error));
        for (int i = 0; !bytes && i < count; i++)
            sl_matrix_set_row(matrix, first + i, rows + i * inputs);
        for (int i = 0; bytes && i < count; i++) {
            sl_measure_strands(matrix, bytes + i * inputs);
            set_bytes(matrix, first + i, bytes + i * inputs);
        }
    }
    return SL_OK;
}

sl_status sl_matrix_pack(sl_store *store, const sl_matrix_source *source, const sl_matrix **matrix,
                         sl_error *error) {
    SL_TRY(sl_kernels_check(error));
    sl_matrix *packed = sl_store_alloc(store, sizeof *packed);
    float *rows = packed ? malloc((size_t)source->inputs * SL_PANEL * sizeof *rows) : NULL;
    if (!rows)
        return sl_no_memory(error);
    sl_status status = sl_matrix_shape(packed, source, rows, error);
    if (status == SL_OK)
        status = sl_matrix_make_panels(store, packed) ? sl_matrix_fill(packed, source, rows, error)
                                                      : sl_no_memory(error);
    free(rows);
    *matrix = status == SL_OK ? packed : NULL;
    return status;
}

int sl_matrix_outputs(const sl_matrix *matrix) {
    return matrix->outputs;
}

int sl_matrix_inputs(const sl_matrix *matrix) {
    return matrix->inputs;
}

SPECIALISED void unpack_row(const sl_matrix *matrix, sl_packing packing, int row, float *out) {
    const char *panel = matrix->panels + (size_t)(row / SL_PANEL) * matrix->panel_bytes;
    float scale = packing == SL_PACK_INT8 ? matrix->scales[row] : 1;
    for (int i = 0; i < matrix->inputs; i++)
        out[i] = sl_weight_value(panel, packing, index_of(matrix, packing, row % SL_PANEL, i)) * scale;
}

void sl_matrix_row(const sl_matrix *matrix, int row, float *out) {
    if (matrix->packing == SL_PACK_BF16)
        unpack_row(matrix, SL_PACK_BF16, row, out);
    else if (matrix->packing == SL_PACK_F32)
        unpack_row(matrix, SL_PACK_F32, row, out);
    else if (matrix->packing == SL_PACK_F16)
        unpack_row(matrix, SL_PACK_F16, row, out);
    else
        unpack_row(matrix, SL_PACK_INT8, row, out);
    for (int i = 0; matrix->balanced && i < matrix->inputs; i++)
        out[i] = out[i] * matrix->screen->spreads[i] + matrix->screen->centres[i];
}
