/* Checking what a request asks of an explanation or of a report on heads. */
#ifndef SL_ENGINE_REQUEST_ANALYSIS_H
#define SL_ENGINE_REQUEST_ANALYSIS_H

#include "searchlight/model.h"
#include "searchlight/request.h"

/* For SL_HEADS it settles `*attentions`. */
sl_status sl_analysis_check(const sl_request *request, const sl_model_info *info, unsigned *attentions,
                            sl_error *error);

#endif
