#include "server/api/parse.h"

#include "base/numbers.h"
#include "base/status.h"
#include "server/api/reply/number.h"
#include "server/api/values.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
    TRANSLATE = 1 << SL_ROUTE_TRANSLATE,
    ALIGN = 1 << SL_ROUTE_ALIGN,
    INSPECT = 1 << SL_ROUTE_ATTENTION | 1 << SL_ROUTE_CONTEXT,
    ATTEND = 1 << SL_ROUTE_ATTEND,
    DECODING = TRANSLATE | ALIGN | INSPECT,
    WITH_MODEL = DECODING | 1 << SL_ROUTE_TOKENIZE,
};

/* Every field, and the routes that have a use for it. */
static const struct {
    const char *name;
    unsigned routes;
} fields[] = {
    {"text", WITH_MODEL},
    {"model", WITH_MODEL},
    {"source_lang", WITH_MODEL},
    {"target_lang", WITH_MODEL},
    {"prompt", WITH_MODEL},
    {"target", ALIGN | INSPECT},
    {"target_ids", ALIGN | INSPECT},
    {"prefix", TRANSLATE | INSPECT},
    {"prefix_ids", TRANSLATE | INSPECT},
    {"beam_size", DECODING},
    {"length_penalty", DECODING},
    {"min_tokens", DECODING},
    {"max_tokens", DECODING},
    {"guards", WITH_MODEL},
    {"keep", WITH_MODEL},
    {"offsets", WITH_MODEL},
    {"stream", WITH_MODEL},
    {"n_best", TRANSLATE},
    {"split", TRANSLATE},
    {"format", TRANSLATE | ALIGN},
    {"alignment", TRANSLATE | ALIGN},
    {"matrix", TRANSLATE | ALIGN},
    {"alignment_heads", TRANSLATE | ALIGN},
    {"layers", INSPECT},
    {"heads", INSPECT},
    {"include", INSPECT},
    {"candidates", INSPECT},
    {"edits", INSPECT},
    {"query", ATTEND},
    {"keys", ATTEND},
    {"values", ATTEND},
    {"scores", ATTEND},
    {"query_projection", ATTEND},
    {"key_projection", ATTEND},
    {"scale", ATTEND},
    {"decimals", DECODING | ATTEND},
};

/* The address of a member's place, good until the enclosing block ends. */
#define AT(object, key) ((sl_place[]){sl_member(object, key)})

static sl_status refuse_misplaced(const sl_place *field, unsigned routes, sl_route route) {
    if (route == SL_ROUTE_TRANSLATE && !strncmp(field->key, "target", strlen("target")))
        return sl_refuse(field, "is of no use to /v1/translate; choose the language with `target_lang`, or "
                                "send a pair that you already have to /v1/align");
    char list[128] = "";
    for (sl_route other = 0; sl_route_computes(other); other++) {
        size_t used = strlen(list);
        if (routes & 1u << other)
            snprintf(list + used, sizeof list - used, "%s%s", used ? ", " : "", sl_route_name(other));
    }
    return sl_refuse(field, "is of no use to %s; leave it out, or call %s", sl_route_name(route), list);
}

/* Another route's field may be null, as clients with one type for all requests send it. */
static sl_status check_fields(const sl_place *body, sl_route route) {
    const char *names[SL_COUNT(fields) + 1];
    int count = 0;
    for (int i = 0; i < SL_COUNT(fields); i++)
        if (fields[i].routes & 1u << route || json_is_null(json_object_get(body->value, fields[i].name)))
            names[count++] = fields[i].name;
        else if (json_object_get(body->value, fields[i].name))
            return refuse_misplaced(AT(body, fields[i].name), fields[i].routes, route);
    names[count] = NULL;
    return sl_check_object(body, names);
}

/* Beside an array of texts, a field holds one value for each. */
static sl_status check_beside_texts(const sl_place *field, size_t count) {
    if (field->value && !json_is_array(field->value))
        return sl_wrong_type(field, "an array with one entry for each `text`");
    if (field->value && json_array_size(field->value) != count)
        return sl_refuse(field, "has %zu entries, but `text` has %zu; give one for each",
                         json_array_size(field->value), count);
    return SL_OK;
}

static sl_status read_item(const sl_place parts[static 5], sl_item *item) {
    if (!parts[0].value)
        return sl_wrong_type(&parts[0], "a string");
    SL_TRY(sl_read_text(&parts[0], &item->text));
    SL_TRY(sl_read_text(&parts[1], &item->target));
    SL_TRY(sl_read_text(&parts[2], &item->prefix));
    SL_TRY(sl_read_ints(&parts[3], &item->target_ids));
    return sl_read_ints(&parts[4], &item->prefix_ids);
}

static sl_status read_items(const sl_place *body, const sl_limits *limits, sl_call *call) {
    const sl_place whole[] = {sl_member(body, "text"), sl_member(body, "target"), sl_member(body, "prefix"),
                              sl_member(body, "target_ids"), sl_member(body, "prefix_ids")};
    if (!whole[0].value)
        return sl_refuse(&whole[0], "is missing; give a string, or an array of strings");
    call->many = json_is_array(whole[0].value);
    if (!call->many && !json_is_string(whole[0].value))
        return sl_wrong_type(&whole[0], "a string or an array of strings");
    size_t count = call->many ? json_array_size(whole[0].value) : 1;
    if (count > (size_t)limits->items)
        return sl_fail(body->error, SL_TOO_LARGE,
                       "`text` has %zu items, and the limit is %" PRId64
                       "; send them in several requests, or raise --max-items",
                       count, limits->items);
    sl_item *items = SL_NEW(body->arena, sl_item, count);
    if (!items)
        return sl_no_memory(body->error);
    call->request.items = items;
    call->request.item_count = (int)count;
    if (!call->many)
        return read_item(whole, items);
    for (int part = 1; part < SL_COUNT(whole); part++)
        SL_TRY(check_beside_texts(&whole[part], count));
    for (size_t i = 0; i < count; i++) {
        sl_place parts[SL_COUNT(whole)];
        for (int part = 0; part < SL_COUNT(whole); part++)
            parts[part] = sl_element_at(&whole[part], i);
        SL_TRY(read_item(parts, &items[i]));
    }
    return SL_OK;
}

static sl_status read_search(const sl_place *body, sl_request *request) {
    SL_TRY(sl_read_int(AT(body, "beam_size"), 1, &request->beam_size));
    SL_TRY(sl_read_int(AT(body, "n_best"), 1, &request->n_best));
    SL_TRY(sl_read_int(AT(body, "max_tokens"), 1, &request->max_tokens));
    SL_TRY(sl_read_int(AT(body, "min_tokens"), 0, &request->min_tokens));
    request->has_min_tokens = sl_member(body, "min_tokens").value;
    request->has_length_penalty = sl_member(body, "length_penalty").value;
    return sl_read_float(AT(body, "length_penalty"), &request->length_penalty);
}

static sl_status text_element(const sl_place *place, void *element) {
    return sl_read_text(place, element);
}

static sl_status read_text_options(const sl_place *body, sl_request *request) {
    SL_TRY(sl_read_name(AT(body, "model"), &request->model));
    SL_TRY(sl_read_name(AT(body, "source_lang"), &request->source_lang));
    SL_TRY(sl_read_name(AT(body, "target_lang"), &request->target_lang));
    SL_TRY(sl_read_text(AT(body, "prompt"), &request->prompt));
    SL_TRY(sl_read_switch(AT(body, "guards"), &request->guards));
    void *keep = NULL;
    SL_TRY(sl_read_list(AT(body, "keep"), "an array of strings", sizeof(sl_text), text_element, &keep,
                        &request->keep_count));
    request->keep = keep;

    static const char *const units[] = {"codepoints", "utf8", "utf16", NULL};
    static const char *const splits[] = {"sentences", "paragraphs", "none", NULL};
    static const char *const formats[] = {"text", "html", NULL};
    int unit = 0, split = -1, format = 0;
    SL_TRY(sl_read_choice(AT(body, "offsets"), units, &unit));
    SL_TRY(sl_read_choice(AT(body, "split"), splits, &split));
    SL_TRY(sl_read_choice(AT(body, "format"), formats, &format));
    request->offsets = (sl_offsets)unit;
    request->split = split < 0 ? SL_SPLIT_DEFAULT : (sl_split)(SL_SPLIT_SENTENCES + split);
    request->format = (sl_format)format;
    return SL_OK;
}

static sl_status alignment_head_element(const sl_place *place, void *element) {
    static const char *const names[] = {"layer", "head", "shift", "weight", NULL};
    SL_TRY(sl_check_object(place, names));
    if (!sl_member(place, "layer").value || !sl_member(place, "head").value)
        return sl_refuse(place, "needs both `layer` and `head`");
    sl_alignment_head *head = element;
    head->weight = 1;
    SL_TRY(sl_read_int(AT(place, "layer"), INT32_MIN, &head->layer));
    SL_TRY(sl_read_int(AT(place, "head"), INT32_MIN, &head->head));
    SL_TRY(sl_read_bool(AT(place, "shift"), &head->shift));
    return sl_read_float(AT(place, "weight"), &head->weight);
}

static sl_status read_alignment(const sl_place *body, sl_request *request) {
    SL_TRY(sl_read_switch(AT(body, "alignment"), &request->alignment));
    SL_TRY(sl_read_switch(AT(body, "matrix"), &request->matrix));
    void *heads = NULL;
    SL_TRY(sl_read_list(AT(body, "alignment_heads"), "an array of objects", sizeof(sl_alignment_head),
                        alignment_head_element, &heads, &request->alignment_head_count));
    request->alignment_heads = heads;
    if (heads && !request->alignment_head_count)
        return sl_refuse(AT(body, "alignment_heads"), "is empty; list a head, or leave the field out");
    return SL_OK;
}

static sl_status read_effect(const sl_place *effect, sl_edit *edit) {
    if (edit->kind == SL_EDIT_TEMPERATURE)
        return sl_read_float(effect, &edit->temperature);
    if (edit->kind == SL_EDIT_MASK)
        return sl_read_ints(effect, &edit->mask);
    if (edit->kind == SL_EDIT_ABLATE)
        return json_is_true(effect->value) ? SL_OK : sl_wrong_type(effect, "true");
    sl_tensor values = {0};
    SL_TRY(sl_read_tensor(effect, 1, &values));
    edit->values = (sl_floats){values.values, values.shape[0]};
    return SL_OK;
}

static sl_status edit_element(const sl_place *place, void *element) {
    /* The effects come first, in the order of sl_edit_kind. */
    static const char *const names[] = {"query", "scores", "temperature", "mask",      "weights", "ablate",
                                        "steps", "layers", "heads",       "attention", NULL};
    static const char *const kinds[] = {"cross", "encoder", "decoder", NULL};
    SL_TRY(sl_check_object(place, names));
    sl_edit *edit = element;
    int effects = 0, attention = SL_CROSS;
    for (sl_edit_kind kind = 0; kind <= SL_EDIT_ABLATE; kind++)
        if (sl_member(place, names[kind]).value) {
            edit->kind = kind;
            effects++;
        }
    if (effects != 1)
        return sl_refuse(place,
                         "must do exactly one thing, and does %d; give one of: query, scores, "
                         "temperature, mask, weights, ablate",
                         effects);
    SL_TRY(read_effect(AT(place, names[edit->kind]), edit));
    SL_TRY(sl_read_choice(AT(place, "attention"), kinds, &attention));
    edit->attention = (sl_attention_kind)attention;
    SL_TRY(sl_read_ints(AT(place, "steps"), &edit->steps));
    SL_TRY(sl_read_ints(AT(place, "layers"), &edit->layers));
    return sl_read_ints(AT(place, "heads"), &edit->heads);
}

static sl_status capture_element(const sl_place *place, void *element) {
    return sl_read_choice(place, sl_capture_names, element);
}

static sl_status read_include(const sl_place *body, sl_call *call) {
    sl_request *request = &call->request;
    void *captures = NULL;
    int count = 0;
    SL_TRY(sl_read_list(AT(body, "include"), "an array of names", sizeof(int), capture_element, &captures,
                        &count));
    for (int i = 0; i < count; i++)
        request->include |= SL_INCLUDE(((int *)captures)[i]);
    SL_TRY(sl_read_int(AT(body, "candidates"), 1, &request->candidates));
    if (!captures)
        request->include =
            SL_INCLUDE(SL_WEIGHTS) | SL_INCLUDE(call->route == SL_ROUTE_CONTEXT ? SL_CONTEXT : SL_ENTROPY);
    if (request->candidates)
        request->include |= SL_INCLUDE(SL_CANDIDATES);
    return SL_OK;
}

static sl_status read_inspection(const sl_place *body, const sl_limits *limits, sl_call *call) {
    sl_request *request = &call->request;
    SL_TRY(read_include(body, call));
    SL_TRY(sl_read_ints(AT(body, "layers"), &request->layers));
    SL_TRY(sl_read_ints(AT(body, "heads"), &request->heads));
    size_t count = json_array_size(sl_member(body, "edits").value);
    if (count > (size_t)limits->edits)
        return sl_fail(body->error, SL_TOO_LARGE,
                       "`edits` has %zu entries, and the limit is %" PRId64
                       "; send fewer, or raise --max-edits",
                       count, limits->edits);
    void *edits = NULL;
    SL_TRY(sl_read_list(AT(body, "edits"), "an array of objects", sizeof(sl_edit), edit_element, &edits,
                        &request->edit_count));
    request->edits = edits;
    return SL_OK;
}

/* Settles the form of the reply, and asks the engine for what that form needs. */
static sl_status choose_media(const sl_place *body, sl_call *call) {
    sl_request *request = &call->request;
    bool plain = call->media == SL_MEDIA_JSON;
    const char *type = sl_media_type(call->media);
    if (request->stream && !plain)
        return sl_refuse(AT(body, "stream"), "gives events, not %s; leave out one or the other", type);
    if (call->many && (request->stream || !plain))
        return sl_refuse(AT(body, "text"),
                         "must be one string, not an array, for %s; send a request for each",
                         plain ? "a `stream`" : type);
    if (request->stream)
        call->media = SL_MEDIA_EVENTS;
    if (call->media != SL_MEDIA_SVG)
        return SL_OK;
    if (request->task == SL_INSPECT)
        request->include = SL_INCLUDE(SL_WEIGHTS);
    else
        request->alignment = request->matrix = SL_ON;
    return SL_OK;
}

static sl_status read_model_request(const sl_place *body, const sl_limits *limits, sl_call *call) {
    static const sl_task tasks[] = {[SL_ROUTE_TRANSLATE] = SL_TRANSLATE,
                                    [SL_ROUTE_ALIGN] = SL_ALIGN,
                                    [SL_ROUTE_ATTENTION] = SL_INSPECT,
                                    [SL_ROUTE_CONTEXT] = SL_INSPECT,
                                    [SL_ROUTE_TOKENIZE] = SL_TOKENIZE};
    sl_request *request = &call->request;
    request->task = tasks[call->route];
    SL_TRY(read_items(body, limits, call));
    SL_TRY(read_search(body, request));
    SL_TRY(read_text_options(body, request));
    SL_TRY(read_alignment(body, request));
    if (request->task == SL_INSPECT)
        SL_TRY(read_inspection(body, limits, call));
    SL_TRY(sl_read_bool(AT(body, "stream"), &request->stream));
    return choose_media(body, call);
}

static sl_status read_attend_request(const sl_place *body, sl_attend_request *request) {
    SL_TRY(sl_read_tensor(AT(body, "query"), 1, &request->query));
    SL_TRY(sl_read_tensor(AT(body, "scores"), 1, &request->scores));
    SL_TRY(sl_read_tensor(AT(body, "keys"), 2, &request->keys));
    SL_TRY(sl_read_tensor(AT(body, "values"), 2, &request->values));
    SL_TRY(sl_read_tensor(AT(body, "query_projection"), 2, &request->query_projection));
    SL_TRY(sl_read_tensor(AT(body, "key_projection"), 2, &request->key_projection));
    request->has_scale = sl_member(body, "scale").value;
    return sl_read_float(AT(body, "scale"), &request->scale);
}

static sl_status check_media(const sl_call *call, sl_error *error) {
    if (call->media == SL_MEDIA_JSON ||
        (call->media == SL_MEDIA_SVG ? DECODING : INSPECT) & 1u << call->route)
        return SL_OK;
    return sl_fail(error, SL_INVALID, "%s cannot give %s; leave out the Accept header, or call /v1/attention",
                   sl_route_name(call->route), sl_media_type(call->media));
}

sl_status sl_parse_call(json_t *json, const sl_limits *limits, sl_arena *arena, sl_call *call,
                        sl_error *error) {
    const sl_place body = {.value = json, .arena = arena, .error = error};
    *call = (sl_call){.route = call->route, .media = call->media, .decimals = SL_EXACT};
    SL_TRY(check_fields(&body, call->route));
    SL_TRY(check_media(call, error));
    SL_TRY(sl_read_int(AT(&body, "decimals"), 0, &call->decimals));
    if (call->decimals > SL_MAX_DECIMALS)
        return sl_refuse(AT(&body, "decimals"), "must be at most %d; leave it out for every digit",
                         SL_MAX_DECIMALS);
    if (call->route == SL_ROUTE_ATTEND)
        return read_attend_request(&body, &call->attend);
    return read_model_request(&body, limits, call);
}
