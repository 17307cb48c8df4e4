#include "translate/format/message/put.h"

#include "text/unicode.h"
#include "translate/format/message/accelerators.h"
#include "translate/format/typed/typed.h"

/* Beside an accelerator, its mark is doubled to stand for itself. An entity and a name keep theirs single. */
static void put_beside_ampersand(const sl_pen *pen, sl_text character) {
    int32_t end = sl_skip(pen->ahead, 1, sl_is_wordy);
    bool is_loose = character.bytes[0] == '&' && end > 1 &&
                    !sl_is_one_of(sl_char_at(pen->ahead, end), ";=") &&
                    !memchr(pen->source.bytes, '&', pen->source.length);
    sl_put_text(pen->out, is_loose ? SL_TEXT("&&") : character);
}

static bool is_apostrophe(UChar32 c) {
    return c == '\'';
}

/* A run of special characters is quoted once, with any apostrophes among them. An apostrophe is doubled only
 * where it would start such a quotation. */
static void put_quoted(const sl_pen *pen, sl_text character, const char *special) {
    char c = character.bytes[0];
    if (c != '\'' && !sl_is_one_of(c, special)) {
        sl_put_text(pen->out, character);
        return;
    }
    sl_text behind = pen->behind;
    UChar32 after = sl_char_at(pen->ahead, 1);
    bool is_open = sl_is_one_of(
        sl_char_before(behind, sl_skip_back(behind, (int32_t)behind.length, is_apostrophe)), special);
    bool goes_on = after == '\'' || sl_is_one_of(after, special);
    if (c != '\'' && !is_open)
        sl_buffer_puts(pen->out, "'");
    sl_put_text(pen->out, character);
    bool follows_another = sl_char_before(behind, (int32_t)behind.length) == '\'';
    if (c == '\'' && (is_open || goes_on || follows_another || after < 0 || sl_is_one_of(after, "#|")))
        sl_buffer_puts(pen->out, "'");
    if ((is_open || c != '\'') && !goes_on)
        sl_buffer_puts(pen->out, "'");
}

static void put_in_select(const sl_pen *pen, sl_text character) {
    put_quoted(pen, character, "{}");
}

static void put_in_plural(const sl_pen *pen, sl_text character) {
    put_quoted(pen, character, "{}#");
}

#define LABEL(put)                                                                                           \
    {                                                                                                        \
        .put_character = (put), .pad = sl_emphasis_padding, .find_accelerator = sl_accelerator_place,        \
        .put_accelerator = sl_accelerator_put                                                                \
    }

const sl_notation *sl_label_notation(char accelerator) {
    static const sl_notation with_ampersand = LABEL(put_beside_ampersand), without = LABEL(NULL);
    return accelerator == '&' ? &with_ampersand : &without;
}

const sl_notation *sl_pattern_notation(bool in_plural) {
    static const sl_notation notations[] = {LABEL(put_in_select), LABEL(put_in_plural)};
    return &notations[in_plural];
}
