/* Floats as JSON. With printf, writing attention weights would cost a good part of computing them. */
#ifndef SL_SERVER_API_REPLY_NUMBER_H
#define SL_SERVER_API_REPLY_NUMBER_H

#include "server/api/request/media.h"

#include <stddef.h>

enum {
    SL_NUMBER_ROOM = 32 /* bytes that a call may write on; the number itself takes at most 16 */
};

/* Writes few digits, at most nine, that read back as the same float, directly or by way of a double; or the
 * value rounded to `decimals` places. Infinities and NaN become null. Gives the end; adds no NUL. */
char *sl_print_number(char *out, float value, int decimals);
/* The same for many, each with a comma after it, in far less time. */
char *sl_print_numbers(char *out, const float *values, size_t count, int decimals);

#endif
