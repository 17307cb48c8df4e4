#include "server/api/reply/objects.h"

static void draft_span(sl_draft *draft, const char *key, sl_span span) {
    if (span.start < 0) {
        sl_draft_literal(draft, key, "null");
        return;
    }
    sl_draft_open(draft, key, '[');
    sl_draft_integer(draft, NULL, span.start);
    sl_draft_integer(draft, NULL, span.end);
    sl_draft_close(draft, ']');
}

static void draft_ints(sl_draft *draft, const char *key, sl_ints list) {
    sl_draft_open(draft, key, '[');
    for (int i = 0; i < list.count; i++)
        sl_draft_integer(draft, NULL, list.values[i]);
    sl_draft_close(draft, ']');
}

void sl_draft_strings(sl_draft *draft, const char *key, const char *const *strings, int count) {
    sl_draft_open(draft, key, '[');
    for (int i = 0; i < count; i++)
        sl_draft_string(draft, NULL, strings[i]);
    sl_draft_close(draft, ']');
}

static void draft_if_present(sl_draft *draft, const char *key, const sl_tensor *tensor) {
    if (tensor->values)
        sl_draft_tensor(draft, key, tensor);
}

static void draft_captures(sl_draft *draft, const sl_tensor *tensors) {
    for (sl_capture capture = 0; capture < SL_CAPTURE_COUNT; capture++)
        draft_if_present(draft, sl_capture_names[capture], &tensors[capture]);
}

const char *sl_precision_name(sl_precision precision) {
    return precision == SL_INT8 ? "int8" : "float32";
}

void sl_draft_identity_fields(sl_draft *draft, const sl_result *result) {
    const sl_model_info *model = result->model;
    sl_draft_string(draft, "model", model ? model->id : NULL);
    sl_draft_string(draft, "revision", model ? model->revision : NULL);
    sl_draft_string(draft, "precision", model ? sl_precision_name(model->precision) : NULL);
    sl_draft_string(draft, "source_lang", result->source_lang);
    sl_draft_string(draft, "target_lang", result->target_lang);
    if (!result->via)
        return;
    sl_draft_strings(draft, "via", &result->via, 1);
    sl_draft_strings(draft, "via_models", &result->via_model->id, 1);
}

void sl_draft_side(sl_draft *draft, const char *key, const sl_side *side, bool target) {
    sl_draft_open(draft, key, '{');
    sl_draft_text(draft, "text", side->text);
    draft_span(draft, "span", side->span);
    sl_draft_strings(draft, "tokens", side->tokens, side->count);
    draft_ints(draft, "ids", (sl_ints){side->ids, side->count});
    sl_draft_open(draft, "spans", '[');
    for (int i = 0; i < side->count; i++)
        draft_span(draft, NULL, side->spans[i]);
    sl_draft_close(draft, ']');
    if (target)
        sl_draft_tensor(draft, "logprobs", &(sl_tensor){side->logprobs, 1, {side->count}});
    sl_draft_close(draft, '}');
}

static void draft_method(sl_draft *draft, const sl_alignment *alignment) {
    const sl_alignment_method *method = &alignment->method;
    int decimals = draft->decimals;
    draft->decimals = SL_EXACT; /* so that the heads can be sent back as `alignment_heads` */
    sl_draft_open(draft, "method", '{');
    sl_draft_string(draft, "origin", method->origin);
    if (alignment->reverse_model)
        sl_draft_string(draft, "reverse_model", alignment->reverse_model);
    sl_draft_open(draft, "heads", '[');
    for (int i = 0; i < method->head_count; i++) {
        const sl_alignment_head *head = &method->heads[i];
        sl_draft_open(draft, NULL, '{');
        sl_draft_integer(draft, "layer", head->layer);
        sl_draft_integer(draft, "head", head->head);
        sl_draft_bool(draft, "shift", head->shift);
        sl_draft_number(draft, "weight", head->weight);
        sl_draft_close(draft, '}');
    }
    sl_draft_close(draft, ']');
    sl_draft_close(draft, '}');
    draft->decimals = decimals;
}

static void draft_words(sl_draft *draft, const char *key, const sl_word *words, int count) {
    sl_draft_open(draft, key, '[');
    for (int i = 0; i < count; i++) {
        sl_draft_open(draft, NULL, '{');
        sl_draft_text(draft, "text", words[i].text);
        draft_span(draft, "span", words[i].span);
        sl_draft_close(draft, '}');
    }
    sl_draft_close(draft, ']');
}

static void draft_links(sl_draft *draft, const sl_alignment *alignment) {
    sl_draft_open(draft, "links", '[');
    for (int i = 0; i < alignment->link_count; i++) {
        const sl_link *link = &alignment->links[i];
        const sl_word *source = &alignment->source_words[link->source];
        const sl_word *target = &alignment->target_words[link->target];
        sl_draft_open(draft, NULL, '{');
        sl_draft_text(draft, "source", source->text);
        sl_draft_text(draft, "target", target->text);
        sl_draft_integer(draft, "source_index", link->source);
        sl_draft_integer(draft, "target_index", link->target);
        draft_span(draft, "source_span", source->span);
        draft_span(draft, "target_span", target->span);
        sl_draft_number(draft, "weight", link->weight);
        sl_draft_close(draft, '}');
    }
    sl_draft_close(draft, ']');
}

static void draft_alignment(sl_draft *draft, const sl_alignment *alignment, const sl_request *request) {
    if (request->alignment == SL_OFF)
        return;
    if (!alignment) {
        sl_draft_literal(draft, "alignment", "null");
        return;
    }
    sl_draft_open(draft, "alignment", '{');
    draft_method(draft, alignment);
    if (request->matrix != SL_OFF)
        sl_draft_tensor(draft, "matrix", &alignment->matrix);
    draft_words(draft, "source_words", alignment->source_words, alignment->source_word_count);
    draft_words(draft, "target_words", alignment->target_words, alignment->target_word_count);
    if (request->matrix != SL_OFF)
        sl_draft_tensor(draft, "word_matrix", &alignment->word_matrix);
    draft_links(draft, alignment);
    sl_draft_string(draft, "pharaoh", alignment->pharaoh ? alignment->pharaoh : "");
    sl_draft_close(draft, '}');
}

static void draft_output_fields(sl_draft *draft, const sl_output *output) {
    static const char *const finishes[] = {"end", "length", "copied"};
    sl_draft_side(draft, "target", &output->target, true);
    sl_draft_number(draft, "score", output->score);
    sl_draft_string(draft, "finish", finishes[output->finish]);
}

static void draft_warning_list(sl_draft *draft, const sl_warning *warnings, int count) {
    sl_draft_open(draft, "warnings", '[');
    for (int i = 0; i < count; i++) {
        sl_draft_open(draft, NULL, '{');
        sl_draft_string(draft, "code", warnings[i].code);
        sl_draft_string(draft, "detail", warnings[i].detail);
        sl_draft_close(draft, '}');
    }
    sl_draft_close(draft, ']');
}

void sl_draft_warnings(sl_draft *draft, const sl_sentence *sentence) {
    draft_warning_list(draft, sentence->warnings, sentence->warning_count);
}

static void draft_word_risks(sl_draft *draft, const char *key, const sl_word_risk *words, int count) {
    sl_draft_open(draft, key, '[');
    for (int i = 0; i < count; i++) {
        sl_draft_open(draft, NULL, '{');
        draft_span(draft, "span", words[i].span);
        sl_draft_number(draft, "risk", words[i].risk);
        sl_draft_close(draft, '}');
    }
    sl_draft_close(draft, ']');
}

static void draft_review(sl_draft *draft, const sl_review *review) {
    sl_draft_open(draft, "review", '{');
    sl_draft_number(draft, "risk", review->risk);
    sl_draft_number(draft, "omitted", review->omitted);
    sl_draft_number(draft, "invented", review->invented);
    draft_word_risks(draft, "source_words", review->source_words, review->source_word_count);
    draft_word_risks(draft, "target_words", review->target_words, review->target_word_count);
    sl_draft_open(draft, "findings", '[');
    for (int i = 0; i < review->finding_count; i++) {
        const sl_finding *finding = &review->findings[i];
        sl_draft_open(draft, NULL, '{');
        sl_draft_string(draft, "code", finding->code);
        sl_draft_string(draft, "detail", finding->detail);
        draft_span(draft, "source_span", finding->source);
        draft_span(draft, "target_span", finding->target);
        sl_draft_close(draft, '}');
    }
    sl_draft_close(draft, ']');
    sl_draft_close(draft, '}');
}

void sl_draft_closing_fields(sl_draft *draft, const sl_sentence *sentence) {
    draft_output_fields(draft, &sentence->best);
    sl_draft_warnings(draft, sentence);
}

static void draft_terms(sl_draft *draft, const sl_sentence *sentence) {
    sl_draft_open(draft, "terms", '[');
    for (int i = 0; i < sentence->term_count; i++) {
        sl_draft_open(draft, NULL, '{');
        draft_span(draft, "source_span", sentence->terms[i].source);
        draft_span(draft, "target_span", sentence->terms[i].target);
        sl_draft_close(draft, '}');
    }
    sl_draft_close(draft, ']');
}

void sl_draft_sentence_fields(sl_draft *draft, const sl_sentence *sentence, const sl_request *request) {
    sl_draft_side(draft, "source", &sentence->source, false);
    sl_draft_closing_fields(draft, sentence);
    if (request->glossary)
        draft_terms(draft, sentence);
    draft_alignment(draft, sentence->best.alignment, request);
    if (sentence->review)
        draft_review(draft, sentence->review);
    sl_draft_open(draft, "alternatives", '[');
    for (int i = 0; i < sentence->alternative_count; i++) {
        sl_draft_open(draft, NULL, '{');
        draft_output_fields(draft, &sentence->alternatives[i]);
        draft_alignment(draft, sentence->alternatives[i].alignment, request);
        sl_draft_close(draft, '}');
    }
    sl_draft_close(draft, ']');
}

void sl_draft_opening_fields(sl_draft *draft, const sl_sentence *sentence, bool tensors) {
    sl_draft_side(draft, "source", &sentence->source, false);
    draft_ints(draft, "layers", sentence->layers);
    draft_ints(draft, "heads", sentence->heads);
    if (tensors)
        draft_captures(draft, sentence->tensors);
}

static void draft_token_fields(sl_draft *draft, sl_candidate token) {
    sl_draft_string(draft, "token", token.token);
    sl_draft_integer(draft, "id", token.id);
    sl_draft_number(draft, "logprob", token.logprob);
}

static void draft_lens(sl_draft *draft, const sl_step *step) {
    sl_draft_open(draft, "lens", '[');
    for (int i = 0; i < step->lens_count; i++) {
        sl_draft_open(draft, NULL, '{');
        draft_token_fields(draft, step->lens[i].best);
        sl_draft_number(draft, "written_logprob", step->lens[i].written_logprob);
        sl_draft_close(draft, '}');
    }
    sl_draft_close(draft, ']');
}

void sl_draft_step(sl_draft *draft, const sl_step *step, bool tensors) {
    sl_draft_open(draft, NULL, '{');
    sl_draft_integer(draft, "step", step->step);
    sl_draft_string(draft, "input", step->input);
    draft_token_fields(draft, (sl_candidate){step->token, step->id, step->logprob});
    if (tensors)
        draft_captures(draft, step->tensors);
    if (step->lens)
        draft_lens(draft, step);
    if (step->candidates) {
        sl_draft_open(draft, "candidates", '[');
        for (int i = 0; i < step->candidate_count; i++) {
            sl_draft_open(draft, NULL, '{');
            draft_token_fields(draft, step->candidates[i]);
            sl_draft_close(draft, '}');
        }
        sl_draft_close(draft, ']');
    }
    sl_draft_close(draft, '}');
}

void sl_draft_projected(sl_draft *draft, const sl_result *result) {
    if (!result->projected.values)
        return;
    sl_draft_open(draft, "projected", '[');
    for (int i = 0; i < result->projected.count; i++)
        draft_span(draft, NULL, result->projected.values[i]);
    sl_draft_close(draft, ']');
}

void sl_draft_sample_fields(sl_draft *draft, const sl_result *result) {
    const sl_sampling *sampling = &result->sampling;
    if (!sampling->top_k)
        return;
    int decimals = draft->decimals;
    draft->decimals = SL_EXACT; /* so that it can be sent back as `sample` */
    sl_draft_open(draft, "sample", '{');
    sl_draft_number(draft, "temperature", sampling->temperature);
    sl_draft_integer(draft, "top_k", sampling->top_k == SL_ALL_TOKENS ? 0 : sampling->top_k);
    sl_draft_number(draft, "top_p", sampling->top_p);
    sl_draft_integer(draft, "seed", (int64_t)result->seed);
    sl_draft_close(draft, '}');
    sl_draft_integer(draft, "seed", (int64_t)result->seed);
    draft->decimals = decimals;
}

void sl_draft_explanation_fields(sl_draft *draft, const sl_sentence *sentence, bool tensors) {
    const sl_explanation *explanation = sentence->explanation;
    sl_draft_string(draft, "method", sl_method_names[explanation->method]);
    sl_draft_side(draft, "source", &sentence->source, false);
    sl_draft_closing_fields(draft, sentence);
    draft_words(draft, "source_words", explanation->source_words, explanation->source_word_count);
    draft_words(draft, "target_words", explanation->target_words, explanation->target_word_count);
    if (explanation->contrast.token) {
        sl_draft_open(draft, "contrast", '{');
        sl_draft_integer(draft, "step", explanation->contrast_step);
        draft_token_fields(draft, explanation->contrast);
        sl_draft_close(draft, '}');
    }
    for (sl_attribution at = 0; tensors && at < SL_ATTRIBUTION_COUNT; at++)
        draft_if_present(draft, sl_attribution_names[at], &explanation->tensors[at]);
}

void sl_draft_head_report_fields(sl_draft *draft, const sl_head_report *report) {
    sl_draft_integer(draft, "texts", report->texts);
    sl_draft_integer(draft, "source_tokens", report->source_tokens);
    sl_draft_integer(draft, "target_tokens", report->target_tokens);
    draft_warning_list(draft, report->warnings, report->warning_count);
    for (sl_attention_kind attention = 0; attention < SL_ATTENTION_KINDS; attention++) {
        const sl_head_tables *tables = &report->tables[attention];
        if (!tables->importance.values)
            continue;
        sl_draft_open(draft, sl_attention_kind_names[attention], '{');
        sl_draft_tensor(draft, "importance", &tables->importance);
        sl_draft_tensor(draft, "entropy", &tables->entropy);
        sl_draft_tensor(draft, "max_weight", &tables->max_weight);
        sl_draft_close(draft, '}');
    }
}

void sl_draft_attend(sl_draft *draft, const sl_attend_result *result) {
    sl_draft_open(draft, NULL, '{');
    draft_if_present(draft, "query", &result->query);
    draft_if_present(draft, "keys", &result->keys);
    sl_draft_number(draft, "scale", result->scale);
    draft_if_present(draft, "scores", &result->scores);
    draft_if_present(draft, "weights", &result->weights);
    sl_draft_number(draft, "entropy", result->entropy);
    if (result->context.values)
        sl_draft_tensor(draft, "context", &result->context);
    else
        sl_draft_literal(draft, "context", "null");
    sl_draft_close(draft, '}');
}
