#include "neural/model/state_memory.h"

#include "base/numbers.h"

#include <stdlib.h>

static size_t whole_lines(size_t bytes) {
    return SL_ROUND_UP(bytes, 64);
}

size_t sl_source_bytes(const sl_model *model, const sl_probe *probe, int length) {
    return whole_lines(sizeof(sl_source) +
                       model->architecture->source_floats(model, probe, length) * sizeof(float));
}

size_t sl_position_bytes(const sl_model *model, const sl_probe *probe, size_t note_bytes) {
    return whole_lines(sizeof(sl_position) +
                       model->architecture->position_floats(model, probe) * sizeof(float)) +
           whole_lines(note_bytes);
}

sl_source *sl_source_create(const sl_model *model, const sl_probe *probe, const int32_t *ids, int length) {
    sl_source *source = aligned_alloc(64, sl_source_bytes(model, probe, length));
    if (source)
        *source = (sl_source){.probe = *probe, .ids = ids, .length = length};
    return source;
}

void sl_source_free(sl_source *source) {
    free(source);
}

sl_position *sl_position_create(const sl_model *model, const sl_probe *probe, sl_position *parent,
                                int32_t input, size_t note_bytes) {
    size_t note_at = sl_position_bytes(model, probe, 0);
    sl_position *position = aligned_alloc(64, note_at + whole_lines(note_bytes));
    if (!position)
        return NULL;
    *position = (sl_position){.parent = sl_position_retain(parent),
                              .references = 1,
                              .step = parent ? parent->step + 1 : 0,
                              .input = input,
                              .note = (char *)position + note_at};
    return position;
}

sl_position *sl_position_retain(sl_position *position) {
    if (position)
        position->references++;
    return position;
}

void sl_position_release(sl_position *position) {
    while (position && --position->references == 0) {
        sl_position *parent = position->parent;
        free(position);
        position = parent;
    }
}

void sl_position_path(const sl_position *position, const float **path) {
    for (; position; position = position->parent)
        path[position->step] = position->data;
}
