#include "translate/align/traits.h"

#include "text/unicode.h"

#include <math.h>

static const float SHORT_WORD = 3;     /* letters */
static const float MOST_SURPRISE = 20; /* of one token; a forced one can be impossible */

/* About how many Latin letters would say as much. */
static float letters_in(UChar32 c) {
    if (c < 0x300)
        return 1;
    if (u_hasBinaryProperty(c, UCHAR_IDEOGRAPHIC))
        return 3;
    if (u_getIntPropertyValue(c, UCHAR_EAST_ASIAN_WIDTH) == U_EA_WIDE)
        return 2;
    return u_charType(c) == U_NON_SPACING_MARK ? 0 : 1;
}

bool sl_is_small_word(sl_text word) {
    float letters = 0;
    for (int32_t at = 0; (size_t)at < word.length && letters <= SHORT_WORD;)
        letters += letters_in(sl_char_next(word, &at));
    return letters <= SHORT_WORD;
}

static sl_traits describe(const sl_axis *axis, int word) {
    sl_text text = sl_slice(axis->spelled.text, axis->words.spans[word]);
    sl_traits traits = {.hash = 0x811C9DC5u};
    float letters = 0, tokens = 0;
    for (int32_t at = 0; (size_t)at < text.length;) {
        UChar32 c = sl_char_next(text, &at);
        letters += letters_in(c);
        traits.hash =
            (traits.hash ^ (uint32_t)(c == 0x2019 ? '\'' : u_foldCase(c, U_FOLD_CASE_DEFAULT))) * 0x01000193u;
    }
    for (int token = axis->tokens[word].start; token < axis->tokens[word].end; token++)
        tokens += axis->spelled.spans[token].start < axis->spelled.spans[token].end ? axis->shares[token] : 0;
    UChar32 first = sl_char_at(text, 0);
    bool wordy = sl_is_wordy(first);
    float *values = traits.values;
    values[SL_TRAIT_SIZE] = logf(fminf(fmaxf(letters, 1), 24)) - 1.5f;
    values[SL_TRAIT_SHORT] = wordy && letters <= SHORT_WORD;
    values[SL_TRAIT_MARK] = !wordy;
    values[SL_TRAIT_NUMBER] = sl_is_digit(first);
    values[SL_TRAIT_CAPITAL] = word > 0 && sl_is_upper(first);
    values[SL_TRAIT_TOKENS] = logf(fminf(fmaxf(tokens, 0.5f), 6));
    values[SL_TRAIT_FIRST] = word == 0;
    values[SL_TRAIT_LAST] = word == axis->words.count - 1;
    traits.letters = letters;
    return traits;
}

sl_traits *sl_traits_of(const sl_axis *axis, sl_arena *arena) {
    sl_traits *traits = SL_NEW(arena, sl_traits, axis->words.count);
    for (int word = 0; traits && word < axis->words.count; word++)
        traits[word] = describe(axis, word);
    return traits;
}

sl_surprise sl_surprise_of(const sl_axis *target, const float *logprobs, int word) {
    sl_surprise surprise = {0};
    for (int token = target->tokens[word].start; token < target->tokens[word].end; token++) {
        float own = fmaxf(fminf(-logprobs[token], MOST_SURPRISE), 0);
        surprise.first = token == target->tokens[word].start ? own : surprise.first;
        surprise.most = fmaxf(surprise.most, own);
        surprise.total += own;
    }
    return surprise;
}
