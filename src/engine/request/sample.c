#include "engine/request/sample.h"

#include "base/status.h"

#include <inttypes.h>
#include <math.h>

static sl_sampling fill_gaps(sl_sampling given, sl_sampling fallback) {
    return (sl_sampling){given.temperature != 0 ? given.temperature : fallback.temperature,
                         given.top_k ? given.top_k : fallback.top_k,
                         given.top_p != 0 ? given.top_p : fallback.top_p};
}

sl_status sl_sample_check(const sl_request *request, const sl_model_info *info, sl_sampling *sampling,
                          sl_error *error) {
    *sampling = (sl_sampling){0};
    /* Naming a beam asks for a search, and an average over sentences is of the model's best output. */
    bool by_default = info->samples && !request->beam_size && request->task != SL_HEADS;
    if (request->sample == SL_DEFAULT ? !by_default : request->sample == SL_OFF)
        return SL_OK;
    sl_sampling settled =
        fill_gaps(fill_gaps(request->sampling, info->sampling), (sl_sampling){1, SL_ALL_TOKENS, 1});
    if (request->beam_size > 1)
        return sl_fail(error, SL_INVALID,
                       "beam_size is %d, but sample draws tokens and does not search; leave out one of them",
                       request->beam_size);
    if (!(settled.temperature > 0) || !isfinite(settled.temperature))
        return sl_fail(error, SL_INVALID, "sample.temperature is %g; give a finite number above 0",
                       settled.temperature);
    if (settled.top_k < 1)
        return sl_fail(error, SL_INVALID, "sample.top_k is %d; give a positive number", settled.top_k);
    if (!(settled.top_p > 0 && settled.top_p <= 1))
        return sl_fail(error, SL_INVALID, "sample.top_p is %g; give a number above 0 and at most 1",
                       settled.top_p);
    if (request->seed > SL_MAX_SEED)
        return sl_fail(error, SL_INVALID, "sample.seed is too large; give 0 to %" PRIu64, SL_MAX_SEED);
    *sampling = settled;
    return SL_OK;
}
