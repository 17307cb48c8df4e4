/* A character gets a backslash only where it could be markup, so that the translation reads as if a person
 * had typed it. */
#include "translate/format/markdown/put.h"

#include "text/unicode.h"
#include "translate/format/builder.h"
#include "translate/format/html/scan.h"
#include "translate/format/typed/maths.h"
#include "translate/format/typed/typed.h"

#include <ctype.h>

#define DIGITS "0123456789"

static bool is_escapable(UChar32 c) {
    return c > 0 && c < 0x80 && ispunct(c);
}

static bool is_underscore(UChar32 c) {
    return c == '_';
}

static sl_reference read_reference(sl_text text) {
    if (text.bytes[0] == '&') {
        sl_reference reference = sl_html_decode(text);
        return reference.raw_length && text.bytes[reference.raw_length - 1] == ';' ? reference
                                                                                   : (sl_reference){0};
    }
    UChar32 c = sl_char_at(text, 1);
    return is_escapable(c) ? (sl_reference){2, 1, {(char)c}, sl_is_one_of(c, "*_[]<$~{}|")}
                           : (sl_reference){0};
}

static bool starts_line(const sl_pen *pen) {
    return pen->previous && pen->previous->role == SL_ROLE_LINE;
}

/* The first byte of the piece that follows the pen's text, or -1. */
static UChar32 next_mark(const sl_pen *pen) {
    return pen->next && pen->next->raw.start < pen->next->raw.end
               ? sl_char_at(pen->markup->raw, pen->next->raw.start)
               : -1;
}

static bool ends_marker(sl_text ahead, int32_t at) {
    return at == (int32_t)ahead.length || sl_is_space(sl_char_at(ahead, at));
}

static bool could_start_block(const sl_pen *pen, char c) {
    sl_text ahead = pen->ahead, behind = pen->behind;
    if (!starts_line(pen))
        return false;
    if (behind.length)
        return sl_is_one_of(c, ".)") && sl_skip_set(behind, 0, DIGITS) == (int32_t)behind.length &&
               ends_marker(ahead, 1);
    if (c == '#')
        return ends_marker(ahead, sl_skip_set(ahead, 0, "#"));
    if (sl_is_one_of(c, "-+") && ends_marker(ahead, 1))
        return true;
    return sl_is_one_of(c, ">[") || sl_starts_with(ahead, 0, ":::") ||
           sl_skip_set(ahead, 0, "-=:| ") == (int32_t)ahead.length;
}

/* Brackets that the source had as text, around a few words, are no link in the translation either. */
static bool is_idle_bracket(const sl_pen *pen, char c) {
    if (!memchr(pen->source.bytes, '[', pen->source.length))
        return false;
    sl_text text = {pen->behind.bytes, pen->behind.length + pen->ahead.length};
    sl_span pair = {(int32_t)pen->behind.length - (c == ']'), (int32_t)pen->behind.length + (c == '[')};
    while (pair.start >= 0 && !sl_is_one_of(text.bytes[pair.start], "[]"))
        pair.start--;
    while (pair.end < (int32_t)text.length && !sl_is_one_of(text.bytes[pair.end], "[]"))
        pair.end++;
    if (pair.start < 0 || text.bytes[pair.start] != '[' || sl_char_at(text, pair.end) != ']' ||
        (pair.start == 0 && (starts_line(pen) || pen->previous)) || text.bytes[pair.start + 1] == '^')
        return false;
    UChar32 after = pair.end + 1 < (int32_t)text.length ? sl_char_at(text, pair.end + 1) : next_mark(pen);
    return !sl_is_one_of(after, "([") && sl_char_before(text, pair.start) != ']';
}

static bool could_be_entity(sl_text ahead) {
    int32_t end = sl_skip(ahead, 1 + (sl_char_at(ahead, 1) == '#'), sl_is_wordy);
    return end > 1 && sl_char_at(ahead, end) == ';';
}

static bool could_be_markup(const sl_pen *pen, char c) {
    sl_text ahead = pen->ahead, behind = pen->behind;
    UChar32 before = sl_char_before(behind, (int32_t)behind.length), after = sl_char_at(ahead, 1);
    bool follows_link = !behind.length && pen->out->length && pen->out->bytes[pen->out->length - 1] == ']';
    switch (c) {
    case '`':
        return true;
    case '*':
        return before != ' ' || after != ' ';
    case '_':
        return !(before == ' ' && after == ' ') &&
               !(sl_is_wordy(
                     sl_char_before(behind, sl_skip_back(behind, (int32_t)behind.length, is_underscore))) &&
                 sl_is_wordy(sl_char_at(ahead, sl_skip_set(ahead, 0, "_"))));
    case '~': /* "~5" alone can only open */
        return before != ' ' || after < 0 || after == '~' ||
               memchr(pen->source.bytes, '~', pen->source.length) == NULL;
    case '[':
    case ']':
        return !is_idle_bracket(pen, c);
    case '<':
        return !sl_is_one_of(after, " =") && !(sl_is_digit(after) && !memchr(ahead.bytes, '>', ahead.length));
    case '&':
        return could_be_entity(ahead);
    case '\\':
        return after < 0 || is_escapable(after);
    case '!':
        return after < 0 && next_mark(pen) == '[';
    case '(':
        return follows_link;
    case ':': /* "[name]: word" defines a link, and "[^name]: words" a footnote */
        return follows_link && pen->out->bytes[0] == '[' &&
               (pen->out->bytes[1] == '^' || pen->previous->role == SL_ROLE_LABEL);
    case '#': /* at the end of a heading it would be dropped */
        return before == ' ' && sl_skip_set(ahead, 0, "#") == (int32_t)ahead.length;
    case '$':
        return !sl_is_in_word(before) && sl_maths_end(ahead, 0) > 0;
    default:
        return false;
    }
}

static void put_escaped(const sl_pen *pen, sl_text character, bool escapes) {
    sl_buffer_puts(pen->out, escapes ? "\\" : "");
    sl_put_text(pen->out, character);
}

static void put_inline(const sl_pen *pen, sl_text character) {
    char c = character.bytes[0];
    /* A bar could make a table. In one, the source has shown how it escapes its own. */
    if (c == '|' && !memchr(pen->source.bytes, c, pen->source.length))
        sl_buffer_puts(pen->out, "&#124;");
    else
        put_escaped(pen, character,
                    is_escapable(c) && (could_start_block(pen, c) || could_be_markup(pen, c)));
}

/* [label] must become [translation][label], unless its text is unchanged. */
static bool put_label(const sl_markup *markup, const sl_markup_piece *piece, sl_buffer *out) {
    if (piece->role != SL_ROLE_LABEL)
        return false;
    const char *start = markup->raw.bytes + markup->pieces[piece->partner].raw.start;
    sl_text raw = sl_slice(markup->raw, piece->raw);
    const char *bracket = memchr(raw.bytes, ']', raw.length);
    size_t given = (size_t)(raw.bytes - start);
    if (!bracket || (out->length >= given && memcmp(out->bytes + out->length - given, start, given) == 0))
        return false;
    sl_buffer_puts(out, "]");
    sl_buffer_append(out, start, (size_t)(bracket + 1 - start));
    return true;
}

/* Two pieces that were apart in the source, and would be read as one if they touched. */
static bool runs_into_previous(const sl_pen *pen, const sl_markup_piece *piece) {
    if (!pen->out->length || sl_piece_closes(piece) ||
        (!pen->behind.length && pen->previous && pen->previous + 1 == piece))
        return false;
    char last = pen->out->bytes[pen->out->length - 1];
    UChar32 first = sl_char_at(pen->markup->raw, piece->raw.start);
    return (last == ']' && first == '[' && !pen->behind.length) ||
           (last == first && sl_is_one_of(first, "`$"));
}

static sl_padding pad(const sl_pen *pen, const sl_markup_piece *piece) {
    sl_padding padding = sl_emphasis_padding(pen, piece);
    padding.before |= runs_into_previous(pen, piece);
    if (piece->role != SL_ROLE_ADDRESS)
        return padding;
    /* GitHub's link runs to the next space, less some final marks. */
    int32_t rest = sl_skip_set(pen->ahead, 0, ".,:;!?)\"'");
    UChar32 before = sl_char_before(pen->behind, (int32_t)pen->behind.length);
    padding.before |= sl_is_wordy(before) || before >= 0x3000;
    padding.after |= !ends_marker(pen->ahead, rest);
    return padding;
}

const sl_notation sl_markdown_inline = {"\\&", read_reference, put_inline, .put_piece = put_label,
                                        .pad = pad};

static void put_in_title(const sl_pen *pen, sl_text character, const char *special) {
    char c = character.bytes[0];
    put_escaped(pen, character, sl_is_one_of(c, special) || (c == '&' && could_be_entity(pen->ahead)));
}

static void put_in_double_quotes(const sl_pen *pen, sl_text character) {
    put_in_title(pen, character, "\"\\|`");
}

static void put_in_single_quotes(const sl_pen *pen, sl_text character) {
    put_in_title(pen, character, "'\\|`");
}

static void put_in_parentheses(const sl_pen *pen, sl_text character) {
    put_in_title(pen, character, "()\\|`");
}

const sl_notation *sl_markdown_title_notation(char opening) {
    static const sl_notation in_double = {"\\&", read_reference, .put_character = put_in_double_quotes},
                             in_single = {"\\&", read_reference, .put_character = put_in_single_quotes},
                             in_parentheses = {"\\&", read_reference, .put_character = put_in_parentheses};
    return opening == '"' ? &in_double : opening == '\'' ? &in_single : &in_parentheses;
}
