#include "translate/format/markup.h"

#include "base/numbers.h"

int sl_markup_piece_at(const sl_markup *markup, int32_t plain) {
    int low = 0, high = markup->piece_count;
    while (low < high) {
        int middle = low + (high - low) / 2;
        if (markup->pieces[middle].plain.end > plain)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* The raw bytes that a byte of the plain text comes from. */
static sl_span raw_of_byte(const sl_markup *markup, int32_t plain) {
    int index = sl_markup_piece_at(markup, plain);
    if (index == markup->piece_count)
        return (sl_span){(int32_t)markup->raw.length, (int32_t)markup->raw.length};
    const sl_markup_piece *piece = &markup->pieces[index];
    int32_t at = piece->raw.start + plain - piece->plain.start;
    return piece->kind == SL_PIECE_TEXT ? (sl_span){at, at + 1} : piece->raw;
}

sl_span sl_markup_raw_span(const sl_markup *markup, sl_span plain) {
    if (plain.start < 0 || !sl_markup_has_tags(markup))
        return plain;
    int32_t start = raw_of_byte(markup, plain.start).start;
    int32_t end = plain.start < plain.end ? raw_of_byte(markup, plain.end - 1).end : start;
    return (sl_span){start, SL_MAX(start, end)};
}
