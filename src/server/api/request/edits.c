#include "server/api/request/edits.h"

#include "base/status.h"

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

sl_status sl_read_edit(const sl_place *place, void *element) {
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
    SL_TRY(read_effect(SL_AT(place, names[edit->kind]), edit));
    SL_TRY(sl_read_choice(SL_AT(place, "attention"), kinds, &attention));
    edit->attention = (sl_attention_kind)attention;
    SL_TRY(sl_read_ints(SL_AT(place, "steps"), &edit->steps));
    SL_TRY(sl_read_ints(SL_AT(place, "layers"), &edit->layers));
    return sl_read_ints(SL_AT(place, "heads"), &edit->heads);
}
