#include "translate/guards/facts/spelled.h"

#include "text/unicode.h"

int32_t sl_spell_out(const sl_lexicon *lexicon, UNumberFormatStyle style, double value,
                     UChar wide[SL_LONGEST_WORDING], UErrorCode *status) {
    if (!lexicon->spells_numbers)
        return 0;
    UNumberFormat *format = unum_open(style, NULL, 0, lexicon->language, NULL, status);
    int32_t length = unum_formatDouble(format, value, wide, SL_LONGEST_WORDING, NULL, status);
    unum_close(format);
    return U_SUCCESS(*status) ? length : 0;
}

/* Past the letters of `wide`, if the text has them at `at`; else -1. */
static int32_t skip_letters(sl_text text, int32_t at, const UChar *wide, int32_t length) {
    for (int32_t i = 0; i < length;) {
        UChar32 c;
        U16_NEXT(wide, i, length, c);
        if (!sl_is_wordy(c))
            continue;
        at = sl_skip_gap(text, at + (i > 1 && sl_char_at(text, at) == ','));
        if (sl_is_one_of(sl_char_at(text, at), "'") || sl_char_at(text, at) == 0x2019)
            sl_char_next(text, &at);
        if (at == (int32_t)text.length || u_tolower(sl_char_next(text, &at)) != u_tolower(c))
            return -1;
    }
    return at;
}

sl_span sl_spelled_out_find(sl_comparison *c, const sl_mentions *side, double value) {
    bool has_words = false;
    SL_EACH_MENTION(m, side) {
        has_words |= !m->digits && !m->is_settled;
    }
    UChar wide[SL_LONGEST_WORDING];
    UErrorCode status = U_ZERO_ERROR;
    int32_t length = has_words ? sl_spell_out(side->lexicon, UNUM_SPELLOUT, value, wide, &status) : 0;
    c->failed |= status == U_MEMORY_ALLOCATION_ERROR;
    for (int32_t at = 0; length && at < (int32_t)side->text.length; sl_char_next(side->text, &at)) {
        int32_t end = skip_letters(side->text, at, wide, length);
        bool is_whole = end > at;
        SL_EACH_MENTION(m, side) { /* "two hundred" is not in "two hundred and five" */
            if (!is_whole)
                break;
            is_whole = m->span.end <= at || m->span.start >= end ||
                       (m->span.start >= at && m->span.end <= end) || m->is_guess;
        }
        if (is_whole)
            return (sl_span){at, end};
    }
    return SL_NO_SPAN;
}
