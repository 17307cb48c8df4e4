#include "translate/format/html/html.h"

#include "text/unicode.h"

/* A lone "<" could start a tag once it has other neighbours. */
void sl_html_put_source(sl_text text, sl_buffer *out) {
    for (const char *at = text.bytes, *end = at + text.length; at < end;) {
        const char *bracket = memchr(at, '<', (size_t)(end - at));
        sl_buffer_append(out, at, (size_t)((bracket ? bracket : end) - at));
        if (!bracket)
            break;
        sl_buffer_puts(out, "&lt;");
        at = bracket + 1;
    }
}

static void put_end_tag(sl_text name, sl_buffer *out) {
    sl_buffer_puts(out, "</");
    sl_buffer_append(out, name.bytes, name.length);
    sl_buffer_puts(out, ">");
}

void sl_html_put_piece(const sl_markup *markup, const sl_markup_piece *piece, sl_buffer *out) {
    sl_text raw = sl_slice(markup->raw, piece->raw);
    if (piece->kind == SL_PIECE_ADDED)
        put_end_tag(raw, out);
    else if (piece->kind == SL_PIECE_SPACE)
        sl_html_put_source(raw, out);
    else
        sl_buffer_append(out, raw.bytes, raw.length);
}

void sl_html_put_character(sl_text character, sl_buffer *out) {
    char c = character.bytes[0];
    if (sl_is_one_of(c, "<>&"))
        sl_buffer_puts(out, c == '<' ? "&lt;" : c == '>' ? "&gt;" : "&amp;");
    else
        sl_buffer_append(out, character.bytes, character.length);
}
