#include "engine/inspect/explain/explanation.h"

#include "base/status.h"
#include "base/tensor.h"

const char *const sl_attribution_names[SL_ATTRIBUTION_COUNT] = {
    [SL_SOURCE_ATTRIBUTION] = "source_attribution",
    [SL_PREFIX_ATTRIBUTION] = "prefix_attribution",
    [SL_SOURCE_SHARE] = "source_share",
    [SL_CONTRAST_ATTRIBUTION] = "contrast_attribution",
    [SL_WORD_ATTRIBUTION] = "word_attribution",
};

sl_status sl_explanation_start(sl_analysis *analysis, const sl_sequence *sequence, sl_error *error) {
    sl_explanation *explanation = analysis->sentence->explanation =
        SL_NEW(&analysis->job->arena, sl_explanation, 1);
    if (!explanation)
        return sl_no_memory(error);
    explanation->method = analysis->job->request.method;
    return sequence ? SL_OK : sl_explanation_make_room(analysis, error);
}

sl_status sl_explanation_make_room(sl_analysis *analysis, sl_error *error) {
    sl_explanation *explanation = analysis->sentence->explanation;
    sl_tensor *tensors = explanation->tensors;
    int length = analysis->source.count, steps = analysis->target.count;
    SL_TRY(sl_analysis_tensor(analysis, steps, length, &tensors[SL_SOURCE_ATTRIBUTION], error));
    if (explanation->contrast.token)
        return sl_analysis_tensor(analysis, length, -1, &tensors[SL_CONTRAST_ATTRIBUTION], error);
    if (explanation->method != SL_ALTI)
        return SL_OK;
    SL_TRY(sl_analysis_tensor(analysis, steps, steps, &tensors[SL_PREFIX_ATTRIBUTION], error));
    return sl_analysis_tensor(analysis, steps, -1, &tensors[SL_SOURCE_SHARE], error);
}

sl_status sl_explanation_finish(sl_analysis *analysis, sl_error *error) {
    sl_job_item *item = &analysis->job->items[analysis->item];
    sl_explanation *explanation = analysis->sentence->explanation;
    sl_tensor *tensors = explanation->tensors, *words = &tensors[SL_WORD_ATTRIBUTION];
    for (const sl_tensor *tensor = tensors; tensor < words; tensor++)
        if (tensor->values && sl_check_finite(tensor->values, sl_tensor_size(tensor, 0)) != SL_OK)
            return sl_fail_overflow(&(sl_probe){.edits = item->edits}, error);
    SL_TRY(sl_analysis_tensor(analysis, explanation->target_word_count, explanation->source_word_count, words,
                              error));
    /* A word's log-probability is the sum of its tokens', and its shares are the mean of theirs. */
    if (analysis->target.count)
        sl_document_pool(item->document, tensors[SL_SOURCE_ATTRIBUTION].values,
                         explanation->method == SL_OCCLUSION, words->values);
    return SL_OK;
}
