/* It finds three keys' values and leaves every other byte alone, so it need not know all of either language.
 */
#include "translate/format/markdown/front_matter.h"

#include "text/unicode.h"
#include "translate/format/markdown/templates.h"

#include <stdlib.h>

static sl_reference read_backslash(sl_text text) {
    UChar32 c = sl_char_at(text, 1);
    if (sl_is_one_of(c, "\"\\/"))
        return (sl_reference){2, 1, {(char)c}, false};
    if (sl_is_one_of(c, "nrt \r\n"))
        return (sl_reference){2, 1, " ", false};
    int digits = c == 'x' ? 2 : c == 'u' ? 4 : c == 'U' ? 8 : 0;
    char hex[9] = "";
    if (!digits || sl_skip_set(text, 2, "0123456789abcdefABCDEF") < 2 + digits)
        return (sl_reference){.raw_length = c > 0 && c < 0x80 ? 2 : 1};
    UChar32 meant = (UChar32)strtol(memcpy(hex, text.bytes + 2, (size_t)digits), NULL, 16);
    sl_reference reference = {.raw_length = 2 + digits};
    if (meant >= 0xa0 && meant <= 0x10ffff && !U_IS_SURROGATE(meant))
        U8_APPEND_UNSAFE(reference.bytes, reference.length, meant);
    return reference;
}

static sl_reference read_apostrophes(sl_text text) {
    return sl_starts_with(text, 0, "''") ? (sl_reference){2, 1, "'", false} : (sl_reference){0};
}

static void put_in_double_quotes(const sl_pen *pen, sl_text character) {
    sl_buffer_puts(pen->out, sl_is_one_of(character.bytes[0], "\"\\") ? "\\" : "");
    sl_put_text(pen->out, character);
}

static void put_in_single_quotes(const sl_pen *pen, sl_text character) {
    sl_put_text(pen->out, character.bytes[0] == '\'' ? SL_TEXT("''") : character);
}

/* TOML's single quotes have no escapes. */
static void put_in_literal(const sl_pen *pen, sl_text character) {
    sl_put_text(pen->out, character.bytes[0] == '\'' ? SL_TEXT("\u2019") : character);
}

static bool has_byte(sl_text text, char c) {
    return memchr(text.bytes, c, text.length);
}

static bool is_plain_string(sl_text value) {
    for (int32_t at = 0; at < (int32_t)value.length; at++)
        if ((value.bytes[at] == ':' && !sl_is_wordy(sl_char_at(value, at + 1)) &&
             sl_char_at(value, at + 1) != '/') ||
            (value.bytes[at] == '#' && sl_is_space(sl_char_before(value, at))))
            return false;
    return sl_has_letter(value) && (sl_is_wordy(sl_char_at(value, 0)) || sl_char_at(value, 0) >= 0x80) &&
           !sl_is_listed(value, " y n yes no on off true false null ");
}

/* A folded block takes any text, so it serves where neither kind of quotes would. */
static sl_quotes quote(sl_text value) {
    if (is_plain_string(value))
        return (sl_quotes){"", ""};
    if (!has_byte(value, '"') && !has_byte(value, '\\'))
        return (sl_quotes){"\"", "\""};
    return has_byte(value, '\'') ? (sl_quotes){">-\n ", ""} : (sl_quotes){"'", "'"};
}

static const sl_notation in_double = {"\\", read_backslash, .put_character = put_in_double_quotes},
                         in_single = {"'", read_apostrophes, .put_character = put_in_single_quotes},
                         in_literal = {.put_character = put_in_literal}, bare = {.quote = quote}, in_block;

/* `text` ends where the value must. */
static void add_quoted(sl_builder *builder, sl_text text, int32_t at, bool is_toml) {
    char mark = text.bytes[at];
    bool is_triple = is_toml && sl_starts_with(text, at, mark == '"' ? "\"\"\"" : "'''");
    sl_span value = {at + (is_triple ? 3 : 1), 0};
    for (value.end = value.start; value.end < (int32_t)text.length; value.end++) {
        bool is_escape =
            mark == '"' ? text.bytes[value.end] == '\\' : !is_toml && sl_starts_with(text, value.end, "''");
        if (is_escape) {
            value.end++;
        } else if (text.bytes[value.end] == mark &&
                   (!is_triple || sl_starts_with(text, value.end, mark == '"' ? "\"\"\"" : "'''"))) {
            sl_build_inset(builder, value, mark == '"' ? &in_double : is_toml ? &in_literal : &in_single);
            return;
        }
    }
}

/* Each item of a list in it is apart from the others. */
static void add_block(sl_builder *builder, sl_text text, int32_t header) {
    sl_span value = {sl_line_end(text, header), 0};
    for (int32_t at = value.start; at < (int32_t)text.length; at = sl_line_end(text, at)) {
        value.end = at;
        at = sl_skip_set(text, at, " \t\r\n");
        if (sl_starts_with(text, at, "- ") || sl_starts_with(text, at, "* ")) {
            sl_build_inset(builder, sl_trim(text, value), &in_block);
            value.start = at + 2;
        }
    }
    sl_build_inset(builder, sl_trim(text, (sl_span){value.start, (int32_t)text.length}), &in_block);
}

static void add_yaml_value(sl_builder *builder, sl_text text, int32_t at) {
    at = sl_skip_set(text, at, " \t\r\n");
    UChar32 first = sl_char_at(text, at);
    if (sl_is_one_of(first, "\"'")) {
        add_quoted(builder, text, at, false);
    } else if (sl_is_one_of(first, ">|")) {
        add_block(builder, text, at);
    } else if (first >= 0) {
        sl_span value = {at, at};
        while (value.end < (int32_t)text.length &&
               !(text.bytes[value.end] == '#' && sl_is_ascii_space(text.bytes[value.end - 1])))
            value.end++;
        value = sl_trim(text, value);
        /* People write "title: A: B", and most tools forgive it; on lines of its own that is a mapping. */
        bool is_beside_key = text.bytes[sl_skip_back(text, at, sl_is_space) - 1] == ':' &&
                             sl_line_end(text, sl_skip_back(text, at, sl_is_space)) > at;
        if (is_plain_string(sl_slice(text, value)) ||
            (is_beside_key && !sl_is_one_of(first, "[{&*!#%@`-") &&
             memchr(text.bytes + at, ' ', (size_t)(value.end - at))))
            sl_build_inset(builder, value, &bare);
    }
}

static bool is_in_key(UChar32 c) {
    return sl_is_wordy(c) || sl_is_one_of(c, "_-.\"'$");
}

/* Past the key's ":" or "=", or -1. */
static int32_t past_key(sl_text text, int32_t at, bool is_toml, sl_text *key) {
    int32_t end = sl_skip(text, at, is_in_key), sign = sl_skip_set(text, end, " \t");
    *key = sl_slice(text, (sl_span){at, end});
    if (key->length > 2 && sl_is_one_of(key->bytes[0], "\"'"))
        *key = (sl_text){key->bytes + 1, key->length - 2};
    UChar32 after = sl_char_at(text, sign + 1);
    bool is_key = is_toml ? sl_char_at(text, sign) == '='
                          : sl_char_at(text, sign) == ':' && (after < 0 || sl_is_space(after));
    return end > at && is_key ? sign + 1 : -1;
}

/* Its line, and those after it that are indented, empty or, in TOML, have no key. */
static int32_t entry_end(sl_text text, int32_t at, bool is_toml) {
    sl_text key;
    do
        at = sl_next_line(text, sl_line_end(text, at));
    while (at < (int32_t)text.length && (is_toml ? past_key(text, at, true, &key) < 0 && text.bytes[at] != '['
                                                 : sl_is_ascii_space(text.bytes[at])));
    return at;
}

/* `text` ends before the closing line. */
static void add_entries(sl_builder *builder, sl_text text, int32_t at, bool is_toml) {
    while (at < (int32_t)text.length && !(is_toml && text.bytes[at] == '[')) {
        sl_text key, entry = {text.bytes, (size_t)entry_end(text, at, is_toml)};
        int32_t value = past_key(entry, at, is_toml, &key);
        at = (int32_t)entry.length;
        if (value < 0 || !sl_is_listed(key, " title description summary "))
            continue;
        if (!is_toml)
            add_yaml_value(builder, entry, value);
        else if (sl_is_one_of(sl_char_at(entry, sl_skip_set(entry, value, " \t")), "\"'"))
            add_quoted(builder, entry, sl_skip_set(entry, value, " \t"), true);
    }
}

static bool is_fence(sl_text text, int32_t at, const char *fence) {
    return sl_starts_with(text, at, fence) && sl_skip_set(text, at + 3, " \t") == sl_line_end(text, at);
}

/* Else the first line is a rule, and what follows it is Markdown. */
static bool starts_with_key(sl_text text, int32_t at, bool is_toml) {
    at = sl_skip_set(text, at, " \t\r\n");
    while (sl_char_at(text, at) == '#')
        at = sl_skip_set(text, sl_line_end(text, at), " \t\r\n");
    sl_text key;
    return is_toml || past_key(text, at, false, &key) >= 0;
}

int32_t sl_front_matter_add(sl_builder *builder) {
    sl_text text = builder->markup->raw;
    int32_t start = sl_starts_with(text, 0, "\ufeff") ? 3 : 0, fence = sl_skip_set(text, start, "\r\n");
    bool is_toml = is_fence(text, fence, "+++");
    int32_t first = sl_next_line(text, sl_line_end(text, fence)), last = first, end = start;
    if ((is_toml || is_fence(text, fence, "---")) && starts_with_key(text, first, is_toml)) {
        while (last < (int32_t)text.length && !is_fence(text, last, is_toml ? "+++" : "---") &&
               !is_fence(text, last, "..."))
            last = sl_next_line(text, sl_line_end(text, last));
        end = last < (int32_t)text.length ? sl_next_line(text, sl_line_end(text, last)) : start;
    }
    sl_build_edge(builder, sl_build_piece(builder, SL_PIECE_POINT, (sl_span){0, end}));
    if (end > start)
        add_entries(builder, (sl_text){text.bytes, (size_t)last}, first, is_toml);
    return end;
}
