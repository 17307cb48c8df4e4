/* What the methods of explaining share: a sentence's sl_explanation, from its making to its words. */
#ifndef SL_ENGINE_INSPECT_EXPLAIN_EXPLANATION_H
#define SL_ENGINE_INSPECT_EXPLAIN_EXPLANATION_H

#include "engine/inspect/explain/analysis.h"

/* An analyser's `check` and `finish`. */
sl_status sl_explanation_start(sl_analysis *analysis, const sl_sequence *sequence, sl_error *error);
sl_status sl_explanation_finish(sl_analysis *analysis, sl_error *error);

/* Makes the tensors over tokens that the method fills, as zeros. */
sl_status sl_explanation_make_room(sl_analysis *analysis, sl_error *error);

/* out[columns] = the sum of weights[i] times row i of `matrix`, [count][columns]. */
static inline void sl_mix_rows(const float *weights, int count, const float *matrix, int columns,
                               float *out) {
    sl_kernels_get()->blend(
        weights, &(sl_vectors){.base = matrix, .stride = (size_t)columns, .width = columns}, count, out);
}

#endif
