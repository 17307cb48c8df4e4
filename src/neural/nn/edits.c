#include "neural/nn/edits.h"

#include <string.h>

/* Where `index` stands among those chosen, or -1. A list that was not given holds every index. */
static int place_among(sl_ints chosen, int index) {
    for (int i = 0; i < chosen.count; i++)
        if (chosen.values[i] == index)
            return i;
    return chosen.values ? -1 : index;
}

static void insert(sl_edit *list, int *count, const sl_edit *edit) {
    int at = (*count)++;
    for (; at > 0 && !sl_edit_is_of_state(edit) && list[at - 1].kind > edit->kind; at--)
        list[at] = list[at - 1];
    list[at] = *edit;
}

void sl_edits_insert(sl_edit *list, int *count, const sl_edit *edit) {
    if (edit->kind != SL_EDIT_OCCLUDE) {
        insert(list, count, edit);
        return;
    }
    insert(list, count, &(sl_edit){.kind = SL_EDIT_MASK, .attention = SL_CROSS, .mask = edit->mask});
    insert(list, count, &(sl_edit){.kind = SL_EDIT_MASK, .attention = SL_ENCODER, .mask = edit->mask});
}

bool sl_edit_selects(const sl_edit *edit, sl_site head) {
    return edit->attention == head.attention && place_among(edit->layers, head.layer) >= 0 &&
           place_among(edit->heads, head.head) >= 0 && place_among(edit->steps, head.step) >= 0;
}

bool sl_edits_occlude(sl_edits edits, int position) {
    for (int at = 0; at < edits.count; at++) {
        const sl_edit *edit = &edits.list[at];
        if (edit->kind == SL_EDIT_MASK && edit->attention == SL_ENCODER &&
            place_among(edit->mask, position) >= 0)
            return true;
    }
    return false;
}

static void change_state(const sl_edit *edit, sl_site site, float *state, size_t width) {
    int layer = place_among(edit->layers, site.layer);
    int place = place_among(site.attention == SL_ENCODER ? edit->positions : edit->steps, site.step);
    if (layer < 0 || place < 0)
        return;
    size_t row = edit->rows ? (size_t)place : 0;
    if (edit->kind == SL_EDIT_PATCH)
        row = (size_t)layer * (size_t)edit->rows + (size_t)site.step;
    if (edit->kind == SL_EDIT_SCALE)
        for (size_t i = 0; i < width; i++)
            state[i] *= edit->scale;
    else if (edit->kind == SL_EDIT_ADD)
        for (size_t i = 0; i < width; i++)
            state[i] += edit->values.values[row * width + i];
    else if (edit->kind == SL_EDIT_SET || site.step < edit->rows) /* a search may outlast a patch's run */
        memcpy(state, edit->values.values + row * width, width * sizeof *state);
}

void sl_edit_state(sl_edits edits, sl_site site, float *state, int width) {
    for (int at = 0; at < edits.count; at++)
        if (sl_edit_is_of_state(&edits.list[at]) && edits.list[at].attention == site.attention)
            change_state(&edits.list[at], site, state, (size_t)width);
}
