#include "translate/align/heads.h"

#include "neural/model/state_memory.h"

#include <math.h>
#include <stdlib.h>

void sl_all_heads_put(sl_all_heads heads, int step, int head, const float *weights, int length) {
    uint8_t *roots = heads.roots + sl_all_heads_bytes(heads.count, step, length) + head;
    for (int token = 0; token < length; token++, roots += heads.count) {
        float weight = weights[token] < 1 ? weights[token] : 1; /* even for one that is no number */
        *roots =
            (uint8_t)(SL_HEAD_ROOT_SCALE * sqrtf(weight) + 0.5f); /* NOLINT(bugprone-incorrect-roundings) */
    }
}

bool sl_all_heads_rebuild(sl_all_heads heads, const sl_model *model, const sl_source *source,
                          const sl_position *last, int layer) {
    int steps = last ? last->step + 1 : 0;
    const float **path = (const float **)malloc(sizeof *path * ((size_t)steps + 1));
    sl_attended attended = {.weights = malloc(sizeof(float) * (size_t)source->length)};
    bool ok = path && attended.weights;
    if (ok && last)
        sl_position_path(last, path);
    for (int head = 0; ok && head < model->info.heads; head++)
        for (int step = 0; step < steps; step++) {
            sl_attention attention =
                model->architecture->recall(model, source, path, (sl_site){SL_CROSS, step, layer, head});
            sl_attention_run(&attention, &attended);
            sl_all_heads_put(heads, step, layer * model->info.heads + head, attended.weights, source->length);
        }
    free((void *)path);
    free(attended.weights);
    return ok;
}
