#include "translate/format/html/html.h"

#include "text/unicode.h"

/* A "<" that is text could start a tag once it has other neighbours, unless one of these follows it. */
static bool is_harmless(sl_text raw, int32_t bracket) {
    UChar32 next = sl_char_at(raw, bracket + 1);
    return sl_is_one_of(next, " \t\r\n0123456789=-") || (next == '<' && sl_char_at(raw, bracket + 2) != '/');
}

static void put_source(sl_text raw, sl_span span, sl_buffer *out) {
    for (int32_t at = span.start; at < span.end; at++) {
        if (raw.bytes[at] != '<' || is_harmless(raw, at))
            continue;
        sl_put_text(out, sl_slice(raw, (sl_span){span.start, at}));
        sl_buffer_puts(out, "&lt;");
        span.start = at + 1;
    }
    sl_put_text(out, sl_slice(raw, span));
}

static bool put_end_tag(const sl_markup *markup, const sl_markup_piece *piece, sl_buffer *out) {
    if (piece->kind != SL_PIECE_ADDED)
        return false;
    sl_buffer_puts(out, "</");
    sl_put_text(out, sl_slice(markup->raw, piece->raw));
    sl_buffer_puts(out, ">");
    return true;
}

void sl_html_put_character(const sl_pen *pen, sl_text character) {
    char c = character.bytes[0];
    if (sl_is_one_of(c, "<>&"))
        sl_buffer_puts(pen->out, c == '<' ? "&lt;" : c == '>' ? "&gt;" : "&amp;");
    else
        sl_put_text(pen->out, character);
}

static void put_in_double_quotes(const sl_pen *pen, sl_text character) {
    if (character.bytes[0] == '"')
        sl_buffer_puts(pen->out, "&quot;");
    else if (character.bytes[0] == '|') /* in Markdown, the tag may stand in a table */
        sl_buffer_puts(pen->out, "&#124;");
    else
        sl_html_put_character(pen, character);
}

static void put_in_single_quotes(const sl_pen *pen, sl_text character) {
    if (character.bytes[0] == '\'')
        sl_buffer_puts(pen->out, "&#39;");
    else
        put_in_double_quotes(pen, character);
}

static sl_quotes quote(sl_text value) {
    bool is_one_word = sl_skip(value, 0, sl_is_wordy) == (int32_t)value.length;
    return is_one_word ? (sl_quotes){"", ""} : (sl_quotes){"\"", "\""};
}

const sl_notation sl_html_notation = {"&", sl_html_decode, sl_html_put_character, put_source,
                                      .put_piece = put_end_tag};

const sl_notation *sl_html_attribute_notation(char opening) {
    static const sl_notation in_double = {"&", sl_html_decode, .put_character = put_in_double_quotes},
                             in_single = {"&", sl_html_decode, .put_character = put_in_single_quotes},
                             bare = {"&", sl_html_decode, put_in_double_quotes, .quote = quote};
    return opening == '"' ? &in_double : opening == '\'' ? &in_single : &bare;
}
