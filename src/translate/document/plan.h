/* What a document asks to have run, and what comes back. */
#ifndef SL_TRANSLATE_DOCUMENT_PLAN_H
#define SL_TRANSLATE_DOCUMENT_PLAN_H

#include "neural/search/steer.h"
#include "searchlight/result.h"
#include "translate/align/observed.h"

typedef struct sl_document sl_document;

/* What to run for one sentence. */
typedef struct {
    sl_ints source;       /* with all that the frame adds; not given: there is nothing to run */
    sl_ints forced;       /* the first tokens to write, with the frame's forced token; may be empty */
    bool whole;           /* `forced` is the whole target */
    int max_tokens;       /* a guard's bound, for a request that sets none; 0: none */
    sl_ints banned;       /* tokens that a guard keeps from being written */
    bool stop_loops;      /* see sl_decoded.looped */
    bool needs_attention; /* fill sl_decoded.attention */
    bool needs_heads;     /* and sl_decoded.heads */
    int beam;             /* hypotheses to search and to hand back, if more than the request's */
    sl_steering steering;
    sl_ints resumed; /* the start of an earlier run, to write again in place of `forced` */
} sl_sequence_plan;

/* One hypothesis that the search returned. */
typedef struct {
    const int32_t *ids;    /* [count] */
    const float *logprobs; /* [count] */
    int count;
    sl_finish finish;
    bool looped; /* the search kept it from repeating a phrase more often than the source repeats any */
    const float *attention;     /* [count][source]: the profile's heads, mixed; rows sum to 1 */
    const float *own_attention; /* the same by `own_profile`; NULL when that is `profile` */
    sl_all_heads heads;
    bool diverted; /* at some step a token of `banned` was the most probable */
} sl_decoded;

#endif
