#include "neural/search/sampling.h"

#include "base/numbers.h"
#include "neural/kernels/kernels.h"

#include <math.h>

/* SplitMix64's output function (Steele, Lea and Flood 2014). */
static uint64_t scramble(uint64_t bits) {
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

uint64_t sl_key_mix(uint64_t key, uint64_t value) {
    const uint64_t golden = 0x9e3779b97f4a7c15;
    return scramble(scramble(key + golden) + (value + 1) * golden);
}

static double total(const float *chances, int count) {
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += chances[i];
    return sum;
}

/* Its bits, turned so that they sort as the floats do. */
static uint32_t rank_of(float value) {
    uint32_t bits = sl_float_bits(value);
    return bits >> 31 ? ~bits : bits | 1U << 31;
}

/* Keeps the fewest of the largest values that make up `wanted`, by their sum or else by their number, and any
 * that tie with the last. That last one is found a byte at a time, which needs no sorting. */
static void keep_largest(float *values, int count, double wanted, bool by_sum, float dropped) {
    uint32_t last = 0, known = 0;
    for (int shift = 24; shift >= 0; known |= 0xffU << shift, shift -= 8) {
        double amounts[256] = {0};
        for (int i = 0; i < count; i++) {
            uint32_t rank = rank_of(values[i]);
            if ((rank & known) == last)
                amounts[rank >> shift & 0xff] += by_sum ? values[i] : 1;
        }
        uint32_t byte = 0xff;
        for (; byte > 0 && amounts[byte] < wanted; byte--)
            wanted -= amounts[byte];
        last |= byte << shift;
    }
    for (int i = 0; i < count; i++)
        values[i] = rank_of(values[i]) < last ? dropped : values[i];
}

void sl_sampling_weigh(const sl_sampling *sampling, float *scores, int count) {
    float best = -INFINITY;
    for (int i = 0; i < count; i++)
        best = SL_MAX(best, scores[i]);
    if (sampling->top_k < count)
        keep_largest(scores, count, sampling->top_k, false, -INFINITY);
    for (int i = 0; i < count; i++)
        scores[i] = (scores[i] - best) / sampling->temperature;
    sl_kernels_get()->softmax(scores, count);
    if (sampling->top_p < 1)
        keep_largest(scores, count, sampling->top_p * total(scores, count), true, 0);
}

int32_t sl_sampling_draw(const float *chances, int count, uint64_t key) {
    double left = (double)(key >> 11) * 0x1p-53 * total(chances, count);
    int32_t drawn = 0;
    for (int i = 0; i < count && left >= 0; i++)
        if (chances[i] > 0) {
            drawn = i;
            left -= chances[i];
        }
    return drawn;
}
