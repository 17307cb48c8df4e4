/* AVX2 multiplies bytes only in pairs, into 16 bits, and widening those costs as much as multiplying. So a
 * strand's products are added in 16 bits before they are widened, and the inputs are scaled to make that
 * exact: a pair of them sums to at most 128, or maddubs would saturate; and a strand's length times the
 * weights' is at most 32,767, which bounds their sum once the weights' added 128 is taken off. It may wrap
 * until then. */
#include "neural/kernels/vector/float_kernels.h"

enum {
    DOT_ACCUMULATORS = 12,
    DOT_ROWS = TILE_ROWS,
    DOT_SHIFTS_WEIGHTS = true,
    REGISTERS = 16,
    RUNS = SL_GROUP / SL_RUN,
};

#define ROUNDING_LENGTH 2.9F /* what rounding a strand's 32 inputs can add to its length */

INLINE vec swap_neighbours(vec x) {
    return _mm256_permute_ps(x, 0xb1);
}

/* What a group's inputs are divided by. Those too small to square are too small to matter. */
INLINE float choose_step(const float *in, float strand_norm) {
    const float per_length = strand_norm / (INT16_MAX - ROUNDING_LENGTH * strand_norm);
    vec steps = v_all(1e-18F), spoilt = v_all(0);
    UNROLLED
    for (int run = 0; run < SL_GROUP; run += SL_RUN) {
        vec sizes = v_all(0), squares = v_all(0);
        UNROLLED
        for (int i = run; i < run + SL_RUN; i += LANES) {
            vec x = v_load(in + i);
            sizes = v_max(sizes, v_max(v_abs(x), v_abs(x + swap_neighbours(x))));
            squares = v_fma(x, x, squares);
        }
        squares += swap_neighbours(squares);
        vec lengths = _mm256_sqrt_ps(squares + _mm256_permute2f128_ps(squares, squares, 1));
        steps = v_max(steps, v_max(sizes * (1.0F / 127), lengths * per_length));
        spoilt += lengths * 0; /* NaN, which a maximum would lose */
    }
    return v_largest(steps) + (spoilt[0] + spoilt[2]);
}

INLINE __m256i round_to_bytes(const float *in, float factor) {
    __m256i words[4];
    UNROLLED
    for (int i = 0; i < 4; i++)
        words[i] = _mm256_cvtps_epi32(v_load(in + i * LANES) * factor);
    __m256i bytes =
        _mm256_packs_epi16(_mm256_packs_epi32(words[0], words[1]), _mm256_packs_epi32(words[2], words[3]));
    return _mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
}

INLINE void round_group(const float *in, sl_quantised_group *out) {
    float factor = 1 / out->scale;
    out->offset = 0;
    UNROLLED
    for (int run = 0; run < RUNS; run++) {
        __m256i sums = _mm256_setzero_si256();
        UNROLLED
        for (int i = run * SL_RUN; i < (run + 1) * SL_RUN; i += (int)sizeof(vec)) {
            __m256i bytes = round_to_bytes(in + i, factor);
            v_store(out->values + i, (vec)bytes);
            sums = _mm256_sub_epi16(sums, _mm256_maddubs_epi16(_mm256_set1_epi8(1), bytes));
        }
        __m128i negated = _mm_add_epi16(_mm256_castsi256_si128(sums), _mm256_extracti128_si256(sums, 1));
        negated = _mm_add_epi16(negated, _mm_shuffle_epi32(negated, 0x4e));
        negated = _mm_add_epi16(negated, _mm_shuffle_epi32(negated, 0xb1));
        out->strand_offsets[run] = _mm_cvtsi128_si32(_mm_slli_epi16(negated, 7));
        out->offset += _mm_cvtsi128_si32(_mm_madd_epi16(negated, _mm_set1_epi16(128)));
    }
}

/* In assembly, or GCC keeps a second copy of each sum, as another type. */
INLINE ivec widen_pairs(ivec narrow) {
    static const ivec ones = {0x10001, 0x10001, 0x10001, 0x10001, 0x10001, 0x10001, 0x10001, 0x10001};
    __asm__("vpmaddwd %1, %0, %0" : "+x"(narrow) : "xm"(ones));
    return narrow;
}

INLINE ivec v_dot(ivec sums, ivec weights, ivec inputs) {
    return sums + widen_pairs((ivec)_mm256_maddubs_epi16((__m256i)weights, (__m256i)inputs));
}

/* In assembly, because GCC spills sums unless it is held to an order. This one fills the pipes best. */
INLINE void add_pairs(ivec *narrow, const ivec *weights, ivec inputs) {
    ivec pairs[2];
    UNROLLED
    for (int i = 0; i < 2; i++)
        __asm__ volatile("vpmaddubsw %2, %1, %0" : "=x"(pairs[i]) : "x"(weights[i]), "x"(inputs));
    UNROLLED
    for (int i = 0; i < 2; i++)
        __asm__ volatile("vpaddw %1, %0, %0" : "+x"(narrow[i]) : "x"(pairs[i]));
}

INLINE ivec four_inputs(const sl_quantised_group *group, int input) {
    int32_t four;
    memcpy(&four, &group->values[input], sizeof four);
    return (ivec){0} + four;
}

INLINE void add_lane(const char *lanes, const sl_quantised_group *group, size_t stride, int input, int rows,
                     int vectors, ivec *narrow) {
    bool weights_fit = (rows + 1) * vectors + 2 <= REGISTERS;
    ivec weights[DOT_ACCUMULATORS];
    UNROLLED
    for (int r = 0; r < rows; r++) {
        ivec inputs = four_inputs(group + r * stride, input);
        UNROLLED
        for (int v = 0; v < vectors; v += 2) {
            if (r == 0 || !weights_fit) {
                weights[v] = (ivec)v_load(lanes + v * sizeof(vec));
                weights[v + 1] = (ivec)v_load(lanes + (v + 1) * sizeof(vec));
            }
            add_pairs(narrow + r * vectors + v, weights + v, inputs);
        }
        if (!weights_fit)
            __asm__("" : "+r"(lanes)); /* so that they are loaded again */
    }
}

INLINE void sum_group(const char *lanes, const sl_quantised_group *group, size_t stride, lookahead *ahead,
                      int rows, int vectors, ivec *sums) {
    UNROLLED
    for (int run = 0; run < RUNS; run++) {
        ivec narrow[DOT_ACCUMULATORS];
        UNROLLED
        for (int r = 0; r < rows; r++) {
            UNROLLED
            for (int v = 0; v < vectors; v++)
                narrow[r * vectors + v] = (ivec){0} + group[r * stride].strand_offsets[run];
        }
        _Pragma("GCC unroll 2") for (int input = run * SL_RUN; input < (run + 1) * SL_RUN;
                                     input += 4, lanes += SL_PANEL * 4) {
            fetch_ahead(ahead, lanes, vectors * (int)sizeof(vec));
            add_lane(lanes, group, stride, input, rows, vectors, narrow);
        }
        UNROLLED
        for (int i = 0; i < rows * vectors; i++)
            sums[i] = (run ? sums[i] : (ivec){0}) + widen_pairs(narrow[i]);
    }
}

#include "neural/kernels/vector/multiply_int8.h"

void sl_kernels_avx2(sl_kernels *table) {
    use_float_kernels(table);
    use_int8_kernels(table);
}
