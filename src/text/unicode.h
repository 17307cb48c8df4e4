/* Walking valid UTF-8 by byte offsets, and the classes of character that the text code asks about. */
#ifndef SL_TEXT_UNICODE_H
#define SL_TEXT_UNICODE_H

#include "searchlight/types.h"

#include <string.h>
#include <unicode/uchar.h>
#include <unicode/utf8.h>

#define SL_TEXT(literal) ((sl_text){(literal), sizeof(literal) - 1})

static inline sl_text sl_slice(sl_text text, sl_span span) {
    return (sl_text){text.bytes + span.start, (size_t)(span.end - span.start)};
}

static inline sl_span sl_whole(sl_text text) {
    return (sl_span){0, (int32_t)text.length};
}

static inline bool sl_text_equal(sl_text a, sl_text b) {
    return a.length == b.length && (!a.length || memcmp(a.bytes, b.bytes, a.length) == 0);
}

/* The character at `*at`, which moves past it. */
UChar32 sl_char_next(sl_text text, int32_t *at);
/* The character before `*at`, which moves to its start. */
UChar32 sl_char_previous(sl_text text, int32_t *at);

/* Both give -1 past the edge of the text. */
static inline UChar32 sl_char_at(sl_text text, int32_t at) {
    return at < (int32_t)text.length ? sl_char_next(text, &at) : -1;
}

static inline UChar32 sl_char_before(sl_text text, int32_t at) {
    return at > 0 ? sl_char_previous(text, &at) : -1;
}

static inline bool sl_is_space(UChar32 c) {
    return c >= 0 && u_isUWhiteSpace(c);
}

static inline bool sl_is_line_end(UChar32 c) {
    return (c >= '\n' && c <= '\r') || c == 0x85 || c == 0x2028 || c == 0x2029;
}

static inline bool sl_is_letter(UChar32 c) {
    return c >= 0 && u_isalpha(c);
}

static inline bool sl_is_digit(UChar32 c) {
    return c >= 0 && u_isdigit(c);
}

/* A letter, a digit or an accent. */
static inline bool sl_is_wordy(UChar32 c) {
    return c >= 0 && (U_GET_GC_MASK(c) & (U_GC_L_MASK | U_GC_ND_MASK | U_GC_M_MASK));
}

static inline bool sl_is_lower(UChar32 c) {
    return c >= 0 && u_islower(c);
}

static inline bool sl_is_upper(UChar32 c) {
    return c >= 0 && u_isupper(c);
}

/* Of a script that puts no spaces between words. */
bool sl_is_unspaced(UChar32 c);

/* Part of a word that spaces or punctuation delimit. */
static inline bool sl_is_in_word(UChar32 c) {
    return sl_is_wordy(c) && !sl_is_unspaced(c);
}

/* One of the ASCII characters in `set`. */
static inline bool sl_is_one_of(UChar32 c, const char *set) {
    return c > 0 && c < 0x80 && strchr(set, c);
}

/* Draws nothing and says nothing: a byte order mark, a soft hyphen, a zero-width space, a direction mark.
 * Joiners and variation selectors do shape emoji and some scripts, so they are not counted. */
bool sl_is_invisible(UChar32 c);

static inline bool sl_is_direction_mark(UChar32 c) {
    return c > 0x600 && u_hasBinaryProperty(c, UCHAR_BIDI_CONTROL);
}

/* Past the characters from `at` on, or back over those before it, that pass the test. */
int32_t sl_skip(sl_text text, int32_t at, bool (*test)(UChar32));
int32_t sl_skip_back(sl_text text, int32_t at, bool (*test)(UChar32));
/* Past the ASCII characters from `at` on that are in `set`. */
int32_t sl_skip_set(sl_text text, int32_t at, const char *set);
bool sl_starts_with(sl_text text, int32_t at, const char *start);
/* `list` is words with a space before and after each. ASCII letters match in either case. */
bool sl_is_listed(sl_text word, const char *list);

/* Without the white space and invisible characters at either end. */
sl_span sl_trim(sl_text text, sl_span span);
bool sl_has_letter(sl_text text);
bool sl_has_small_letter(sl_text text);
bool sl_is_utf8(sl_text text);

#endif
