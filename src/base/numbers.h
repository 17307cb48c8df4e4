/* Small arithmetic that C lacks. */
#ifndef SL_BASE_NUMBERS_H
#define SL_BASE_NUMBERS_H

#include <stdint.h>

#define SL_MIN(a, b) ((a) < (b) ? (a) : (b))
#define SL_MAX(a, b) ((a) > (b) ? (a) : (b))
#define SL_COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))
#define SL_DIVIDE_UP(a, b) (((a) + (b)-1) / (b))
#define SL_ROUND_UP(a, b) (SL_DIVIDE_UP(a, b) * (b))

/* Bits that look random, and are the same for the same key. */
static inline uint32_t sl_scramble(uint32_t key) {
    key = (key ^ key >> 16) * 0x9e3779b1U;
    key = (key ^ key >> 15) * 0x85ebca6bU;
    return key ^ key >> 16;
}

#endif
