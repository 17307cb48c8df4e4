/* Byte spans in the unit that a request asks for. */
#ifndef SL_TEXT_OFFSETS_H
#define SL_TEXT_OFFSETS_H

#include "base/arena.h"
#include "searchlight/request.h"

typedef struct {
    sl_text text;
    sl_offsets unit;
    int32_t *marks; /* the offset in units at every so many bytes */
} sl_ruler;

int32_t sl_length_in(sl_offsets unit, sl_text text);

/* `text` is borrowed and stands `base` units into the whole. False when memory runs out. */
bool sl_ruler_create(sl_text text, sl_offsets unit, int32_t base, sl_arena *arena, sl_ruler *ruler);
/* In constant time. SL_NO_SPAN stays as it is. */
sl_span sl_ruler_measure(const sl_ruler *ruler, sl_span bytes);
/* The other way, for a span that lies in the text. An offset inside a character moves to its end. */
sl_span sl_ruler_bytes(const sl_ruler *ruler, sl_span units);

#endif
