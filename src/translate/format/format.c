#include "translate/format/format.h"

#include "base/status.h"
#include "text/unicode.h"
#include "translate/format/html/html.h"

static sl_status strip_nothing(sl_markup *markup, sl_arena *arena, sl_error *error) {
    markup->pieces = SL_NEW(arena, sl_markup_piece, 1);
    if (!markup->pieces)
        return sl_no_memory(error);
    sl_span all = sl_whole(markup->raw);
    markup->pieces[0] = (sl_markup_piece){.raw = all, .plain = all, .partner = -1, .kind = SL_PIECE_TEXT};
    markup->text = markup->raw;
    markup->blocks = &markup->pieces[0].plain;
    markup->piece_count = markup->block_count = 1;
    return SL_OK;
}

static void put_bytes(sl_text text, sl_buffer *out) {
    sl_buffer_append(out, text.bytes, text.length);
}

static void put_raw_piece(const sl_markup *markup, const sl_markup_piece *piece, sl_buffer *out) {
    put_bytes(sl_slice(markup->raw, piece->raw), out);
}

static const sl_syntax syntaxes[] = {
    [SL_FORMAT_TEXT] = {"text", false, strip_nothing, put_raw_piece, put_bytes, put_bytes},
    [SL_FORMAT_HTML] = {"HTML", true, sl_html_strip, sl_html_put_piece, sl_html_put_source,
                        sl_html_put_character},
};

const sl_syntax *sl_format_syntax(sl_format format) {
    return (size_t)format < sizeof syntaxes / sizeof *syntaxes ? &syntaxes[format] : NULL;
}

sl_status sl_format_strip(sl_format format, sl_text raw, sl_arena *arena, sl_markup *markup,
                          sl_error *error) {
    *markup = (sl_markup){.syntax = sl_format_syntax(format), .raw = raw};
    return markup->syntax->strip(markup, arena, error);
}
