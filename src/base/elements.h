/* The number formats that weights come in, and their exact widening to float. */
#ifndef SL_BASE_ELEMENTS_H
#define SL_BASE_ELEMENTS_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef enum {
    SL_F32,
    SL_F16,
    SL_BF16,
    SL_I8, /* with a divisor for the whole tensor */
} sl_element;

static inline size_t sl_element_size(sl_element element) {
    return element == SL_F32 ? 4 : element == SL_I8 ? 1 : 2;
}

static inline float sl_float_from_bits(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint32_t sl_float_bits(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline float sl_float_from_bf16(uint16_t half) {
    return sl_float_from_bits((uint32_t)half << 16);
}

static inline float sl_float_from_f16(uint16_t half) {
    uint32_t sign = (uint32_t)(half & 0x8000) << 16, rest = half & 0x7fff;
    if (rest >= 0x7c00)
        return sl_float_from_bits(sign | 0x7f800000 | rest << 13);
    if (rest >= 0x400)
        return sl_float_from_bits(sign | ((rest << 13) + (112u << 23)));
    return sl_float_from_bits(sign | sl_float_bits((float)rest * 0x1p-24f));
}

#endif
