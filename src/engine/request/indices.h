/* Lists of layers, heads and positions as callers write them: distinct, and negative from the end. */
#ifndef SL_ENGINE_REQUEST_INDICES_H
#define SL_ENGINE_REQUEST_INDICES_H

#include "base/arena.h"

/* Counts each of `given` from 0, in the order given. A list that was not given stays so.
 * `field` and `things` ("decoder layers") are for the message. */
sl_status sl_indices_check(sl_ints given, int size, const char *field, const char *things, sl_arena *arena,
                           sl_ints *checked, sl_error *error);

#endif
