/* Checking a request's edits, and putting them in the form that the attention function takes. */
#ifndef SL_ENGINE_REQUEST_EDITS_H
#define SL_ENGINE_REQUEST_EDITS_H

#include "base/arena.h"
#include "neural/nn/attention.h"
#include "searchlight/model.h"

/* All that does not depend on the text. They keep the request's order. */
sl_status sl_edits_check(const sl_request *request, const sl_model_info *info, sl_arena *arena,
                         sl_edits *edits, sl_error *error);

/* The rest, for a source of `length` tokens and a target of `steps`, or 0 if it is not known ahead. */
sl_status sl_edits_fit(sl_edits edits, int length, int steps, sl_arena *arena, sl_edits *fitted,
                       sl_error *error);

#endif
