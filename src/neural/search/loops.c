#include "neural/search/loops.h"

#include "base/numbers.h"

#include <string.h>

int sl_most_repeats(const int32_t *ids, int count) {
    int most = 1;
    for (int period = 1; period * (most + 1) <= count; period++)
        for (int at = period, run = 0; at < count; at++) {
            run = ids[at] == ids[at - period] ? run + 1 : 0;
            most = SL_MAX(most, 1 + run / period);
        }
    return most;
}

/* Short phrases repeat by chance, in numbers and rows of dots, which two vocabularies cut differently. */
static int slack(int period) {
    return period == 1 ? 3 : period < 10 ? 2 : 1;
}

int sl_loop_tokens(const int32_t *ids, int count, int repeats, int32_t *tokens) {
    int found = 0;
    for (int period = 1; period * 2 <= count; period++) {
        int span = period * (repeats + slack(period));
        if (span <= count && ids[count - 1] == ids[count - 1 - period] &&
            memcmp(ids + count - span, ids + count - span + period, (size_t)(span - period) * sizeof *ids) ==
                0)
            tokens[found++] = ids[count - period];
    }
    return found;
}
