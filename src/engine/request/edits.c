#include "engine/request/edits.h"

#include "base/numbers.h"
#include "base/status.h"
#include "engine/request/indices.h"
#include "engine/request/item.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static const char *const KIND_NAMES[] = {"query",   "scores", "temperature", "mask",  "weights", "ablate",
                                         "occlude", "set",    "add",         "scale", "from"};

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

static sl_status check_state_place(sl_edit *edit, int index, const sl_model_info *info, sl_arena *arena,
                                   sl_error *error) {
    if (edit->attention != SL_ENCODER && edit->attention != SL_DECODER)
        return sl_fail(error, SL_INVALID, "edits[%d].state must be encoder or decoder", index);
    if (!info->encoder_heads)
        return sl_fail(error, SL_INVALID,
                       "edits[%d].state: %s has no transformer layers to edit; choose another model", index,
                       info->id);
    if (edit->heads.values)
        return sl_fail(error, SL_INVALID, "edits[%d].heads: a layer's output has no heads; leave it out",
                       index);
    SL_TRY(check_steps(edit, index, error));
    return sl_indices_check(edit->layers, edit->attention == SL_ENCODER ? info->encoder_layers : info->layers,
                            field(index, "layers").text, "layers", arena, &edit->layers, error);
}

static sl_status check_head_place(sl_edit *edit, int index, const sl_model_info *info, sl_arena *arena,
                                  sl_error *error) {
    if (!info->has_attention)
        return sl_fail(error, SL_INVALID, "edits: %s has no attention; choose another model", info->id);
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

static sl_status check_place(sl_edit *edit, int index, const sl_model_info *info, sl_arena *arena,
                             sl_error *error) {
    if (edit->positions.values && !(sl_edit_is_of_state(edit) && edit->attention == SL_ENCODER))
        return sl_fail(error, SL_INVALID,
                       "edits[%d].positions picks only the encoder's states; leave it out, or use steps",
                       index);
    if (sl_edit_is_of_state(edit))
        return check_state_place(edit, index, info, arena, error);
    if (edit->kind != SL_EDIT_OCCLUDE)
        return check_head_place(edit, index, info, arena, error);
    if (edit->steps.values || edit->layers.values || edit->heads.values || edit->attention != SL_CROSS)
        return sl_fail(
            error, SL_INVALID,
            "edits[%d].occlude hides tokens from every head at every step; leave out steps, layers, "
            "heads and attention, or use mask",
            index);
    return SL_OK;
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

static sl_status check_state(const sl_edit *edit, int index, const sl_model_info *info, sl_error *error) {
    int rows = SL_MAX(edit->rows, 1);
    SL_TRY(check_numbers(edit, index, error));
    if (edit->rows < 0 || edit->values.count != (int64_t)rows * info->width)
        return sl_fail(error, SL_INVALID, "edits[%d].%s has %d numbers%s; give %d, the model's width", index,
                       KIND_NAMES[edit->kind], edit->values.count / rows, edit->rows ? " in a row" : "",
                       info->width);
    return SL_OK;
}

static sl_status check_donor(const sl_edit *edit, int index, sl_error *error) {
    if (sl_item_check(&edit->from, SL_INSPECT, error) != SL_OK)
        return sl_fail(error, SL_INVALID, "edits[%d].from: %s", index, error->detail);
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
    case SL_EDIT_OCCLUDE:
        if (!edit->mask.values || edit->mask.count < 1)
            return sl_fail(error, SL_INVALID, "edits[%d].%s is empty; list the source positions to hide",
                           index, KIND_NAMES[edit->kind]);
        return SL_OK;
    case SL_EDIT_ABLATE:
        return SL_OK;
    case SL_EDIT_SET:
    case SL_EDIT_ADD:
        return check_state(edit, index, info, error);
    case SL_EDIT_SCALE:
        return isfinite(edit->scale)
                   ? SL_OK
                   : sl_fail(error, SL_INVALID, "edits[%d].scale must be a finite number", index);
    case SL_EDIT_PATCH:
        return check_donor(edit, index, error);
    }
    return sl_fail(error, SL_INVALID, "edits[%d].kind is none of its type's values", index);
}

sl_status sl_edits_check(const sl_request *request, const sl_model_info *info, sl_arena *arena,
                         sl_edits *edits, sl_error *error) {
    sl_edit *list = SL_NEW(arena, sl_edit, request->edit_count);
    if (!list)
        return sl_no_memory(error);
    for (int index = 0; index < request->edit_count; index++) {
        list[index] = request->edits[index];
        list[index].rows = list[index].kind == SL_EDIT_PATCH ? 0 : list[index].rows;
        SL_TRY(check_effect(&list[index], index, info, error));
        SL_TRY(check_place(&list[index], index, info, arena, error));
    }
    *edits = (sl_edits){list, request->edit_count};
    return SL_OK;
}

/* The run that edits are being fitted to. */
typedef struct {
    int length, steps;
    bool *occluded; /* [length] */
    int occluded_count;
    sl_arena *arena;
} fitting;

static sl_status fit_patch(const sl_edit *edit, int index, const fitting *run, sl_error *error) {
    if (edit->attention == SL_ENCODER)
        return edit->rows == run->length
                   ? SL_OK
                   : sl_fail(
                         error, SL_INVALID,
                         "edits[%d].from has %d source tokens, and this text has %d; patch from a text of "
                         "the same length",
                         index, edit->rows, run->length);
    if (!edit->rows) /* it is yet to run */
        return SL_OK;
    bool is_forced = edit->from.target.bytes || edit->from.target_ids.values;
    if (run->steps && run->steps != edit->rows && (is_forced || !edit->steps.values))
        return sl_fail(
            error, SL_INVALID,
            "edits[%d].from has %d target tokens, and this target has %d; give it a target of the same "
            "length",
            index, edit->rows, run->steps);
    for (int at = 0; at < edit->steps.count; at++)
        if (edit->steps.values[at] >= edit->rows)
            return sl_fail(
                error, SL_INVALID,
                "edits[%d].steps[%d] is %d, but edits[%d].from has only %d steps; name an earlier one", index,
                at, edit->steps.values[at], index, edit->rows);
    return SL_OK;
}

static sl_status fit_state(sl_edit *edit, int index, const fitting *run, sl_error *error) {
    SL_TRY(sl_indices_check(edit->positions, run->length, field(index, "positions").text, "source tokens",
                            run->arena, &edit->positions, error));
    if (edit->kind == SL_EDIT_PATCH)
        return fit_patch(edit, index, run, error);
    bool encoder = edit->attention == SL_ENCODER;
    int places = !encoder ? edit->steps.count : edit->positions.values ? edit->positions.count : run->length;
    if (edit->kind != SL_EDIT_SCALE && edit->rows && edit->rows != places)
        return sl_fail(
            error, SL_INVALID,
            "edits[%d].%s has %d rows, but there are %d in %s; give a row for each, or one list of "
            "numbers for all",
            index, KIND_NAMES[edit->kind], edit->rows, places, encoder ? "positions" : "steps");
    return SL_OK;
}

static sl_status fit(sl_edit *edit, int index, fitting *run, sl_error *error) {
    const char *name = KIND_NAMES[edit->kind];
    if (sl_edit_is_of_state(edit))
        return fit_state(edit, index, run, error);
    if ((edit->kind == SL_EDIT_SCORES || edit->kind == SL_EDIT_WEIGHTS) && edit->values.count != run->length)
        return sl_fail(
            error, SL_INVALID,
            "edits[%d].%s has %d numbers; give %d, one for each source token as SL_TOKENIZE lists them",
            index, name, edit->values.count, run->length);
    if (edit->kind != SL_EDIT_MASK && edit->kind != SL_EDIT_OCCLUDE)
        return SL_OK;
    SL_TRY(sl_indices_check(edit->mask, run->length, field(index, name).text, "source tokens", run->arena,
                            &edit->mask, error));
    for (int at = 0; edit->kind == SL_EDIT_OCCLUDE && at < edit->mask.count; at++) {
        run->occluded_count += !run->occluded[edit->mask.values[at]];
        run->occluded[edit->mask.values[at]] = true;
    }
    if (edit->mask.count == run->length || run->occluded_count == run->length)
        return sl_fail(error, SL_INVALID, "edits[%d].%s hides all %d source tokens; leave at least one",
                       index, name, run->length);
    return SL_OK;
}

/* All occlusions stand as one. */
static bool add_occlusion(const fitting *run, sl_edit *list, int *count) {
    int32_t *positions = SL_NEW(run->arena, int32_t, run->occluded_count);
    for (int position = 0, at = 0; positions && position < run->length; position++)
        if (run->occluded[position])
            positions[at++] = position;
    sl_edits_insert(list, count,
                    &(sl_edit){.kind = SL_EDIT_OCCLUDE, .mask = {positions, run->occluded_count}});
    return positions != NULL;
}

sl_status sl_edits_fit(sl_edits edits, int length, int steps, sl_arena *arena, sl_edits *fitted,
                       sl_error *error) {
    *fitted = (sl_edits){0};
    if (!edits.count)
        return SL_OK;
    fitting run = {length, steps, SL_NEW(arena, bool, length), 0, arena};
    sl_edit *list = run.occluded ? SL_NEW(arena, sl_edit, edits.count + SL_EDIT_PARTS) : NULL;
    if (!list)
        return sl_no_memory(error);
    int count = 0;
    for (int index = 0; index < edits.count; index++) {
        sl_edit edit = edits.list[index];
        SL_TRY(fit(&edit, index, &run, error));
        if (edit.kind != SL_EDIT_OCCLUDE)
            sl_edits_insert(list, &count, &edit);
    }
    if (run.occluded_count && !add_occlusion(&run, list, &count))
        return sl_no_memory(error);
    *fitted = (sl_edits){list, count};
    return SL_OK;
}
