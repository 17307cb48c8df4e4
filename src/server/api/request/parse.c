#include "server/api/request/parse.h"

#include "base/status.h"
#include "server/api/request/fields.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static bool is_used(const sl_field *field, sl_route route) {
    return field->routes & 1u << route;
}

static sl_status refuse_misplaced(const sl_place *place, const sl_field *field, const sl_call *call) {
    if (call->route == SL_ROUTE_TRANSLATE && !strncmp(field->name, "target", strlen("target")))
        return sl_refuse(place, "is of no use to /v1/translate; choose the language with `target_lang`, or "
                                "send a pair that you already have to /v1/align");
    char list[160] = "";
    for (sl_route other = 0; other < SL_ROUTE_COUNT; other++) {
        size_t used = strlen(list);
        if (is_used(field, other))
            snprintf(list + used, sizeof list - used, "%s%s", used ? ", " : "", call->route_name(other));
    }
    return sl_refuse(place, "is of no use to %s; leave it out, or call %s", call->route_name(call->route),
                     list);
}

/* Another route's field may be null, as clients with one type for all requests send it. */
static sl_status check_names(const sl_place *body, const sl_call *call) {
    const char **names = SL_NEW(body->arena, const char *, sl_field_count + 1);
    if (!names)
        return sl_no_memory(body->error);
    int count = 0;
    for (const sl_field *field = sl_fields; field < sl_fields + sl_field_count; field++) {
        const json_t *value = json_object_get(body->value, field->name);
        if (is_used(field, call->route) || json_is_null(value))
            names[count++] = field->name;
        else if (value)
            return refuse_misplaced(SL_AT(body, field->name), field, call);
    }
    return sl_check_object(body, names);
}

sl_status sl_count_texts(const sl_place *text, const sl_place *ids, sl_call *call, sl_item **items) {
    if (!text->value && !ids->value)
        return sl_refuse(text, "is missing; give a string, or an array of strings");
    call->many = json_is_array(text->value ? text->value : json_array_get(ids->value, 0));
    if (!call->many && text->value && !json_is_string(text->value))
        return sl_wrong_type(text, "a string or an array of strings");
    size_t count = call->many ? json_array_size(text->value ? text->value : ids->value) : 1;
    if (count > (size_t)call->limits->items)
        return sl_fail(text->error, SL_TOO_LARGE,
                       "`%s` has %zu items, and the limit is %" PRId64
                       "; send them in several requests, or raise --max-items",
                       text->key, count, call->limits->items);
    for (size_t i = 0; call->many && i < count; i++) {
        sl_place element = sl_element_at(text->value ? text : ids, i);
        if (!json_is_string(element.value) && !sl_element_at(ids, i).value)
            return sl_wrong_type(&element, text->value ? "a string" : "an array of whole numbers");
    }
    if (!(*items = SL_NEW(text->arena, sl_item, count)))
        return sl_no_memory(text->error);
    call->request.items = *items;
    call->request.item_count = (int)count;
    return SL_OK;
}

static sl_status read_for_each_text(const sl_field *field, const sl_place *place, sl_item *items,
                                    sl_call *call) {
    size_t count = (size_t)call->request.item_count;
    if (!call->many || !place->value)
        return sl_field_read(field, place, items, call);
    if (!json_is_array(place->value))
        return sl_wrong_type(place, "an array with one entry for each `text`");
    if (json_array_size(place->value) != count)
        return sl_refuse(place, "has %zu entries, but `text` has %zu; give one for each",
                         json_array_size(place->value), count);
    for (size_t i = 0; i < count; i++) {
        sl_place entry = sl_element_at(place, i);
        SL_TRY(sl_field_read(field, &entry, &items[i], call));
    }
    return SL_OK;
}

static sl_status read_fields(const sl_place *body, sl_item *items, sl_call *call) {
    for (const sl_field *field = sl_fields; field < sl_fields + sl_field_count; field++) {
        sl_place place = sl_member(body, field->name);
        SL_TRY(field->per_text ? read_for_each_text(field, &place, items, call)
                               : sl_field_read(field, &place, call, call));
    }
    return SL_OK;
}

sl_status sl_parse_fields(const sl_place *body, sl_call *call) {
    SL_TRY(check_names(body, call));
    return read_fields(body, NULL, call);
}

/* Settles the form of the reply, and asks the engine for what that form needs. */
static sl_status choose_media(const sl_place *body, sl_call *call) {
    sl_request *request = &call->request;
    bool plain = call->media == SL_MEDIA_JSON;
    const char *type = sl_media_type(call->media);
    if (request->stream && !plain)
        return sl_refuse(SL_AT(body, "stream"), "gives events, not %s; leave out one or the other", type);
    if (call->many && (request->stream || call->media == SL_MEDIA_SVG))
        return sl_refuse(SL_AT(body, "text"),
                         "must be one string, not an array, for %s; send a request for each",
                         plain ? "a `stream`" : type);
    if (request->stream)
        call->media = SL_MEDIA_EVENTS;
    if (call->media != SL_MEDIA_SVG)
        return SL_OK;
    if (request->task == SL_INSPECT)
        request->include = SL_INCLUDE(SL_WEIGHTS);
    else if (request->task != SL_EXPLAIN)
        request->alignment = request->matrix = SL_ON;
    return SL_OK;
}

sl_status sl_parse_texts(const sl_place *body, sl_call *call) {
    sl_item *items = NULL;
    SL_TRY(check_names(body, call));
    SL_TRY(sl_count_texts(SL_AT(body, "text"), SL_AT(body, "source_ids"), call, &items));
    SL_TRY(read_fields(body, items, call));
    for (int i = 0; items && call->many && i < call->request.item_count; i++)
        if (items[i].source_ids.values)
            items[i].text = (sl_text){0};
    return choose_media(body, call);
}

sl_status sl_parse_steps(const sl_place *body, sl_call *call) {
    sl_request *request = &call->request;
    SL_TRY(sl_parse_texts(body, call));
    if (call->media == SL_MEDIA_SVG)
        return SL_OK;
    if (!sl_member(body, "include").value)
        request->include =
            SL_INCLUDE(SL_WEIGHTS) | SL_INCLUDE(call->route == SL_ROUTE_CONTEXT ? SL_CONTEXT : SL_ENTROPY);
    if (request->candidates)
        request->include |= SL_INCLUDE(SL_CANDIDATES);
    return SL_OK;
}
