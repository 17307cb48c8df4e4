/* Two loops in blocks of a fixed size, which compilers turn into vector code at -O2. */
#ifndef SL_TRANSLATE_ALIGN_VECTORS_H
#define SL_TRANSLATE_ALIGN_VECTORS_H

enum {
    SL_BLOCK = 4
};

static inline void sl_add_scaled(float *restrict sums, const float *restrict values, float scale, int count) {
    for (; count >= SL_BLOCK; count -= SL_BLOCK, sums += SL_BLOCK, values += SL_BLOCK)
        for (int i = 0; i < SL_BLOCK; i++)
            sums[i] += scale * values[i];
    for (int i = 0; i < count; i++)
        sums[i] += scale * values[i];
}

static inline float sl_sum_products(const float *a, const float *b, int count) {
    float sums[SL_BLOCK] = {0};
    for (; count >= SL_BLOCK; count -= SL_BLOCK, a += SL_BLOCK, b += SL_BLOCK)
        for (int i = 0; i < SL_BLOCK; i++)
            sums[i] += a[i] * b[i];
    float total = sums[0] + sums[1] + sums[2] + sums[3];
    for (int i = 0; i < count; i++)
        total += a[i] * b[i];
    return total;
}

#endif
