#include "http/safetensors.h"

#include "base/status.h"
#include "http/json.h"
#include "http/parse.h"

#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "floats are copied as they lie in memory");

static size_t row_length(const sl_tensor *step) {
    return step->rank > 2 ? (size_t)step->shape[2] : 1;
}

/* The tensor as the file holds it, but for the values of the steps; these are NULL when there is none. */
static sl_tensor describe(const sl_sentence *sentence, sl_capture capture) {
    int steps = sentence->best.target.count;
    if (capture >= SL_KEYS)
        return sentence->tensors[capture];
    if (capture == SL_CANDIDATES || steps == 0)
        return (sl_tensor){0};
    const sl_tensor *last = &sentence->steps[steps - 1]->tensors[capture]; /* its rows are the longest */
    return (sl_tensor){last->values, last->rank + 1, {last->shape[0], last->shape[1], steps, last->shape[2]}};
}

static size_t byte_size(const sl_tensor *tensor) {
    size_t size = sizeof(float);
    for (int axis = 0; axis < tensor->rank; axis++)
        size *= (size_t)tensor->shape[axis];
    return size;
}

static void write_entries(const sl_sentence *sentence, sl_buffer *out) {
    size_t offset = 0;
    for (sl_capture capture = 0; capture < SL_CAPTURE_COUNT; capture++) {
        sl_tensor tensor = describe(sentence, capture);
        if (!tensor.values)
            continue;
        sl_buffer_printf(out, ",\"%s\":{\"dtype\":\"F32\",\"shape\":[", sl_capture_names[capture]);
        for (int axis = 0; axis < tensor.rank; axis++)
            sl_buffer_printf(out, axis ? ",%d" : "%d", tensor.shape[axis]);
        sl_buffer_printf(out, "],\"data_offsets\":[%zu,%zu]}", offset, offset + byte_size(&tensor));
        offset += byte_size(&tensor);
    }
}

static void write_header(const sl_sentence *sentence, sl_text reply, sl_buffer *out) {
    size_t start = out->length;
    uint64_t length = 0;
    sl_buffer_append(out, &length, sizeof length);
    sl_buffer_puts(out, "{\"__metadata__\":{\"reply\":");
    sl_json_string(out, reply.bytes, reply.length);
    sl_buffer_puts(out, "}");
    write_entries(sentence, out);
    sl_buffer_puts(out, "}");
    while ((out->length - start) % sizeof length && !out->failed)
        sl_buffer_puts(out, " "); /* so that a reader can map the floats in place */
    length = out->length - start - sizeof length;
    if (!out->failed)
        memcpy(out->bytes + start, &length, sizeof length);
}

static void write_steps(const sl_sentence *sentence, sl_capture capture, const sl_tensor *whole,
                        sl_buffer *out) {
    char *room = sl_buffer_reserve(out, byte_size(whole));
    if (!room)
        return;
    memset(room, 0, byte_size(whole));
    size_t heads = (size_t)whole->shape[0] * whole->shape[1], steps = (size_t)whole->shape[2];
    size_t width = row_length(&sentence->steps[steps - 1]->tensors[capture]);
    for (size_t step = 0; step < steps; step++) {
        const sl_tensor *tensor = &sentence->steps[step]->tensors[capture];
        for (size_t head = 0, length = row_length(tensor); head < heads; head++)
            memcpy(room + (head * steps + step) * width * sizeof(float), tensor->values + head * length,
                   length * sizeof(float));
    }
    sl_buffer_commit(out, byte_size(whole));
}

sl_status sl_safetensors_write(const sl_sentence *sentence, sl_text reply, sl_buffer *out, sl_error *error) {
    write_header(sentence, reply, out);
    for (sl_capture capture = 0; capture < SL_CAPTURE_COUNT; capture++) {
        sl_tensor tensor = describe(sentence, capture);
        if (tensor.values && capture < SL_KEYS)
            write_steps(sentence, capture, &tensor, out);
        else if (tensor.values)
            sl_buffer_append(out, tensor.values, byte_size(&tensor));
    }
    return out->failed ? sl_no_memory(error) : SL_OK;
}
