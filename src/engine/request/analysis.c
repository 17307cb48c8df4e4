#include "engine/request/analysis.h"

#include "base/status.h"

const char *const sl_method_names[SL_METHOD_COUNT + 1] = {
    [SL_ALTI] = "alti", [SL_OCCLUSION] = "occlusion", [SL_ROLLOUT] = "rollout"};
const char *const sl_attention_kind_names[SL_ATTENTION_KINDS + 1] = {
    [SL_CROSS] = "cross", [SL_ENCODER] = "encoder", [SL_DECODER] = "decoder"};

bool sl_model_offers_method(const sl_model_info *info, sl_explain_method method) {
    return method == SL_OCCLUSION || info->encoder_heads > 0;
}

static sl_status check_method(const sl_request *request, const sl_model_info *info, sl_error *error) {
    if (!sl_model_offers_method(info, request->method))
        return sl_fail(error, SL_INVALID,
                       "method: %s follows a transformer's layers, and %s is a %s model; choose occlusion",
                       sl_method_names[request->method], info->id, info->architecture);
    for (int at = 0; at < request->item_count; at++)
        if (request->items[at].contrast.bytes && request->method != SL_OCCLUSION)
            return sl_fail(error, SL_INVALID, "contrast is of no use to %s; set method to occlusion",
                           sl_method_names[request->method]);
    return SL_OK;
}

static sl_status settle_attentions(const sl_request *request, const sl_model_info *info, unsigned *attentions,
                                   sl_error *error) {
    unsigned present = (unsigned)info->has_attention << SL_CROSS |
                       (unsigned)(info->encoder_heads > 0) << SL_ENCODER |
                       (unsigned)info->has_decoder_self_attention << SL_DECODER;
    unsigned lacking = request->attentions & ~present;
    *attentions = request->attentions ? request->attentions : present;
    if (!request->item_count)
        return sl_fail(error, SL_INVALID, "text is empty; give at least one sentence to average over");
    if (!present)
        return sl_fail(error, SL_INVALID, "model: %s has no attention, and so no heads; choose another",
                       info->id);
    if (lacking)
        return sl_fail(error, SL_INVALID, "attention: %s has no %s self-attention; leave that out", info->id,
                       sl_attention_kind_names[__builtin_ctz(lacking)]);
    return SL_OK;
}

sl_status sl_analysis_check(const sl_request *request, const sl_model_info *info, unsigned *attentions,
                            sl_error *error) {
    if (request->stream)
        return sl_fail(error, SL_INVALID, "stream: this reply comes whole, at the end; leave it out");
    return request->task == SL_HEADS ? settle_attentions(request, info, attentions, error)
                                     : check_method(request, info, error);
}
