/* The analysis that each request calls for. */
#ifndef SL_ENGINE_INSPECT_EXPLAIN_METHODS_H
#define SL_ENGINE_INSPECT_EXPLAIN_METHODS_H

#include "engine/inspect/explain/analysis.h"

extern const sl_analyser sl_alti, sl_occlusion, sl_rollout, sl_head_survey;

static inline const sl_analyser *sl_analyser_for(const sl_request *request) {
    const sl_analyser *const methods[SL_METHOD_COUNT] = {
        [SL_ALTI] = &sl_alti, [SL_OCCLUSION] = &sl_occlusion, [SL_ROLLOUT] = &sl_rollout};
    return request->task == SL_HEADS ? &sl_head_survey : methods[request->method];
}

#endif
