#include "engine/request/edits.h"

#include "base/status.h"
#include "engine/request/indices.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static const char *const KIND_NAMES[] = {"query", "scores", "temperature", "mask", "weights", "ablate"};

typedef struct {
    char text[48];
} field_name;

static field_name field(int index, const char *member) {
    field_name name;
    snprintf(name.text, sizeof name.text, "edits[%d].%s", index, member);
    return name;
}

static sl_status check_steps(const sl_edit *edit, int index, sl_error *error) {
    if (!edit->steps.values)
        return SL_OK;
    if (edit->attention == SL_ENCODER)
        return sl_fail(error, SL_INVALID,
                       "edits[%d].steps: the encoder runs once, before any step; leave it out", index);
    if (edit->steps.count < 1)
        return sl_fail(error, SL_INVALID, "edits[%d].steps is empty; list at least one step, or leave it out",
                       index);
    for (int at = 0; at < edit->steps.count; at++)
        if (edit->steps.values[at] < 0)
            return sl_fail(error, SL_INVALID,
                           "edits[%d].steps[%d] is %d, but the last step is not known ahead; count from 0",
                           index, at, edit->steps.values[at]);
    return SL_OK;
}

static sl_status check_place(sl_edit *edit, int index, const sl_model_info *info, sl_arena *arena,
                             sl_error *error) {
    if ((unsigned)edit->attention > SL_DECODER)
        return sl_fail(error, SL_INVALID, "edits[%d].attention must be cross, encoder or decoder", index);
    if (edit->attention != SL_CROSS && edit->kind != SL_EDIT_ABLATE)
        return sl_fail(error, SL_INVALID,
                       "edits[%d].attention: only ablate applies to self-attention; leave it out", index);
    if (edit->attention != SL_CROSS && !info->encoder_heads)
        return sl_fail(error, SL_INVALID, "edits[%d].attention: %s has no self-attention; leave it out",
                       index, info->id);
    if (edit->attention == SL_DECODER && !info->has_decoder_self_attention)
        return sl_fail(error, SL_INVALID,
                       "edits[%d].attention: %s has no self-attention in its decoder; use cross or encoder",
                       index, info->id);
    bool encoder = edit->attention == SL_ENCODER;
    SL_TRY(check_steps(edit, index, error));
    SL_TRY(sl_indices_check(edit->layers, encoder ? info->encoder_layers : info->layers,
                            field(index, "layers").text, "layers", arena, &edit->layers, error));
    return sl_indices_check(edit->heads, encoder ? info->encoder_heads : info->heads,
                            field(index, "heads").text, "heads", arena, &edit->heads, error);
}

static sl_status check_numbers(const sl_edit *edit, int index, sl_error *error) {
    const char *name = KIND_NAMES[edit->kind];
    if (!edit->values.values || edit->values.count < 1)
        return sl_fail(error, SL_INVALID, "edits[%d].%s is empty; give a list of numbers", index, name);
    bool positive = false;
    for (int at = 0; at < edit->values.count; at++) {
        float value = edit->values.values[at];
        if (!isfinite(value))
            return sl_fail(error, SL_INVALID, "edits[%d].%s[%d] must be a finite float32 number", index, name,
                           at);
        if (edit->kind == SL_EDIT_WEIGHTS && value < 0)
            return sl_fail(error, SL_INVALID, "edits[%d].weights[%d] is %g; a weight must be 0 or more",
                           index, at, value);
        positive |= value > 0;
    }
    if (edit->kind == SL_EDIT_WEIGHTS && !positive)
        return sl_fail(error, SL_INVALID,
                       "edits[%d].weights are all 0; make at least one positive, or use ablate", index);
    return SL_OK;
}

static sl_status check_effect(const sl_edit *edit, int index, const sl_model_info *info, sl_error *error) {
    switch (edit->kind) {
    case SL_EDIT_QUERY:
        SL_TRY(check_numbers(edit, index, error));
        if (edit->values.count != info->head_size)
            return sl_fail(error, SL_INVALID,
                           "edits[%d].query has %d numbers; give %d, the model's head_size", index,
                           edit->values.count, info->head_size);
        return SL_OK;
    case SL_EDIT_SCORES:
    case SL_EDIT_WEIGHTS:
        return check_numbers(edit, index, error);
    case SL_EDIT_TEMPERATURE:
        if (!(edit->temperature > 0) || !isfinite(edit->temperature))
            return sl_fail(error, SL_INVALID, "edits[%d].temperature is %g; give a finite number above 0",
                           index, edit->temperature);
        return SL_OK;
    case SL_EDIT_MASK:
        if (!edit->mask.values || edit->mask.count < 1)
            return sl_fail(error, SL_INVALID, "edits[%d].mask is empty; list the source positions to hide",
                           index);
        return SL_OK;
    case SL_EDIT_ABLATE:
        return SL_OK;
    }
    return sl_fail(error, SL_INVALID,
                   "edits[%d] must be one of query, scores, temperature, mask, weights and ablate", index);
}

sl_status sl_edits_check(const sl_request *request, const sl_model_info *info, sl_arena *arena,
                         sl_edits *edits, sl_error *error) {
    sl_edit *list = SL_NEW(arena, sl_edit, request->edit_count);
    if (!list)
        return sl_no_memory(error);
    for (int index = 0; index < request->edit_count; index++) {
        list[index] = request->edits[index];
        SL_TRY(check_effect(&list[index], index, info, error));
        SL_TRY(check_place(&list[index], index, info, arena, error));
    }
    *edits = (sl_edits){list, request->edit_count};
    return SL_OK;
}

static sl_status fit(sl_edit *edit, int index, int length, sl_arena *arena, sl_error *error) {
    if ((edit->kind == SL_EDIT_SCORES || edit->kind == SL_EDIT_WEIGHTS) && edit->values.count != length)
        return sl_fail(
            error, SL_INVALID,
            "edits[%d].%s has %d numbers; give %d, one for each source token as SL_TOKENIZE lists them "
            "with the same guards (edits turn them off by default)",
            index, KIND_NAMES[edit->kind], edit->values.count, length);
    if (edit->kind != SL_EDIT_MASK)
        return SL_OK;
    SL_TRY(sl_indices_check(edit->mask, length, field(index, "mask").text, "source tokens", arena,
                            &edit->mask, error));
    if (edit->mask.count == length)
        return sl_fail(error, SL_INVALID, "edits[%d].mask hides all %d source tokens; leave at least one",
                       index, length);
    return SL_OK;
}

sl_status sl_edits_fit(sl_edits edits, int length, sl_arena *arena, sl_edits *fitted, sl_error *error) {
    *fitted = (sl_edits){0};
    if (!edits.count)
        return SL_OK;
    sl_edit *list = SL_NEW(arena, sl_edit, edits.count);
    if (!list)
        return sl_no_memory(error);
    int count = 0;
    for (sl_edit_kind kind = SL_EDIT_QUERY; kind <= SL_EDIT_ABLATE; kind++)
        for (int index = 0; index < edits.count; index++)
            if (edits.list[index].kind == kind) {
                list[count] = edits.list[index];
                SL_TRY(fit(&list[count++], index, length, arena, error));
            }
    *fitted = (sl_edits){list, count};
    return SL_OK;
}
