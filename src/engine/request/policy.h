/* A request that has been checked against its model and the limits, with its defaults settled.
 * It does not change once made. */
#ifndef SL_ENGINE_REQUEST_POLICY_H
#define SL_ENGINE_REQUEST_POLICY_H

#include "engine/inspect/captures/table.h"
#include "neural/search/search.h"
#include "translate/document/document.h"

typedef struct {
    sl_document_options text;
    sl_profile requested_profile;
    int beam, n_best;
    float length_penalty;
    sl_sampling sampling;                       /* zeroed: it searches */
    unsigned attentions;                        /* that SL_HEADS reports */
    int most_source_tokens, most_target_tokens; /* in one sequence */
    sl_capture_plan captures;
    sl_edits edits; /* their masks and sizes are yet to be fitted to a source */
} sl_policy;

/* The part of the check that needs no model. */
sl_status sl_policy_check_form(const sl_request *request, const sl_limits *limits, sl_error *error);
/* `profile` is the model's own, or NULL. What it makes lives in `arena`, and points into `order`. */
sl_status sl_policy_check(const sl_request *request, const sl_model *model, const sl_profile *profile,
                          const sl_limits *limits, sl_arena *arena, sl_policy *policy, sl_error *error);

/* Checks a sentence's lengths and ids, and says how to search it. */
sl_status sl_policy_search(const sl_policy *policy, const sl_sequence_plan *plan, sl_search_options *options,
                           sl_error *error);

#endif
