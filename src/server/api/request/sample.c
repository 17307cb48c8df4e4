#include "server/api/request/sample.h"

#include "base/status.h"

#include <inttypes.h>
#include <math.h>

/* The engine would take 0 for a setting that was left out. */
static sl_status read_positive(const sl_place *place, float *value) {
    SL_TRY(sl_read_float(place, value));
    if (place->value && *value == 0)
        return sl_refuse(place, "must be above 0; for the most probable token, leave out `sample`");
    return SL_OK;
}

static sl_status read_seed(const sl_place *place, sl_request *request) {
    if (!place->value)
        return SL_OK;
    if (!json_is_number(place->value))
        return sl_wrong_type(place, "a whole number");
    double seed = json_number_value(place->value);
    if (seed != floor(seed) || seed < 0 || seed > (double)SL_MAX_SEED)
        return sl_refuse(place, "must be a whole number from 0 to %" PRIu64 ", not %.17g", SL_MAX_SEED, seed);
    request->has_seed = true;
    request->seed = (uint64_t)seed;
    return SL_OK;
}

sl_status sl_read_sample(const sl_place *place, void *sample, sl_call *call) {
    static const char *const names[] = {"temperature", "top_k", "top_p", "seed", NULL};
    if (json_is_boolean(place->value))
        return sl_read_switch(place, sample);
    SL_TRY(sl_check_object(place, names));
    *(sl_switch *)sample = SL_ON;
    sl_sampling *sampling = &call->request.sampling;
    SL_TRY(read_positive(SL_AT(place, "temperature"), &sampling->temperature));
    SL_TRY(read_positive(SL_AT(place, "top_p"), &sampling->top_p));
    SL_TRY(sl_read_int(SL_AT(place, "top_k"), 0, &sampling->top_k));
    if (sl_member(place, "top_k").value && !sampling->top_k) /* as in transformers */
        sampling->top_k = SL_ALL_TOKENS;
    return read_seed(SL_AT(place, "seed"), &call->request);
}
