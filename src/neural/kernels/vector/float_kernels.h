/* Puts every kernel of this folder into a table, but for int8's. */
#ifndef SL_NEURAL_KERNELS_VECTOR_FLOAT_KERNELS_H
#define SL_NEURAL_KERNELS_VECTOR_FLOAT_KERNELS_H

#include "neural/kernels/vector/attention.h"
#include "neural/kernels/vector/multiply_float.h"
#include "neural/kernels/vector/multiply_rows.h"
#include "neural/kernels/vector/multiply_sketch.h"
#include "neural/kernels/vector/multiply_sparse.h"
#include "neural/kernels/vector/nonzeros.h"
#include "neural/kernels/vector/rows.h"

static void use_float_kernels(sl_kernels *table) {
    table->multiply[SL_PACK_F32] = multiply_f32;
    table->multiply[SL_PACK_F16] = multiply_f16;
    table->multiply[SL_PACK_BF16] = multiply_bf16;
    table->multiply_sparse[SL_PACK_F32] = sparse_f32;
    table->multiply_sparse[SL_PACK_F16] = sparse_f16;
    table->multiply_sparse[SL_PACK_BF16] = sparse_bf16;
    table->multiply_rows[SL_PACK_F32] = by_rows_f32;
    table->multiply_rows[SL_PACK_F16] = by_rows_f16;
    table->multiply_rows[SL_PACK_BF16] = by_rows_bf16;
    table->multiply_sketch = multiply_sketch;
    table->list_nonzeros = list_nonzeros;
    table->reaching = reaching;
    table->largest = largest_value;
    table->sum_exp = sum_exp;
    table->activate = activate;
    table->norm = norm;
    table->score = score;
    table->softmax = softmax;
    table->blend = blend;
    table->closeness = closeness;
}

#endif
