/* Whether a request samples, and how. */
#ifndef SL_ENGINE_REQUEST_SAMPLE_H
#define SL_ENGINE_REQUEST_SAMPLE_H

#include "searchlight/model.h"

/* `*sampling` is zeroed for one that searches. */
sl_status sl_sample_check(const sl_request *request, const sl_model_info *info, sl_sampling *sampling,
                          sl_error *error);

#endif
