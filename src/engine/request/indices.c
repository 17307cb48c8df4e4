#include "engine/request/indices.h"

#include "base/numbers.h"
#include "base/status.h"

sl_status sl_indices_check(sl_ints given, int size, const char *field, const char *things, sl_arena *arena,
                           sl_ints *checked, sl_error *error) {
    *checked = (sl_ints){0};
    if (!given.values)
        return SL_OK;
    if (given.count < 1)
        return sl_fail(error, SL_INVALID, "%s is empty; list at least one index, or leave it out", field);
    int32_t *values = SL_NEW(arena, int32_t, SL_MIN(given.count, size));
    bool *seen = values ? SL_NEW(arena, bool, size) : NULL;
    if (!seen)
        return sl_no_memory(error);
    for (int at = 0; at < given.count; at++) {
        int32_t written = given.values[at], index = written < 0 ? written + size : written;
        if (index < 0 || index >= size)
            return sl_fail(error, SL_INVALID,
                           "%s[%d] is %d, but the number of %s is %d; use 0 to %d, or %d to -1", field, at,
                           written, things, size, size - 1, -size);
        if (seen[index])
            return sl_fail(error, SL_INVALID, "%s[%d] names %d a second time; list each once", field, at,
                           index);
        seen[index] = true;
        values[at] = index;
    }
    *checked = (sl_ints){values, given.count};
    return SL_OK;
}
