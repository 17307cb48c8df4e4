/* Small arithmetic that C lacks. */
#ifndef SL_BASE_NUMBERS_H
#define SL_BASE_NUMBERS_H

#define SL_MIN(a, b) ((a) < (b) ? (a) : (b))
#define SL_MAX(a, b) ((a) > (b) ? (a) : (b))
#define SL_COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))
#define SL_DIVIDE_UP(a, b) (((a) + (b)-1) / (b))
#define SL_ROUND_UP(a, b) (SL_DIVIDE_UP(a, b) * (b))

#endif
