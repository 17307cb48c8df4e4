/* How weights and quantised inputs lie in memory. It is the same for every instruction set. */
#ifndef SL_NEURAL_KERNELS_PANEL_H
#define SL_NEURAL_KERNELS_PANEL_H

#include "base/elements.h"
#include "searchlight/types.h"

/* A panel holds the weights of this many outputs, input by input, so that it is read as one stream. */
enum {
    SL_PANEL = 64
};

typedef enum {
    SL_PACK_F32,
    SL_PACK_F16,
    SL_PACK_BF16, /* two inputs share a 32-bit lane: a shift or a mask widens either */
    SL_PACK_INT8, /* four inputs share one, as dot-product instructions take them; each has 128 added */
    SL_PACKING_COUNT,
} sl_packing;

static inline int sl_inputs_per_lane(sl_packing packing) {
    return packing == SL_PACK_INT8 ? 4 : packing == SL_PACK_BF16 ? 2 : 1;
}

static inline size_t sl_weight_size(sl_packing packing) {
    return packing == SL_PACK_F32 ? 4 : packing == SL_PACK_INT8 ? 1 : 2;
}

static inline size_t sl_weight_index(sl_packing packing, int column, int input) {
    size_t lane = (size_t)sl_inputs_per_lane(packing);
    return ((size_t)input / lane * SL_PANEL + (size_t)column) * lane + (size_t)input % lane;
}

/* An int8 weight comes without its scale. */
static inline float sl_weight_value(const void *panel, sl_packing packing, size_t index) {
    switch (packing) {
    case SL_PACK_F32:
        return ((const float *)panel)[index];
    case SL_PACK_F16:
        return sl_float_from_f16(((const uint16_t *)panel)[index]);
    case SL_PACK_BF16:
        return sl_float_from_bf16(((const uint16_t *)panel)[index]);
    default:
        return (float)(((const uint8_t *)panel)[index] - 128);
    }
}

static inline float sl_weight_at(const void *panel, sl_packing packing, int column, int input) {
    return sl_weight_value(panel, packing, sl_weight_index(packing, column, input));
}

/* A row is scaled group by group, because T5 has a few inputs thousands of times the size of the rest.
 * A product may add a run's terms in two sums of 16 bits: its strands, which take the pairs of inputs in
 * turn. */
enum {
    SL_GROUP = 128,
    SL_RUN = 64
};

typedef struct {
    int8_t values[SL_GROUP]; /* within ±127; zero past the row's end */
    float scale;
    /* -128 times their sum, which cancels what the weights have added. */
    int32_t offset;
    int32_t strand_offsets[SL_GROUP / SL_RUN]; /* the same for each strand, if the table's product needs it */
} sl_quantised_group;

static inline int sl_group_count(int inputs) {
    return (inputs + SL_GROUP - 1) / SL_GROUP;
}

enum {
    SL_NONZEROS_AHEAD = 12, /* a product fetches the weights of the input that is this far ahead */
    SL_NONZEROS_SPARE = 32, /* so this many more follow a row's own, all of input 0 */
    SL_NONZERO_GROUP = 32,  /* share a scale */
};

/* The inputs of a row that are not zero. None is negative. */
typedef struct {
    int32_t *inputs;
    int count;
    int8_t *values; /* rounded, for int8 weights, or NULL; zeros fill the last group */
    float *scales;
} sl_sparse_row;

/* For a sparse product, int8 weights lie input by input, with nothing added. Four inputs' lines are
 * interleaved sixteen bytes at a time, which leaves the outputs in order. */
static inline size_t sl_sparse_weight_index(int column, int input) {
    return (size_t)input * SL_PANEL + (size_t)(column % 16 / 4 * 16 + column / 16 * 4 + column % 4);
}

/* out[rows][SL_PANEL] = in * panel + bias. Each output is one sum, in the order of the inputs. */
typedef struct {
    const void *panel;
    size_t panel_bytes; /* the next panel follows, and is fetched ahead */
    int inputs;         /* even for bf16; whole groups for int8 */
    int rows;
    const float *in; /* [rows][in_stride] */
    size_t in_stride;
    const sl_quantised_group *groups; /* [rows][inputs / SL_GROUP]: int8's input */
    const sl_sparse_row *sparse;      /* [rows]: the input of a sparse product */
    const float *scales;              /* [SL_PANEL], of int8 weights */
    const float *bias;                /* [SL_PANEL] or NULL */
    float *out;                       /* [rows][out_stride] */
    size_t out_stride;
    bool accumulate, relu;
} sl_panel_product;

/* Weights may instead lie output by output, for products with a few outputs of many. In bf16, the two halves
 * of such a row share their lanes. */
enum {
    SL_ROW_INPUTS = 32, /* divides the number of inputs */
    SL_ROW_OUTPUTS = 4, /* divides the number of outputs in a product */
    SL_ROW_AHEAD = 12,
};

static inline size_t sl_row_weight_index(sl_packing packing, int inputs, int input) {
    int half = inputs / 2;
    return (size_t)(packing != SL_PACK_BF16 ? input : input < half ? 2 * input : 2 * (input - half) + 1);
}

/* out[row][i] = in[row] · weights[outputs[i]] */
typedef struct {
    const char *weights; /* [any][inputs], in any packing; whole groups for int8 */
    int inputs;
    const int32_t *outputs; /* [count + SL_ROW_AHEAD]; the last few are only fetched */
    int count, rows;
    const float *in; /* [rows][in_stride] */
    size_t in_stride;
    float *out; /* [rows][out_stride] */
    size_t out_stride;
    const sl_quantised_group *groups; /* [rows][inputs / SL_GROUP]: int8's input */
    const float *scales;              /* [any], of int8 weights */
} sl_row_product;

/* A sketch has weights of two bits, 0 to 3, which are multiplied by looking them up, two at a time. A line of
 * its panel holds a byte for each output: four inputs' weights, from the lowest bits up. */
enum {
    SL_SKETCH_RUN = 32 /* inputs whose entries are added in a byte; it divides the number of inputs */
};

static inline size_t sl_sketch_index(int column, int input) {
    return (size_t)input / 4 * SL_PANEL + (size_t)column % (SL_PANEL / 4) * 4 +
           (size_t)column / (SL_PANEL / 4);
}

/* What two inputs give with each value of their four bits. */
typedef struct {
    uint8_t entries[16];
} sl_sketch_table;

typedef struct {
    const sl_sketch_table *tables; /* [inputs / 2]; no run's entries add up to more than 255 */
    float step, base;
} sl_sketch_input;

/* out[row][column] = (the sum of entries * step + base) * scale + bias */
typedef struct {
    const uint8_t *panel;
    int inputs; /* at most 8,192, so that the sum fits 16 bits */
    int rows;
    const sl_sketch_input *in;  /* [rows] */
    const float *scales, *bias; /* [SL_PANEL] */
    float *out;                 /* [rows][out_stride] */
    size_t out_stride;
} sl_sketch_product;

#endif
