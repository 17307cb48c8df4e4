#include "server/api/reply/safetensors.h"

#include "base/numbers.h"
#include "base/tensor.h"
#include "searchlight/request.h"
#include "server/api/reply/json.h"

#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "floats are copied as they lie in memory");

/* The places in a sentence where a tensor may be: the captures, and then the attributions. */
enum {
    SLOT_COUNT = SL_CAPTURE_COUNT + SL_ATTRIBUTION_COUNT
};

typedef struct {
    sl_tensor tensor;            /* as the file holds it. It has no values if there is none */
    const sl_sentence *of_steps; /* the sentence whose steps hold the real values, or NULL */
    sl_capture capture;
    int step_axis;
} entry;

static entry entry_of_steps(const sl_sentence *sentence, sl_capture capture) {
    int steps = sentence->best.target.count;
    const sl_tensor *last = &sentence->steps[steps - 1]->tensors[capture]; /* its rows are the longest */
    entry found = {{.values = last->values}, sentence, capture, capture == SL_DECODER_HIDDEN ? 1 : 2};
    for (int axis = 0; last->values && axis <= last->rank; axis++)
        found.tensor.shape[found.tensor.rank++] =
            axis == found.step_axis ? steps : last->shape[axis - (axis > found.step_axis)];
    return found;
}

static entry entry_at(const sl_tensor_file *file, int item, int slot) {
    const sl_result *result = sl_job_result(file->job, item);
    if (result->error.status != SL_OK)
        return (entry){0};
    const sl_sentence *sentence = result->sentences;
    if (slot >= SL_CAPTURE_COUNT)
        return sentence->explanation
                   ? (entry){.tensor = sentence->explanation->tensors[slot - SL_CAPTURE_COUNT]}
                   : (entry){0};
    if (sentence->tensors[slot].values || !sentence->steps || !sentence->best.target.count)
        return (entry){.tensor = sentence->tensors[slot]};
    return entry_of_steps(sentence, (sl_capture)slot);
}

static size_t byte_size(const sl_tensor *tensor) {
    return tensor->values ? sl_tensor_size(tensor, 0) * sizeof(float) : 0;
}

static void write_entries(const sl_tensor_file *file, sl_buffer *out) {
    size_t offset = 0;
    for (int item = 0; item < file->item_count; item++)
        for (int slot = 0; slot < SLOT_COUNT; slot++) {
            sl_tensor tensor = entry_at(file, item, slot).tensor;
            if (!tensor.values)
                continue;
            sl_buffer_puts(out, ",\"");
            if (file->numbered)
                sl_buffer_printf(out, "%d.", item);
            sl_buffer_printf(out, "%s\":{\"dtype\":\"F32\",\"shape\":[",
                             slot < SL_CAPTURE_COUNT ? sl_capture_names[slot]
                                                     : sl_attribution_names[slot - SL_CAPTURE_COUNT]);
            for (int axis = 0; axis < tensor.rank; axis++)
                sl_buffer_printf(out, axis ? ",%d" : "%d", tensor.shape[axis]);
            sl_buffer_printf(out, "],\"data_offsets\":[%zu,%zu]}", offset, offset + byte_size(&tensor));
            offset += byte_size(&tensor);
        }
}

void sl_safetensors_write_header(const sl_tensor_file *file, sl_text reply, sl_buffer *out) {
    size_t start = out->length;
    uint64_t length = 0;
    sl_buffer_append(out, &length, sizeof length);
    sl_buffer_puts(out, "{\"__metadata__\":{\"reply\":");
    sl_json_string(out, reply.bytes, reply.length);
    sl_buffer_puts(out, "}");
    write_entries(file, out);
    sl_buffer_puts(out, "}");
    while ((out->length - start) % sizeof length && !out->failed)
        sl_buffer_puts(out, " "); /* so that a reader can map the floats in place */
    length = out->length - start - sizeof length;
    if (!out->failed)
        memcpy(out->bytes + start, &length, sizeof length);
}

/* Bytes [from, to) of a tensor of the steps, onto zeros. */
static void gather(const entry *whole, size_t from, size_t to, char *bytes) {
    size_t steps = (size_t)whole->of_steps->best.target.count;
    size_t width = sl_tensor_size(&whole->tensor, whole->step_axis + 1) * sizeof(float);
    for (size_t row = from / width; row * width < to; row++) {
        const sl_tensor *tensor = &whole->of_steps->steps[row % steps]->tensors[whole->capture];
        size_t length = sl_tensor_size(tensor, whole->step_axis) * sizeof(float);
        size_t start = SL_MAX(row * width, from), end = SL_MIN(row * width + length, to);
        const char *values = (const char *)tensor->values + row / steps * length;
        if (start < end)
            memcpy(bytes + (start - from), values + (start - row * width), end - start);
    }
}

static void write_part(const entry *whole, size_t from, size_t length, sl_buffer *out) {
    char *bytes = length && whole->tensor.values ? sl_buffer_reserve(out, length) : NULL;
    if (!bytes)
        return;
    if (whole->of_steps)
        gather(whole, from, from + length, memset(bytes, 0, length));
    else
        memcpy(bytes, (const char *)whole->tensor.values + from, length);
    sl_buffer_commit(out, length);
}

bool sl_safetensors_write_data(sl_tensor_file *file, size_t room, sl_buffer *out) {
    for (; file->item < file->item_count; file->item++, file->slot = 0)
        for (; file->slot < SLOT_COUNT; file->slot++, file->offset = 0) {
            entry whole = entry_at(file, file->item, file->slot);
            size_t left = byte_size(&whole.tensor) - file->offset, length = SL_MIN(left, room);
            write_part(&whole, file->offset, length, out);
            file->offset += length;
            room -= length;
            if (length < left)
                return false;
        }
    return true;
}
