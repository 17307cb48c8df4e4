/* The two products of attention: a query against keys, and weights against values. */
#ifndef SL_NEURAL_KERNELS_VECTOR_ATTENTION_H
#define SL_NEURAL_KERNELS_VECTOR_ATTENTION_H

#include "neural/kernels/vector/simd.h"

/* Nearly every published model has heads of one of these sizes; knowing it keeps a query in registers. */
enum {
    USUAL_WIDTH = 64,
    SMALL_WIDTH = 48,
    TINY_WIDTH = 32,
    BLEND_VECTORS = USUAL_WIDTH / LANES
};

INLINE void fetch_later_vector(const sl_vectors *vectors, const float *vector, int width) {
    if (!vectors->ahead)
        return;
    UNROLLED
    for (int at = 0; at < USUAL_WIDTH; at += 16)
        if (at < width)
            __builtin_prefetch(vector + vectors->ahead + at, 0, 2);
}

INLINE void score_four(const float *query, const sl_vectors *keys, const int *indices, int width, float scale,
                       float *scores) {
    vec sums[4];
    UNROLLED
    for (int i = 0; i < 4; i++) {
        const float *key = sl_vector_at(keys, indices[i]);
        fetch_later_vector(keys, key, width);
        sums[i] = v_all(0);
        _Pragma("GCC unroll 8") for (int at = 0; at < width; at += LANES) sums[i] =
            v_fma(v_load_some(query + at, width - at, 0), v_load_some(key + at, width - at, 0), sums[i]);
    }
    v_sum_four(sums, scale, scores);
}

INLINE void score_width(const float *restrict query, const sl_vectors keys, int count, int width, float scale,
                        float *restrict scores) {
    if (count < 4) {
        float four[4];
        score_four(query, &keys, (int[]){0, count / 2, count - 1, 0}, width, scale, four);
        memcpy(scores, four, (size_t)count * sizeof *scores);
        return;
    }
    for (int next = 0; next < count; next += 4) {
        int i = next + 4 <= count ? next : count - 4; /* the last four may overlap those before */
        score_four(query, &keys, (int[]){i, i + 1, i + 2, i + 3}, width, scale, scores + i);
    }
}

static void score(const float *query, const sl_vectors *keys, int count, float scale, float *scores) {
    if (keys->width == USUAL_WIDTH)
        score_width(query, *keys, count, USUAL_WIDTH, scale, scores);
    else if (keys->width == SMALL_WIDTH)
        score_width(query, *keys, count, SMALL_WIDTH, scale, scores);
    else if (keys->width == TINY_WIDTH)
        score_width(query, *keys, count, TINY_WIDTH, scale, scores);
    else
        score_width(query, *keys, count, keys->width, scale, scores);
}

INLINE void add_value(const float *weights, const sl_vectors *values, int index, int at, int vectors,
                      int left, vec *sums) {
    const float *value = sl_vector_at(values, index) + at;
    fetch_later_vector(values, value, vectors * LANES);
    UNROLLED
    for (int v = 0; v < vectors; v++)
        sums[v] = v_fma(v_all(weights[index]), v_load_some(value + v * LANES, left, 0), sums[v]);
}

/* With few vectors each sum would wait for its last addition, so the odd values get sums of their own. */
INLINE void blend_part(const float *weights, const sl_vectors values, int count, int at, int vectors,
                       int left, float *context) {
    const bool paired = vectors <= 4;
    vec sums[BLEND_VECTORS], odd[BLEND_VECTORS];
    UNROLLED
    for (int v = 0; v < vectors; v++)
        sums[v] = odd[v] = v_all(0);
    int i = 0;
    for (; paired && i + 2 <= count; i += 2) {
        add_value(weights, &values, i, at, vectors, left, sums);
        add_value(weights, &values, i + 1, at, vectors, left, odd);
    }
    for (; i < count; i++)
        add_value(weights, &values, i, at, vectors, left, sums);
    UNROLLED
    for (int v = 0; v < vectors; v++)
        v_store_some(context + at + v * LANES, left, paired ? sums[v] + odd[v] : sums[v]);
}

static void blend(const float *weights, const sl_vectors *values, int count, float *context) {
    int at = 0;
    for (; at + USUAL_WIDTH <= values->width; at += USUAL_WIDTH)
        blend_part(weights, *values, count, at, BLEND_VECTORS, LANES, context);
    if (values->width - at == SMALL_WIDTH)
        blend_part(weights, *values, count, at, SMALL_WIDTH / LANES, LANES, context);
    else if (values->width - at == TINY_WIDTH)
        blend_part(weights, *values, count, at, TINY_WIDTH / LANES, LANES, context);
    else
        for (; at < values->width; at += LANES)
            blend_part(weights, *values, count, at, 1, values->width - at, context);
}

#endif
