#include "translate/format/pieces.h"

#include "base/numbers.h"
#include "text/unicode.h"

static void put_source(const sl_markup *markup, const sl_markup_piece *piece, sl_span raw, sl_buffer *out) {
    if (piece->notation->put_source)
        piece->notation->put_source(markup->raw, raw, out);
    else
        sl_put_text(out, sl_slice(markup->raw, raw));
}

void sl_piece_put_part(const sl_markup *markup, int index, sl_span plain, sl_buffer *out) {
    const sl_markup_piece *piece = &markup->pieces[index];
    int32_t shift = piece->raw.start - piece->plain.start;
    sl_span raw = {SL_MAX(plain.start, piece->plain.start) + shift,
                   SL_MIN(plain.end, piece->plain.end) + shift};
    if (raw.start < raw.end)
        put_source(markup, piece, raw, out);
}

/* The first whose host is that piece or a later one. */
static int find_inset(const sl_markup *markup, int host) {
    int low = 0;
    for (int high = markup->inset_count; low < high;) {
        int middle = low + (high - low) / 2;
        if (markup->insets[middle].host >= host)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static void put_inset(const sl_markup *markup, sl_inset *inset, sl_buffer *out) {
    sl_text given = sl_slice(markup->raw, inset->raw);
    sl_text value = inset->translation.bytes ? inset->translation : given;
    sl_quotes quotes = {"", ""};
    if (inset->notation->quote && !sl_text_equal(value, given))
        quotes = inset->notation->quote(value);
    sl_buffer_puts(out, quotes.before);
    if (inset->written_at < 0)
        inset->written_at = (int32_t)out->length;
    sl_put_text(out, value);
    sl_buffer_puts(out, quotes.after);
}

static void put_tag(const sl_markup *markup, int index, sl_buffer *out) {
    sl_span rest = markup->pieces[index].raw;
    for (int i = find_inset(markup, index); i < markup->inset_count && markup->insets[i].host == index; i++) {
        sl_put_text(out, sl_slice(markup->raw, (sl_span){rest.start, markup->insets[i].raw.start}));
        put_inset(markup, &markup->insets[i], out);
        rest.start = markup->insets[i].raw.end;
    }
    sl_put_text(out, sl_slice(markup->raw, rest));
}

void sl_piece_put(const sl_markup *markup, int index, sl_buffer *out) {
    const sl_markup_piece *piece = &markup->pieces[index];
    if (piece->spelled)
        sl_buffer_puts(out, piece->spelled);
    else if (piece->kind == SL_PIECE_TEXT || piece->kind == SL_PIECE_HIDDEN)
        put_source(markup, piece, piece->raw, out);
    else if (!piece->notation->put_piece || !piece->notation->put_piece(markup, piece, out))
        put_tag(markup, index, out);
}
