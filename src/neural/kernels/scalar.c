/* The reference kernels: plain C that says what the vector ones must compute. */
#include "neural/kernels/tables.h"

#include <float.h>
#include <math.h>

static void finish_row(const sl_panel_product *product, int row, const float *sums) {
    float *out = product->out + (size_t)row * product->out_stride;
    for (int column = 0; column < SL_PANEL; column++) {
        float value = sums[column] + (product->bias ? product->bias[column] : 0);
        if (product->accumulate)
            value += out[column];
        out[column] = product->relu && value < 0 ? 0 : value;
    }
}

static inline void multiply_floats(const sl_panel_product *product, sl_packing packing) {
    for (int row = 0; row < product->rows; row++) {
        const float *in = product->in + (size_t)row * product->in_stride;
        float sums[SL_PANEL] = {0};
        for (int input = 0; input < product->inputs; input++)
            for (int column = 0; column < SL_PANEL; column++)
                sums[column] += in[input] * sl_weight_at(product->panel, packing, column, input);
        finish_row(product, row, sums);
    }
}

static void multiply_f32(const sl_panel_product *product) {
    multiply_floats(product, SL_PACK_F32);
}

static void multiply_f16(const sl_panel_product *product) {
    multiply_floats(product, SL_PACK_F16);
}

static void multiply_bf16(const sl_panel_product *product) {
    multiply_floats(product, SL_PACK_BF16);
}

static void multiply_int8(const sl_panel_product *product) {
    int group_count = product->inputs / SL_GROUP;
    for (int row = 0; row < product->rows; row++) {
        float sums[SL_PANEL] = {0};
        for (int column = 0; column < SL_PANEL; column++) {
            for (int g = 0; g < group_count; g++) {
                const sl_quantised_group *group = &product->groups[row * group_count + g];
                int32_t sum = 0;
                for (int i = 0; i < SL_GROUP; i++)
                    sum += group->values[i] *
                           (int)sl_weight_at(product->panel, SL_PACK_INT8, column, g * SL_GROUP + i);
                sums[column] += (float)sum * group->scale;
            }
            sums[column] *= product->scales[column];
        }
        finish_row(product, row, sums);
    }
}

static inline void sparse(const sl_panel_product *product, sl_packing packing) {
    for (int row = 0; row < product->rows; row++) {
        const sl_sparse_row *in = &product->sparse[row];
        float sums[SL_PANEL] = {0};
        for (const int32_t *input = in->inputs; input < in->inputs + in->count; input++)
            for (int column = 0; column < SL_PANEL; column++)
                sums[column] += product->in[(size_t)row * product->in_stride + *input] *
                                sl_weight_at(product->panel, packing, column, *input);
        finish_row(product, row, sums);
    }
}

static void sparse_f32(const sl_panel_product *product) {
    sparse(product, SL_PACK_F32);
}

static void sparse_f16(const sl_panel_product *product) {
    sparse(product, SL_PACK_F16);
}

static void sparse_bf16(const sl_panel_product *product) {
    sparse(product, SL_PACK_BF16);
}

static void sparse_int8(const sl_panel_product *product) {
    const int8_t *weights = product->panel;
    for (int row = 0; row < product->rows; row++) {
        const sl_sparse_row *in = &product->sparse[row];
        float sums[SL_PANEL] = {0};
        for (int i = 0; i < in->count; i++)
            for (int column = 0; column < SL_PANEL; column++)
                sums[column] +=
                    (float)(in->values[i] * weights[sl_sparse_weight_index(column, in->inputs[i])]) *
                    in->scales[i / SL_NONZERO_GROUP];
        for (int column = 0; column < SL_PANEL; column++)
            sums[column] *= product->scales[column];
        finish_row(product, row, sums);
    }
}

static inline void by_rows(const sl_row_product *product, sl_packing packing) {
    int inputs = product->inputs;
    for (size_t row = 0; row < (size_t)product->rows; row++)
        for (int i = 0; i < product->count; i++) {
            size_t first = (size_t)product->outputs[i] * (size_t)inputs;
            double sum = 0;
            for (int input = 0; input < inputs; input++)
                sum += (double)product->in[row * product->in_stride + input] *
                       sl_weight_value(product->weights, packing,
                                       first + sl_row_weight_index(packing, inputs, input));
            product->out[row * product->out_stride + i] = (float)sum;
        }
}

static void by_rows_f32(const sl_row_product *product) {
    by_rows(product, SL_PACK_F32);
}

static void by_rows_f16(const sl_row_product *product) {
    by_rows(product, SL_PACK_F16);
}

static void by_rows_bf16(const sl_row_product *product) {
    by_rows(product, SL_PACK_BF16);
}

static void by_rows_int8(const sl_row_product *product) {
    size_t inputs = (size_t)product->inputs;
    for (size_t row = 0; row < (size_t)product->rows; row++)
        for (int i = 0; i < product->count; i++) {
            size_t output = (size_t)product->outputs[i];
            float total = 0;
            for (size_t first = 0; first < inputs; first += SL_GROUP) {
                const sl_quantised_group *group = &product->groups[(row * inputs + first) / SL_GROUP];
                int32_t sum = 0;
                for (size_t k = 0; k < SL_GROUP; k++)
                    sum += group->values[k] *
                           (int)sl_weight_value(product->weights, SL_PACK_INT8, output * inputs + first + k);
                total += (float)sum * group->scale;
            }
            product->out[row * product->out_stride + i] = total * product->scales[output];
        }
}

static void multiply_sketch(const sl_sketch_product *product) {
    for (size_t row = 0; row < (size_t)product->rows; row++)
        for (int column = 0; column < SL_PANEL; column++) {
            const sl_sketch_input *in = &product->in[row];
            int sum = 0;
            for (int input = 0; input < product->inputs; input += 2)
                sum += in->tables[input / 2]
                           .entries[product->panel[sl_sketch_index(column, input)] >> 2 * (input % 4) & 15];
            product->out[row * product->out_stride + column] =
                ((float)sum * in->step + in->base) * product->scales[column] + product->bias[column];
        }
}

static void list_nonzeros(const float *in, int count, sl_sparse_row *row) {
    row->count = 0;
    for (int i = 0; i < count; i++)
        if (!(in[i] < FLT_MIN))
            row->inputs[row->count++] = i;
    memset(row->inputs + row->count, 0, SL_NONZEROS_SPARE * sizeof *row->inputs);
    for (int first = 0; row->values && first < row->count; first += SL_NONZERO_GROUP) {
        float group[SL_NONZERO_GROUP] = {0}, largest = 1e-30F;
        for (int i = 0; i < SL_NONZERO_GROUP && first + i < row->count; i++)
            largest = fmaxf(largest, group[i] = in[row->inputs[first + i]]);
        row->scales[first / SL_NONZERO_GROUP] = largest * (1.0F / 127);
        for (int i = 0; i < SL_NONZERO_GROUP; i++)
            row->values[first + i] = (int8_t)lrintf(group[i] * (127 / largest));
    }
}

static uint64_t reaching(const float *values, const float *bonuses, float factor, float least, int count) {
    uint64_t bits = 0;
    for (int i = 0; i < count; i++)
        bits |= (uint64_t) !(values[i] + factor * bonuses[i] < least) << i;
    return bits;
}

static void quantise(const float *in, int count, float strand_norm, sl_quantised_group *out) {
    (void)strand_norm;
    for (; count > 0; count -= SL_GROUP, in += SL_GROUP, out++) {
        int size = count < SL_GROUP ? count : SL_GROUP;
        float largest = 1e-30F;
        for (int i = 0; i < size; i++)
            largest = fmaxf(largest, fabsf(in[i]));
        *out = (sl_quantised_group){.scale = largest / 127};
        for (int i = 0; i < size; i++) {
            out->values[i] = (int8_t)lrintf(in[i] * (127 / largest));
            out->offset -= 128 * out->values[i];
            out->scale += in[i] * 0; /* NaN, which the maximum lost */
        }
    }
}

static float largest_value(const float *values, int count) {
    float largest = -INFINITY;
    for (int i = 0; i < count; i++)
        largest = fmaxf(largest, values[i]);
    return largest;
}

static float sum_exp(const float *values, int count, float *largest) {
    *largest = largest_value(values, count);
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += expf(values[i] - *largest);
    return (float)sum;
}

static float activated(float x, sl_activation activation) {
    switch (activation) {
    case SL_RELU:
        return x < 0 ? 0 : x;
    case SL_GELU:
        return 0.5F * x * (1 + erff(x * (float)M_SQRT1_2));
    case SL_GELU_TANH:
        return 0.5F * x * (1 + tanhf(0.7978845608F * (x + 0.044715F * x * x * x)));
    case SL_SWISH:
        return x / (1 + expf(-x));
    case SL_SIGMOID:
        return 1 / (1 + expf(-x));
    case SL_TANH:
        return tanhf(x);
    default:
        return x;
    }
}

static void activate(float *values, int count, sl_activation activation) {
    for (int i = 0; i < count; i++)
        values[i] = activated(values[i], activation);
}

static void norm(const float *in, const float *gain, const float *bias, float epsilon, int count,
                 float *out) {
    double mean = 0, squares = 0;
    for (int i = 0; bias && i < count; i++)
        mean += in[i];
    mean /= count;
    for (int i = 0; i < count; i++)
        squares += (in[i] - mean) * (in[i] - mean);
    double scale = 1 / sqrt(squares / count + epsilon);
    for (int i = 0; i < count; i++)
        out[i] = (float)((in[i] - mean) * scale) * gain[i] + (bias ? bias[i] : 0);
}

static void score(const float *query, const sl_vectors *keys, int count, float scale, float *scores) {
    for (int i = 0; i < count; i++) {
        const float *key = sl_vector_at(keys, i);
        double sum = 0;
        for (int j = 0; j < keys->width; j++)
            sum += query[j] * key[j];
        scores[i] = (float)sum * scale;
    }
}

static void softmax(float *values, int count) {
    float largest, sum = sum_exp(values, count, &largest);
    for (int i = 0; i < count; i++)
        values[i] = expf(values[i] - largest) / sum;
}

static void blend(const float *weights, const sl_vectors *values, int count, float *context) {
    memset(context, 0, (size_t)values->width * sizeof *context);
    for (int i = 0; i < count; i++) {
        const float *value = sl_vector_at(values, i);
        for (int j = 0; j < values->width; j++)
            context[j] += weights[i] * value[j];
    }
}

static float closeness(const float *part, bool centre, const float *gain, const float *whole, int count) {
    double mean = 0, sum = 0;
    for (int i = 0; centre && i < count; i++)
        mean += part[i];
    mean /= count;
    for (int i = 0; i < count; i++)
        sum += fabsf(whole[i]) - fabs(whole[i] - (part[i] - mean) * gain[i]);
    return (float)sum;
}

void sl_kernels_scalar(sl_kernels *table) {
    *table = (sl_kernels){
        .name = table->name,
        .multiply = {multiply_f32, multiply_f16, multiply_bf16, multiply_int8},
        .multiply_sparse = {sparse_f32, sparse_f16, sparse_bf16, sparse_int8},
        .multiply_rows = {by_rows_f32, by_rows_f16, by_rows_bf16, by_rows_int8},
        .multiply_sketch = multiply_sketch,
        .list_nonzeros = list_nonzeros,
        .reaching = reaching,
        .quantise = quantise,
        .largest = largest_value,
        .sum_exp = sum_exp,
        .activate = activate,
        .norm = norm,
        .score = score,
        .softmax = softmax,
        .blend = blend,
        .closeness = closeness,
    };
}
