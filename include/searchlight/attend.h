/* Score, softmax and blend on the caller's own vectors, through the kernels that the models use. */
#ifndef SEARCHLIGHT_ATTEND_H
#define SEARCHLIGHT_ATTEND_H

#include "searchlight/limits.h"
#include "searchlight/result.h"

/* A tensor whose `values` is NULL was not given. All are borrowed and left as they are. */
typedef struct {
    sl_tensor query, scores;                    /* [width], [count] */
    sl_tensor keys, values;                     /* [count][width] */
    sl_tensor query_projection, key_projection; /* [out][in] */
    bool has_scale;
    float scale;
} sl_attend_request;

typedef struct {
    sl_tensor query, keys; /* only with a projection */
    sl_tensor scores, weights, context;
    float entropy; /* bits */
    float scale;
} sl_attend_result;

SL_API sl_status sl_attend(const sl_attend_request *request, const sl_limits *limits,
                           sl_attend_result *result, sl_error *error);
SL_API void sl_attend_result_free(sl_attend_result *result);

#endif
