#include "server/api/request/edits.h"

#include "base/status.h"
#include "base/tensor.h"

static sl_status read_donor(const sl_place *from, sl_item *item) {
    static const char *const names[] = {"text", "source_ids", "target", "target_ids", NULL};
    SL_TRY(sl_check_object(from, names));
    SL_TRY(sl_read_text(SL_AT(from, "text"), &item->text));
    SL_TRY(sl_read_ints(SL_AT(from, "source_ids"), &item->source_ids));
    SL_TRY(sl_read_text(SL_AT(from, "target"), &item->target));
    return sl_read_ints(SL_AT(from, "target_ids"), &item->target_ids);
}

static sl_status read_numbers(const sl_place *effect, sl_edit *edit) {
    bool has_rows = edit->kind >= SL_EDIT_SET && json_is_array(json_array_get(effect->value, 0));
    sl_tensor values = {0};
    SL_TRY(sl_read_tensor(effect, has_rows ? 2 : 1, &values));
    edit->values = (sl_floats){values.values, (int)sl_tensor_size(&values, 0)};
    edit->rows = has_rows ? values.shape[0] : 0;
    return SL_OK;
}

static sl_status read_effect(const sl_place *effect, sl_edit *edit) {
    switch (edit->kind) {
    case SL_EDIT_TEMPERATURE:
        return sl_read_float(effect, &edit->temperature);
    case SL_EDIT_SCALE:
        return sl_read_float(effect, &edit->scale);
    case SL_EDIT_MASK:
    case SL_EDIT_OCCLUDE:
        return sl_read_ints(effect, &edit->mask);
    case SL_EDIT_ABLATE:
        return json_is_true(effect->value) ? SL_OK : sl_wrong_type(effect, "true");
    case SL_EDIT_PATCH:
        return read_donor(effect, &edit->from);
    default:
        return read_numbers(effect, edit);
    }
}

/* An edit of a state names its stack with `state`, and any other its heads' with `attention`. */
static sl_status read_stack(const sl_place *place, const char *effect, sl_edit *edit) {
    sl_place state = sl_member(place, "state"), attention = sl_member(place, "attention");
    bool of_state = edit->kind >= SL_EDIT_SET;
    if (of_state && !state.value)
        return sl_refuse(&state, "is missing; `%s` needs \"encoder\" or \"decoder\" there", effect);
    if (of_state ? attention.value : state.value)
        return sl_refuse(of_state ? &attention : &state, "is of no use beside `%s`; leave it out", effect);
    int first = of_state ? SL_ENCODER : SL_CROSS, index = 0;
    SL_TRY(sl_read_choice(of_state ? &state : &attention, sl_attention_kind_names + first, &index));
    edit->attention = (sl_attention_kind)(first + index);
    return SL_OK;
}

sl_status sl_read_edit(const sl_place *place, void *element) {
    /* The effects come first, in the order of sl_edit_kind. */
    static const char *const names[] = {"query",   "scores", "temperature", "mask",  "weights",   "ablate",
                                        "occlude", "set",    "add",         "scale", "from",      "steps",
                                        "layers",  "heads",  "attention",   "state", "positions", NULL};
    SL_TRY(sl_check_object(place, names));
    sl_edit *edit = element;
    int effects = 0;
    for (sl_edit_kind kind = 0; kind <= SL_EDIT_PATCH; kind++)
        if (sl_member(place, names[kind]).value) {
            edit->kind = kind;
            effects++;
        }
    if (effects != 1)
        return sl_refuse(
            place,
            "must do exactly one thing, and does %d; give one of: query, scores, temperature, mask, "
            "weights, ablate, occlude; or with `state`: set, add, scale, from",
            effects);
    SL_TRY(read_effect(SL_AT(place, names[edit->kind]), edit));
    SL_TRY(read_stack(place, names[edit->kind], edit));
    SL_TRY(sl_read_ints(SL_AT(place, "steps"), &edit->steps));
    SL_TRY(sl_read_ints(SL_AT(place, "positions"), &edit->positions));
    SL_TRY(sl_read_ints(SL_AT(place, "layers"), &edit->layers));
    return sl_read_ints(SL_AT(place, "heads"), &edit->heads);
}
