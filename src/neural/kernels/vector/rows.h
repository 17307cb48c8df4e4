/* Kernels over one row: activations, norms and the parts of softmax. */
#ifndef SL_NEURAL_KERNELS_VECTOR_ROWS_H
#define SL_NEURAL_KERNELS_VECTOR_ROWS_H

#include "neural/kernels/vector/simd.h"

#include <math.h>

INLINE vec v_sigmoid(vec x) {
    vec e = v_exp(-v_abs(x));
    return v_select(x < 0, e, v_all(1)) / (e + 1);
}

INLINE vec v_tanh(vec x) {
    vec e = v_exp(v_abs(x) * -2), size = (1 - e) / (1 + e);
    return v_select(x < 0, -size, size);
}

/* The normal distribution's tail, as a polynomial in t times exp(-x²/2): a minimax fit that is within 5e-9.
 * The textbook's five terms are within 1e-7, but their error has one sign for many inputs, and adds up over a
 * layer. */
INLINE vec v_gelu(vec x) {
    vec t = 1 / v_fma(v_abs(x), v_all(0.25F), v_all(1));
    vec series = v_fma(t, v_all(-0.0889020711F), v_all(0.327586055F));
    series = v_fma(t, series, v_all(-0.236809239F));
    series = v_fma(t, series, v_all(0.246731669F));
    series = v_fma(t, series, v_all(0.0467479713F));
    series = v_fma(t, series, v_all(0.104796275F));
    series = v_fma(t, series, v_all(0.0998493358F));
    vec tail = t * series * v_exp(x * x * -0.5F);
    return x * v_select(x < 0, tail, 1 - tail);
}

INLINE vec v_activated(vec x, sl_activation activation) {
    switch (activation) {
    case SL_RELU:
        return v_max(v_all(0), x);
    case SL_GELU:
        return v_gelu(x);
    case SL_GELU_TANH:
        return x * v_sigmoid(v_fma(x * x * 0.044715F, x, x) * (2 * 0.7978845608F));
    case SL_SWISH:
        return x * v_sigmoid(x);
    case SL_SIGMOID:
        return v_sigmoid(x);
    case SL_TANH:
        return v_tanh(x);
    default:
        return x;
    }
}

static void activate(float *values, int count, sl_activation activation) {
    for (int i = 0; i < count; i += LANES)
        v_store_some(values + i, count - i, v_activated(v_load_some(values + i, count - i, 0), activation));
}

/* The sum of each value less `centre`, or of the squares of those. Four sums are kept, so that none waits. */
INLINE float sum_about(const float *values, int count, float centre, bool squared) {
    vec sums[4] = {0};
    int i = 0;
    for (; i + 4 * LANES <= count; i += 4 * LANES) {
        UNROLLED
        for (int k = 0; k < 4; k++) {
            vec x = v_load(values + i + k * LANES) - centre;
            sums[k] = squared ? v_fma(x, x, sums[k]) : sums[k] + x;
        }
    }
    for (; i < count; i += LANES) {
        vec x = v_load_some(values + i, count - i, centre) - centre;
        sums[0] = squared ? v_fma(x, x, sums[0]) : sums[0] + x;
    }
    return v_sum(sums[0] + sums[1] + (sums[2] + sums[3]));
}

INLINE float mean_of(const float *values, int count) {
    return sum_about(values, count, 0, false) / (float)count;
}

static float closeness(const float *part, bool centre, const float *gain, const float *whole, int count) {
    float mean = centre ? mean_of(part, count) : 0;
    vec sums = v_all(0);
    for (int i = 0; i < count; i += LANES) {
        int left = count - i;
        vec y = v_load_some(whole + i, left, 0);
        sums +=
            v_abs(y) - v_abs(y - (v_load_some(part + i, left, 0) - mean) * v_load_some(gain + i, left, 0));
    }
    return v_sum(sums);
}

INLINE void scale_some(const float *in, const float *gain, const float *bias, float mean, float scale, int at,
                       int left, float *out) {
    vec x = (v_load_some(in + at, left, 0) - mean) * scale * v_load_some(gain + at, left, 0);
    v_store_some(out + at, left, bias ? x + v_load_some(bias + at, left, 0) : x);
}

static void norm(const float *in, const float *gain, const float *bias, float epsilon, int count,
                 float *out) {
    float mean = bias ? mean_of(in, count) : 0;
    float scale = 1 / sqrtf(sum_about(in, count, mean, true) / (float)count + epsilon);
    int whole = count / LANES * LANES;
    for (int i = 0; i < whole; i += LANES)
        scale_some(in, gain, bias, mean, scale, i, LANES, out);
    if (whole < count)
        scale_some(in, gain, bias, mean, scale, whole, count - whole, out);
}

INLINE float largest_of(const float *values, int count) {
    int whole = count / LANES * LANES, i = 0;
    vec largest = v_load_first(values + whole, count - whole, -INFINITY);
    for (; i + 4 * LANES <= whole; i += 4 * LANES)
        largest =
            v_max(largest, v_max(v_max(v_load(values + i), v_load(values + i + LANES)),
                                 v_max(v_load(values + i + 2 * LANES), v_load(values + i + 3 * LANES))));
    for (; i < whole; i += LANES)
        largest = v_max(largest, v_load(values + i));
    return v_largest(largest);
}

static float largest_value(const float *values, int count) {
    return largest_of(values, count);
}

/* sums + exp(x) for x <= 0, in half the time of v_exp: a minimax fit within 1e-7, in a short chain. It is
 * only for sums that hold a 1, in which the larger errors of very small terms vanish. NaN stays NaN. */
INLINE vec add_exp(vec sums, vec x) {
    const float rounder = 0x1.8p23F + 127;
    vec power = v_max(v_all(-100), x * 1.44269504F), shifted = power + rounder;
    vec r = power - (shifted - rounder), squared = r * r;
    vec low = v_fma(r, v_all(0.693146978F), v_all(1));
    vec middle = v_fma(r, v_all(0.0555073375F), v_all(0.240222421F));
    vec high = v_fma(r, v_all(0.00132647273F), v_all(0.00967151305F));
    return v_fma(v_fma(v_fma(high, squared, middle), squared, low), (vec)((uvec)shifted << 23), sums);
}

static float sum_exp(const float *values, int count, float *largest) {
    float top = *largest = largest_of(values, count);
    int whole = count / LANES * LANES;
    vec sums = v_all(0);
    for (int i = 0; i < whole; i += LANES)
        sums = add_exp(sums, v_load(values + i) - top);
    if (whole < count)
        sums = add_exp(sums, v_load_first(values + whole, count - whole, -INFINITY) - top);
    return v_sum(sums);
}

static uint64_t reaching(const float *values, const float *bonuses, float factor, float least, int count) {
    uint64_t bits = 0;
    if (count < SL_REACHING_BITS) {
        for (int i = 0; i < count; i++)
            bits |= (uint64_t) !(values[i] + factor * bonuses[i] < least) << i;
        return bits;
    }
    UNROLLED
    for (int i = 0; i < SL_REACHING_BITS; i += LANES)
        bits |= (uint64_t)v_not_below(v_load(values + i) + factor * v_load(bonuses + i), v_all(least)) << i;
    return bits;
}

static void softmax(float *values, int count) {
    float top = largest_of(values, count);
    int whole = count / LANES * LANES;
    /* The last lanes wait in a register: a load just after a masked store stalls. */
    vec last = v_exp(v_load_first(values + whole, count - whole, -INFINITY) - top), sums = last;
    for (int i = 0; i < whole; i += LANES) {
        vec e = v_exp(v_load(values + i) - top);
        v_store(values + i, e);
        sums += e;
    }
    float share = 1 / v_sum(sums);
    for (int i = 0; i < whole; i += LANES)
        v_store(values + i, v_load(values + i) * share);
    v_store_first(values + whole, count - whole, last * share);
}

#endif
