#include "server/api/reply/safetensors.h"

#include "base/numbers.h"
#include "base/tensor.h"
#include "searchlight/request.h"
#include "server/api/reply/json.h"

#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "floats are copied as they lie in memory");

static size_t row_length(const sl_tensor *step) {
    return step->rank > 2 ? (size_t)step->shape[2] : 1;
}

/* The tensor as the file holds it, but for the values of the steps; these are NULL when there is none. */
static sl_tensor describe(const sl_sentence *sentence, sl_capture capture) {
    int steps = sentence->best.target.count;
    if (sentence->tensors[capture].values || steps == 0)
        return sentence->tensors[capture];
    const sl_tensor *last = &sentence->steps[steps - 1]->tensors[capture]; /* its rows are the longest */
    return (sl_tensor){last->values, last->rank + 1, {last->shape[0], last->shape[1], steps, last->shape[2]}};
}

static size_t byte_size(const sl_tensor *tensor) {
    return sl_tensor_size(tensor, 0) * sizeof(float);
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

void sl_safetensors_write_header(const sl_sentence *sentence, sl_text reply, sl_buffer *out) {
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

/* Bytes [from, to) of a tensor of the steps, onto zeros. */
static void gather(const sl_sentence *sentence, sl_capture capture, size_t from, size_t to, char *bytes) {
    size_t steps = (size_t)sentence->best.target.count;
    size_t width = row_length(&sentence->steps[steps - 1]->tensors[capture]) * sizeof(float);
    for (size_t row = from / width; row * width < to; row++) {
        const sl_tensor *tensor = &sentence->steps[row % steps]->tensors[capture];
        size_t length = row_length(tensor) * sizeof(float);
        size_t start = SL_MAX(row * width, from), end = SL_MIN(row * width + length, to);
        const char *values = (const char *)tensor->values + row / steps * length;
        if (start < end)
            memcpy(bytes + (start - from), values + (start - row * width), end - start);
    }
}

static void write_part(const sl_sentence *sentence, sl_capture capture, size_t from, size_t to,
                       sl_buffer *out) {
    char *bytes = sl_buffer_reserve(out, to - from);
    if (!bytes)
        return;
    if (!sentence->tensors[capture].values)
        gather(sentence, capture, from, to, memset(bytes, 0, to - from));
    else
        memcpy(bytes, (const char *)sentence->tensors[capture].values + from, to - from);
    sl_buffer_commit(out, to - from);
}

bool sl_safetensors_write_data(const sl_sentence *sentence, size_t *offset, size_t room, sl_buffer *out) {
    size_t start = 0, stop = *offset + room;
    for (sl_capture capture = 0; capture < SL_CAPTURE_COUNT; capture++) {
        sl_tensor tensor = describe(sentence, capture);
        size_t end = start + (tensor.values ? byte_size(&tensor) : 0);
        size_t from = SL_MAX(start, *offset), to = SL_MIN(end, stop);
        if (from < to)
            write_part(sentence, capture, from - start, to - start, out);
        start = end;
    }
    *offset = SL_MIN(start, stop);
    return start <= stop;
}
