#include "server/api/reply/service.h"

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

static void draft_shape(sl_draft *draft, const sl_model_info *model) {
    sl_draft_integer(draft, "layers", model->layers);
    sl_draft_integer(draft, "heads", model->heads);
    sl_draft_integer(draft, "head_size", model->head_size);
    if (model->score_scale != 0)
        sl_draft_number(draft, "score_scale", model->score_scale);
    else
        sl_draft_literal(draft, "score_scale", "null");
    sl_draft_integer(draft, "encoder_layers", model->encoder_layers);
    sl_draft_integer(draft, "encoder_heads", model->encoder_heads);
    sl_draft_integer(draft, "encoder_head_size", model->encoder_head_size);
    sl_draft_integer(draft, "width", model->width);
    sl_draft_integer(draft, "vocabulary", model->vocabulary);
}

static void draft_limits(sl_draft *draft, const sl_model_info *model, const sl_limits *limits) {
    sl_draft_open(draft, "limits", '{');
    sl_draft_integer(draft, "source_tokens", SL_MIN(model->max_source_tokens, limits->sequence_tokens));
    sl_draft_integer(draft, "target_tokens", SL_MIN(model->max_target_tokens, limits->sequence_tokens));
    sl_draft_integer(draft, "items", limits->items);
    sl_draft_integer(draft, "sentences", limits->sentences);
    sl_draft_integer(draft, "request_tokens", limits->request_tokens);
    sl_draft_integer(draft, "beam", limits->beam);
    sl_draft_integer(draft, "candidates", limits->candidates);
    sl_draft_integer(draft, "edits", limits->edits);
    sl_draft_integer(draft, "body_bytes", limits->body_bytes);
    sl_draft_integer(draft, "reply_numbers", limits->reply_numbers);
    sl_draft_close(draft, '}');
}

static void draft_defaults(sl_draft *draft, const sl_model_info *model, const sl_limits *limits) {
    sl_draft_open(draft, "defaults", '{');
    sl_draft_integer(draft, "beam_size", SL_MIN(model->beam_size, limits->beam));
    sl_draft_number(draft, "length_penalty", model->length_penalty);
    sl_draft_integer(draft, "min_tokens", SL_MIN(model->min_tokens, limits->sequence_tokens));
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
        const sl_model_info *model = sl_model_describe(service->models[i]);
        sl_draft_open(draft, NULL, '{');
        sl_draft_string(draft, "id", model->id);
        sl_draft_string(draft, "revision", model->revision);
        sl_draft_string(draft, "architecture", model->architecture);
        sl_draft_string(draft, "family", model->family);
        sl_draft_string(draft, "precision", model->precision == SL_INT8 ? "int8" : "float32");
        sl_draft_bool(draft, "translates", model->translates);
        sl_draft_bool(draft, "has_attention", model->has_attention);
        draft_directions(draft, model);
        draft_shape(draft, model);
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
