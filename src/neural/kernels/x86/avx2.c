/* AVX2 multiplies bytes only in pairs, into 16 bits, and widening those costs as much as multiplying. So four
 * lanes' products are added in 16 bits before they are widened, and the inputs are scaled to make that exact:
 * a pair of them sums to at most 128, or maddubs would saturate; and the eight that meet in one sum have
 * sizes of at most 258 together, so that the sum fits once the weights' added 128 is taken off. It may wrap
 * until then. */
#include "neural/kernels/vector/float_kernels.h"
#include "neural/kernels/vector/quantise.h"

enum {
    DOT_ACCUMULATORS = 6,
    DOT_ROWS = 3,
    RUN = 16 /* inputs between two widenings */
};

INLINE vec swap_neighbours(vec x) {
    return _mm256_permute_ps(x, 0xb1);
}

INLINE void quantise_narrow_group(const float *in, sl_quantised_group *out) {
    vec size = v_all(1e-30F);
    for (int i = 0; i < SL_GROUP; i += RUN) {
        vec low = v_load(in + i), high = v_load(in + i + LANES), sizes = v_abs(low) + v_abs(high);
        size = v_max(size, v_max(v_abs(low), v_abs(low + swap_neighbours(low))));
        size = v_max(size, v_max(v_abs(high), v_abs(high + swap_neighbours(high))));
        sizes += swap_neighbours(sizes);
        size = v_max(size, (sizes + _mm256_permute2f128_ps(sizes, sizes, 1)) * 0.5F);
    }
    round_group(in, v_largest(size), out);
    for (int i = 0; i < SL_GROUP; i += 2 * RUN) {
        __m256i sums = _mm256_maddubs_epi16(_mm256_set1_epi8(-128), (__m256i)v_load(out->values + i));
        sums = _mm256_add_epi16(sums, _mm256_shuffle_epi32(sums, 0x4e));
        sums = _mm256_add_epi16(sums, _mm256_shuffle_epi32(sums, 0xb1));
        ivec negated = (ivec)_mm256_sub_epi16(_mm256_setzero_si256(), sums);
        out->offsets[i / RUN] = negated[0];
        out->offsets[i / RUN + 1] = negated[4];
    }
}

static void quantise(const float *in, int count, sl_quantised_group *out) {
    quantise_by(quantise_narrow_group, in, count, out);
}

/* In assembly, because GCC spills sums unless it is held to this order. */
INLINE ivec add_pairs(ivec narrow, ivec weights, ivec inputs) {
    ivec pairs, sum;
    __asm__ volatile("vpmaddubsw %3, %2, %1\n\t"
                     "vpaddw %1, %4, %0"
                     : "=x"(sum), "=&x"(pairs)
                     : "x"(weights), "x"(inputs), "x"(narrow));
    return sum;
}

INLINE ivec add_widened(ivec sums, ivec narrow) {
    static const ivec ones = {0x10001, 0x10001, 0x10001, 0x10001, 0x10001, 0x10001, 0x10001, 0x10001};
    __asm__ volatile("vpmaddwd %2, %1, %1\n\t"
                     "vpaddd %1, %0, %0"
                     : "+x"(sums), "+x"(narrow)
                     : "m"(ones));
    return sums;
}

INLINE void sum_group(const char *lanes, const sl_quantised_group *group, size_t stride, lookahead *ahead,
                      int rows, int vectors, ivec *sums) {
    UNROLLED
    for (int i = 0; i < rows * vectors; i++)
        sums[i] = (ivec){0};
    for (int run = 0; run < SL_GROUP / RUN; run++) {
        ivec narrow[DOT_ACCUMULATORS];
        UNROLLED
        for (int lane = 0; lane < RUN / 4; lane++, lanes += SL_PANEL * 4) {
            ivec weights[DOT_ACCUMULATORS];
            fetch_ahead(ahead, lanes, vectors * (int)sizeof(vec));
            UNROLLED
            for (int v = 0; v < vectors; v++) {
                weights[v] = (ivec)v_load(lanes + v * sizeof(vec));
                __asm__("" : "+x"(weights[v])); /* or they are loaded again for every row */
            }
            UNROLLED
            for (int r = 0; r < rows; r++) {
                int32_t four;
                memcpy(&four, &group[r * stride].values[run * RUN + 4 * lane], sizeof four);
                ivec offset = (ivec){0} + group[r * stride].offsets[run];
                UNROLLED
                for (int v = 0; v < vectors; v++)
                    narrow[r * vectors + v] =
                        add_pairs(lane ? narrow[r * vectors + v] : offset, weights[v], (ivec){0} + four);
            }
        }
        UNROLLED
        for (int i = 0; i < rows * vectors; i++)
            sums[i] = add_widened(sums[i], narrow[i]);
    }
}

#include "neural/kernels/vector/multiply_int8.h"

void sl_kernels_avx2(sl_kernels *table) {
    use_float_kernels(table);
    use_int8_kernels(table);
}
