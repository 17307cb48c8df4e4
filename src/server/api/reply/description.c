#include "server/api/reply/description.h"

#include "base/numbers.h"
#include "server/api/reply/objects.h"

static void draft_directions(sl_draft *draft, const sl_model_info *model) {
    sl_draft_open(draft, "directions", '[');
    for (int i = 0; i < model->direction_count; i++) {
        sl_draft_open(draft, NULL, '{');
        sl_draft_string(draft, "source", model->directions[i].source);
        sl_draft_string(draft, "target", model->directions[i].target);
        sl_draft_close(draft, '}');
    }
    sl_draft_close(draft, ']');
    sl_draft_strings(draft, "languages", model->languages, model->language_count);
}

/* An outline may not know its sizes and defaults until it has been loaded. */
static bool is_measured(const sl_model_info *model) {
    return model->vocabulary > 0;
}

static void draft_size(sl_draft *draft, const char *key, const sl_model_info *model, int64_t size) {
    if (is_measured(model))
        sl_draft_integer(draft, key, size);
    else
        sl_draft_literal(draft, key, "null");
}

static void draft_shape(sl_draft *draft, const sl_model_info *model) {
    draft_size(draft, "layers", model, model->layers);
    draft_size(draft, "heads", model, model->heads);
    draft_size(draft, "head_size", model, model->head_size);
    if (model->score_scale != 0)
        sl_draft_number(draft, "score_scale", model->score_scale);
    else
        sl_draft_literal(draft, "score_scale", "null");
    draft_size(draft, "encoder_layers", model, model->encoder_layers);
    draft_size(draft, "encoder_heads", model, model->encoder_heads);
    draft_size(draft, "encoder_head_size", model, model->encoder_head_size);
    draft_size(draft, "width", model, model->width);
    draft_size(draft, "vocabulary", model, model->vocabulary);
}

static void draft_offers(sl_draft *draft, const sl_model_info *model) {
    if (!is_measured(model)) {
        sl_draft_literal(draft, "captures", "null");
        sl_draft_literal(draft, "methods", "null");
        return;
    }
    sl_draft_open(draft, "captures", '[');
    for (sl_capture capture = 0; capture < SL_CAPTURE_COUNT; capture++)
        if (sl_model_offers_capture(model, capture))
            sl_draft_string(draft, NULL, sl_capture_names[capture]);
    sl_draft_close(draft, ']');
    sl_draft_open(draft, "methods", '[');
    for (sl_explain_method method = 0; method < SL_METHOD_COUNT; method++)
        if (sl_model_offers_method(model, method))
            sl_draft_string(draft, NULL, sl_method_names[method]);
    sl_draft_close(draft, ']');
}

static void draft_limits(sl_draft *draft, const sl_model_info *model, const sl_limits *limits) {
    sl_draft_open(draft, "limits", '{');
    draft_size(draft, "source_tokens", model, SL_MIN(model->max_source_tokens, limits->sequence_tokens));
    draft_size(draft, "target_tokens", model, SL_MIN(model->max_target_tokens, limits->sequence_tokens));
    sl_draft_integer(draft, "items", limits->items);
    sl_draft_integer(draft, "sentences", limits->sentences);
    sl_draft_integer(draft, "request_tokens", limits->request_tokens);
    sl_draft_integer(draft, "beam", limits->beam);
    sl_draft_integer(draft, "candidates", limits->candidates);
    sl_draft_integer(draft, "edits", limits->edits);
    sl_draft_integer(draft, "body_bytes", limits->body_bytes);
    sl_draft_integer(draft, "reply_numbers", limits->reply_numbers);
    sl_draft_integer(draft, "explain_operations", limits->explain_operations);
    sl_draft_close(draft, '}');
}

static void draft_defaults(sl_draft *draft, const sl_model_info *model, const sl_limits *limits) {
    sl_draft_open(draft, "defaults", '{');
    draft_size(draft, "beam_size", model, SL_MIN(model->beam_size, limits->beam));
    if (is_measured(model))
        sl_draft_number(draft, "length_penalty", model->length_penalty);
    else
        sl_draft_literal(draft, "length_penalty", "null");
    draft_size(draft, "min_tokens", model, SL_MIN(model->min_tokens, limits->sequence_tokens));
    sl_draft_bool(draft, "sample", model->samples);
    if (model->max_tokens)
        sl_draft_integer(draft, "max_tokens", SL_MIN(model->max_tokens, limits->sequence_tokens));
    else
        sl_draft_literal(draft, "max_tokens", "null");
    sl_draft_close(draft, '}');
}

void sl_draft_models(sl_draft *draft, const sl_service *service) {
    sl_draft_open(draft, NULL, '{');
    sl_draft_open(draft, "models", '[');
    for (int i = 0; i < service->model_count; i++) {
        sl_model_info info;
        bool loaded = sl_engine_describe(service->engine, i, &info);
        const sl_model_info *model = &info;
        sl_draft_open(draft, NULL, '{');
        sl_draft_string(draft, "id", model->id);
        sl_draft_string(draft, "revision", model->revision);
        sl_draft_string(draft, "architecture", model->architecture);
        sl_draft_string(draft, "family", model->family);
        sl_draft_string(draft, "precision", sl_precision_name(model->precision));
        sl_draft_bool(draft, "loaded", loaded);
        sl_draft_bool(draft, "translates", model->translates);
        sl_draft_bool(draft, "has_attention", model->has_attention);
        sl_draft_bool(draft, "has_decoder_self_attention", model->has_decoder_self_attention);
        draft_directions(draft, model);
        draft_shape(draft, model);
        draft_offers(draft, model);
        draft_limits(draft, model, service->limits);
        draft_defaults(draft, model, service->limits);
        sl_draft_close(draft, '}');
    }
    sl_draft_close(draft, ']');
    sl_draft_close(draft, '}');
}

void sl_draft_health(sl_draft *draft, const sl_service *service) {
    (void)service;
    sl_draft_literal(draft, NULL, "{\"status\":\"ok\"}");
}

void sl_draft_readiness(sl_draft *draft, const sl_service *service) {
    (void)service;
    sl_draft_literal(draft, NULL, "{\"status\":\"ready\"}");
}
