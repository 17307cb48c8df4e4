#include "text/offsets.h"

enum {
    STRIDE = 32
};

/* A character counts at its first byte, so the text may be cut anywhere. */
int32_t sl_length_in(sl_offsets unit, sl_text text) {
    if (unit == SL_UTF8)
        return (int32_t)text.length;
    int32_t length = 0;
    for (size_t i = 0; i < text.length; i++) {
        unsigned char byte = (unsigned char)text.bytes[i];
        length += ((byte & 0xc0) != 0x80) + (unit == SL_UTF16 && byte >= 0xf0);
    }
    return length;
}

bool sl_ruler_create(sl_text text, sl_offsets unit, int32_t base, sl_arena *arena, sl_ruler *ruler) {
    size_t count = text.length / STRIDE + 1;
    *ruler = (sl_ruler){text, unit, SL_NEW(arena, int32_t, count)};
    if (!ruler->marks)
        return false;
    ruler->marks[0] = base;
    for (size_t i = 1; i < count; i++)
        ruler->marks[i] =
            ruler->marks[i - 1] + sl_length_in(unit, (sl_text){text.bytes + (i - 1) * STRIDE, STRIDE});
    return true;
}

static int32_t measure(const sl_ruler *ruler, int32_t at) {
    int32_t rest = at % STRIDE;
    return ruler->marks[at / STRIDE] +
           sl_length_in(ruler->unit, (sl_text){ruler->text.bytes + at - rest, (size_t)rest});
}

sl_span sl_ruler_measure(const sl_ruler *ruler, sl_span bytes) {
    return bytes.start < 0 ? bytes : (sl_span){measure(ruler, bytes.start), measure(ruler, bytes.end)};
}

static int32_t find_byte(const sl_ruler *ruler, int32_t offset) {
    int32_t low = 0, high = (int32_t)ruler->text.length;
    while (low < high) {
        int32_t middle = low + (high - low) / 2;
        if (measure(ruler, middle) < offset)
            low = middle + 1;
        else
            high = middle;
    }
    while ((size_t)low < ruler->text.length && (ruler->text.bytes[low] & 0xc0) == 0x80)
        low++;
    return low;
}

sl_span sl_ruler_bytes(const sl_ruler *ruler, sl_span units) {
    return units.start < 0 ? units : (sl_span){find_byte(ruler, units.start), find_byte(ruler, units.end)};
}
