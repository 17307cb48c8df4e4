#include "server/api/request/fields.h"

#include "base/numbers.h"
#include "base/status.h"
#include "server/api/request/edits.h"
#include "server/api/request/sample.h"

#include <inttypes.h>

static sl_status text_element(const sl_place *place, void *element) {
    return sl_read_text(place, element);
}

static sl_status read_keep(const sl_place *place, void *keep, sl_call *call) {
    return sl_read_list(place, "an array of strings", sizeof(sl_text), text_element, keep,
                        &call->request.keep_count);
}

static sl_status read_glossary(const sl_place *place, void *glossary, sl_call *call) {
    if (!json_is_object(place->value))
        return sl_wrong_type(place, "an object of source terms and their target terms");
    sl_glossary_entry *term = *(sl_glossary_entry **)glossary =
        SL_NEW(place->arena, sl_glossary_entry, json_object_size(place->value));
    if (!term)
        return sl_no_memory(place->error);
    for (void *at = json_object_iter(place->value); at;
         at = json_object_iter_next(place->value, at), term++) {
        sl_place entry = {place,       json_object_iter_key(at), 0, json_object_iter_value(at), place->arena,
                          place->error};
        term->source = (sl_text){entry.key, json_object_iter_key_len(at)};
        SL_TRY(sl_read_text(&entry, &term->target));
        call->request.glossary_count++;
    }
    return SL_OK;
}

static sl_status alignment_head_element(const sl_place *place, void *element) {
    static const char *const names[] = {"layer", "head", "shift", "weight", NULL};
    SL_TRY(sl_check_object(place, names));
    if (!sl_member(place, "layer").value || !sl_member(place, "head").value)
        return sl_refuse(place, "needs both `layer` and `head`");
    sl_alignment_head *head = element;
    head->weight = 1;
    SL_TRY(sl_read_int(SL_AT(place, "layer"), INT32_MIN, &head->layer));
    SL_TRY(sl_read_int(SL_AT(place, "head"), INT32_MIN, &head->head));
    SL_TRY(sl_read_bool(SL_AT(place, "shift"), &head->shift));
    return sl_read_float(SL_AT(place, "weight"), &head->weight);
}

static sl_status read_alignment_heads(const sl_place *place, void *heads, sl_call *call) {
    int *count = &call->request.alignment_head_count;
    SL_TRY(sl_read_list(place, "an array of objects", sizeof(sl_alignment_head), alignment_head_element,
                        heads, count));
    return *count ? SL_OK : sl_refuse(place, "is empty; list a head, or leave the field out");
}

static sl_status span_element(const sl_place *place, void *element) {
    sl_span *span = element;
    sl_place start = sl_element_at(place, 0), end = sl_element_at(place, 1);
    if (json_array_size(place->value) != 2 || !start.value || !end.value)
        return sl_refuse(place, "must be a start and an end, as in [4, 11]");
    SL_TRY(sl_read_int(&start, 0, &span->start));
    return sl_read_int(&end, 0, &span->end);
}

static sl_status read_spans(const sl_place *place, void *spans, sl_call *call) {
    (void)call;
    sl_span_list *list = spans;
    return sl_read_list(place, "an array of [start, end] pairs", sizeof(sl_span), span_element, &list->values,
                        &list->count);
}

static sl_status capture_element(const sl_place *place, void *element) {
    return sl_read_choice(place, sl_capture_names, element);
}

/* Sets a bit for each name in the list. */
static sl_status read_names(const sl_place *place, sl_element_reader *read, unsigned *bits) {
    int *indices = NULL, count = 0;
    SL_TRY(sl_read_list(place, "an array of names", sizeof(int), read, &indices, &count));
    for (int i = 0; i < count; i++)
        *bits |= 1u << indices[i];
    return SL_OK;
}

static sl_status read_include(const sl_place *place, void *include, sl_call *call) {
    (void)call;
    return read_names(place, capture_element, include);
}

static sl_status attention_element(const sl_place *place, void *element) {
    return sl_read_choice(place, sl_attention_kind_names, element);
}

static sl_status read_attentions(const sl_place *place, void *attentions, sl_call *call) {
    SL_TRY(read_names(place, attention_element, attentions));
    return call->request.attentions
               ? SL_OK
               : sl_refuse(place, "is empty; list cross, encoder or decoder, or leave it out");
}

static sl_status read_edits(const sl_place *place, void *edits, sl_call *call) {
    size_t count = json_array_size(place->value);
    if (count > (size_t)call->limits->edits)
        return sl_fail(place->error, SL_TOO_LARGE,
                       "`edits` has %zu entries, and the limit is %" PRId64
                       "; send fewer, or raise --max-edits",
                       count, call->limits->edits);
    return sl_read_list(place, "an array of objects", sizeof(sl_edit), sl_read_edit, edits,
                        &call->request.edit_count);
}

static sl_status read_decimals(const sl_place *place, void *decimals, sl_call *call) {
    SL_TRY(sl_read_int(place, 0, decimals));
    if (call->decimals > SL_MAX_DECIMALS)
        return sl_refuse(place, "must be at most %d; leave it out for every digit", SL_MAX_DECIMALS);
    return SL_OK;
}

static const char *const offset_units[] = {"codepoints", "utf8", "utf16", NULL};
static const char *const splits[] = {"sentences", "paragraphs", "none", NULL};
static const char *const formats[] = {"text", "html", "markdown", "xml", "message", NULL};

enum {
    TRANSLATE = 1 << SL_ROUTE_TRANSLATE,
    ALIGN = 1 << SL_ROUTE_ALIGN,
    INSPECT = 1 << SL_ROUTE_ATTENTION | 1 << SL_ROUTE_CONTEXT,
    ATTEND = 1 << SL_ROUTE_ATTEND,
    TOKENIZE = 1 << SL_ROUTE_TOKENIZE,
    EXPLAIN = 1 << SL_ROUTE_EXPLAIN,
    HEADS = 1 << SL_ROUTE_HEADS,
    INSIDE = INSPECT | EXPLAIN | HEADS,
    DECODING = TRANSLATE | ALIGN | INSIDE,
    WITH_MODEL = DECODING | TOKENIZE,
};

#define OF_CALL(member) .offset = offsetof(sl_call, member)
#define OF_REQUEST(member) OF_CALL(request.member)
#define OF_ITEM(member) .offset = offsetof(sl_item, member), .per_text = true
#define GIVEN(member) .given = offsetof(sl_call, member)

const sl_field sl_fields[] = {
    {"text", WITH_MODEL, SL_FIELD_TEXT, OF_ITEM(text)},
    {"model", WITH_MODEL, SL_FIELD_NAME, OF_REQUEST(model)},
    {"source_lang", WITH_MODEL, SL_FIELD_NAME, OF_REQUEST(source_lang)},
    {"target_lang", WITH_MODEL, SL_FIELD_NAME, OF_REQUEST(target_lang)},
    {"prompt", WITH_MODEL, SL_FIELD_TEXT, OF_REQUEST(prompt)},
    {"source_ids", INSIDE | TOKENIZE, SL_FIELD_INTS, OF_ITEM(source_ids)},
    {"target", ALIGN | INSIDE, SL_FIELD_TEXT, OF_ITEM(target)},
    {"target_ids", ALIGN | INSIDE, SL_FIELD_INTS, OF_ITEM(target_ids)},
    {"prefix", TRANSLATE | INSIDE, SL_FIELD_TEXT, OF_ITEM(prefix)},
    {"prefix_ids", TRANSLATE | INSIDE, SL_FIELD_INTS, OF_ITEM(prefix_ids)},
    {"beam_size", DECODING, SL_FIELD_INT, OF_REQUEST(beam_size), .first = 1},
    {"length_penalty", DECODING, SL_FIELD_FLOAT, OF_REQUEST(length_penalty),
     GIVEN(request.has_length_penalty)},
    {"min_tokens", DECODING, SL_FIELD_INT, OF_REQUEST(min_tokens), GIVEN(request.has_min_tokens)},
    {"max_tokens", DECODING, SL_FIELD_INT, OF_REQUEST(max_tokens), .first = 1},
    {"guards", WITH_MODEL, SL_FIELD_SWITCH, OF_REQUEST(guards)},
    {"keep", WITH_MODEL, SL_FIELD_OTHER, OF_REQUEST(keep), .read = read_keep},
    {"offsets", WITH_MODEL, SL_FIELD_CHOICE, OF_REQUEST(offsets), .choices = offset_units},
    {"stream", WITH_MODEL & ~(EXPLAIN | HEADS), SL_FIELD_BOOL, OF_REQUEST(stream)},
    {"n_best", TRANSLATE, SL_FIELD_INT, OF_REQUEST(n_best), .first = 1},
    {"split", TRANSLATE, SL_FIELD_CHOICE, OF_REQUEST(split), .choices = splits, .first = SL_SPLIT_SENTENCES},
    {"format", TRANSLATE | ALIGN, SL_FIELD_CHOICE, OF_REQUEST(format), .choices = formats},
    {"glossary", TRANSLATE | ALIGN, SL_FIELD_OTHER, OF_REQUEST(glossary), .read = read_glossary},
    {"alignment", TRANSLATE | ALIGN, SL_FIELD_SWITCH, OF_REQUEST(alignment)},
    {"matrix", TRANSLATE | ALIGN, SL_FIELD_SWITCH, OF_REQUEST(matrix)},
    {"review", TRANSLATE | ALIGN, SL_FIELD_BOOL, OF_REQUEST(review)},
    {"alignment_heads", TRANSLATE | ALIGN, SL_FIELD_OTHER, OF_REQUEST(alignment_heads),
     .read = read_alignment_heads},
    {"spans", TRANSLATE | ALIGN, SL_FIELD_OTHER, OF_ITEM(spans), .read = read_spans},
    {"layers", INSPECT, SL_FIELD_INTS, OF_REQUEST(layers)},
    {"heads", INSPECT, SL_FIELD_INTS, OF_REQUEST(heads)},
    {"include", INSPECT, SL_FIELD_OTHER, OF_REQUEST(include), .read = read_include},
    {"candidates", INSPECT, SL_FIELD_INT, OF_REQUEST(candidates), .first = 1},
    {"edits", INSPECT | EXPLAIN, SL_FIELD_OTHER, OF_REQUEST(edits), .read = read_edits},
    {"sample", TRANSLATE | INSPECT | EXPLAIN, SL_FIELD_OTHER, OF_REQUEST(sample), .read = sl_read_sample},
    {"method", EXPLAIN, SL_FIELD_CHOICE, OF_REQUEST(method), .choices = sl_method_names},
    {"contrast", EXPLAIN, SL_FIELD_TEXT, OF_ITEM(contrast)},
    {"attention", HEADS, SL_FIELD_OTHER, OF_REQUEST(attentions), .read = read_attentions},
    {"query", ATTEND, SL_FIELD_VECTOR, OF_CALL(attend.query)},
    {"keys", ATTEND, SL_FIELD_MATRIX, OF_CALL(attend.keys)},
    {"values", ATTEND, SL_FIELD_MATRIX, OF_CALL(attend.values)},
    {"scores", ATTEND, SL_FIELD_VECTOR, OF_CALL(attend.scores)},
    {"query_projection", ATTEND, SL_FIELD_MATRIX, OF_CALL(attend.query_projection)},
    {"key_projection", ATTEND, SL_FIELD_MATRIX, OF_CALL(attend.key_projection)},
    {"scale", ATTEND, SL_FIELD_FLOAT, OF_CALL(attend.scale), GIVEN(attend.has_scale)},
    {"decimals", DECODING | ATTEND, SL_FIELD_OTHER, OF_CALL(decimals), .read = read_decimals},
};
const int sl_field_count = SL_COUNT(sl_fields);

static sl_status read_choice(const sl_field *field, const sl_place *place, int *value) {
    SL_TRY(sl_read_choice(place, field->choices, value));
    *value += field->first;
    return SL_OK;
}

sl_status sl_field_read(const sl_field *field, const sl_place *place, void *owner, sl_call *call) {
    if (!place->value)
        return SL_OK;
    void *value = (char *)owner + field->offset;
    if (field->given)
        *(bool *)((char *)call + field->given) = true;
    switch (field->type) {
    case SL_FIELD_TEXT:
        return sl_read_text(place, value);
    case SL_FIELD_NAME:
        return sl_read_name(place, value);
    case SL_FIELD_BOOL:
        return sl_read_bool(place, value);
    case SL_FIELD_SWITCH:
        return sl_read_switch(place, value);
    case SL_FIELD_INT:
        return sl_read_int(place, field->first, value);
    case SL_FIELD_FLOAT:
        return sl_read_float(place, value);
    case SL_FIELD_INTS:
        return sl_read_ints(place, value);
    case SL_FIELD_VECTOR:
        return sl_read_tensor(place, 1, value);
    case SL_FIELD_MATRIX:
        return sl_read_tensor(place, 2, value);
    case SL_FIELD_CHOICE:
        return read_choice(field, place, value);
    case SL_FIELD_OTHER:
        break;
    }
    return field->read(place, value, call);
}
