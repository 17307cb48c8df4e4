/* The table of kernels. The scalar ones are the reference; each instruction set overrides what it can.
 * For one table, an output's bits depend only on its own inputs: every sum runs in a fixed order. */
#ifndef SL_NEURAL_KERNELS_KERNELS_H
#define SL_NEURAL_KERNELS_KERNELS_H

#include "neural/kernels/panel.h"

typedef enum {
    SL_IDENTITY,
    SL_RELU,
    SL_GELU, /* by erf */
    SL_GELU_TANH,
    SL_SWISH,
    SL_SIGMOID,
    SL_TANH,
} sl_activation;

/* Vector i is at rows[i] + offset when `rows` is given, else at base + i * stride. */
typedef struct {
    const float *base;
    size_t stride;
    const float *const *rows;
    size_t offset;
    int width;
    size_t ahead; /* a hint: from each vector to one that will soon be read and is not in cache */
} sl_vectors;

static inline const float *sl_vector_at(const sl_vectors *vectors, int index) {
    return vectors->rows ? vectors->rows[index] + vectors->offset
                         : vectors->base + (size_t)index * vectors->stride;
}

enum {
    SL_REACHING_BITS = 64
};

typedef struct {
    const char *name;
    void (*multiply[SL_PACKING_COUNT])(const sl_panel_product *product);
    /* The same for the inputs that `sparse` lists. */
    void (*multiply_sparse[SL_PACKING_COUNT])(const sl_panel_product *product);
    /* In int8 it gives the same bits as `multiply`. */
    void (*multiply_rows[SL_PACKING_COUNT])(const sl_row_product *product);
    void (*multiply_sketch)(const sl_sketch_product *product);
    /* One row, to sl_group_count(count) groups. `strand_norm` is the longest Euclidean length of a strand of
     * the weights that it will meet. */
    void (*quantise)(const float *in, int count, float strand_norm, sl_quantised_group *out);
    /* Of a ReLU's outputs: fills `row`, whose arrays have room for SL_NONZEROS_SPARE more than all. */
    void (*list_nonzeros)(const float *in, int count, sl_sparse_row *row);
    /* Bit i is set unless values[i] + factor * bonuses[i] < least. */
    uint64_t (*reaching)(const float *values, const float *bonuses, float factor, float least,
                         int count /* at most SL_REACHING_BITS */);
    float (*largest)(const float *values, int count);
    /* The sum of exp(value - *largest). */
    float (*sum_exp)(const float *values, int count, float *largest);
    void (*activate)(float *values, int count, sl_activation activation);
    /* out = (in - mean) / deviation * gain + bias; with no bias, the RMS norm. `out` may be `in`. */
    void (*norm)(const float *in, const float *gain, const float *bias, float epsilon, int count, float *out);
    /* scores[i] = scale * query · keys[i] */
    void (*score)(const float *query, const sl_vectors *keys, int count, float scale, float *scores);
    /* In place. -INFINITY gets a weight of exactly 0. */
    void (*softmax)(float *values, int count);
    /* context = sum of weights[i] * values[i] */
    void (*blend)(const float *weights, const sl_vectors *values, int count, float *context);
    /* How much nearer to `whole` than zero a part of it is, in the L1 norm, once centred and times `gain`. */
    float (*closeness)(const float *part, bool centre, const float *gain, const float *whole, int count);
} sl_kernels;

/* The best table for this processor, or the one that SEARCHLIGHT_KERNELS names. */
const sl_kernels *sl_kernels_get(void);
/* Fails when SEARCHLIGHT_KERNELS names a table that this processor cannot run. */
sl_status sl_kernels_check(sl_error *error);
/* Every table that this processor can run, from the scalar one to the best. */
const sl_kernels *sl_kernels_all(int *count);

#endif
