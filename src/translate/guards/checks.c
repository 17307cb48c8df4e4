#include "translate/guards/checks.h"

#include "base/numbers.h"
#include "text/unicode.h"

#include <strings.h>

enum {
    LONGEST_NUMBER = 64,
    FEWEST_OMITTED_WORDS = 4
};
static const float NEGLECTED = 0.25f; /* of the attention that a source token gets on average */

static bool is_separator(UChar32 c) {
    return sl_is_space(c) || sl_is_one_of(c, ".,'");
}

/* Whether the digits at `at`, in any script and however they are grouped, are exactly these. */
static bool reads_as(sl_text text, int32_t at, const char *digits, int count) {
    for (int i = 0; i < count; i++) {
        if (i && is_separator(sl_char_at(text, at)))
            sl_char_next(text, &at);
        if (at == (int32_t)text.length || u_charDigitValue(sl_char_next(text, &at)) != digits[i])
            return false;
    }
    return !sl_is_digit(sl_char_at(text, at));
}

static bool holds_number(sl_text text, const char *digits, int count) {
    for (int32_t at = 0; at < (int32_t)text.length; sl_char_next(text, &at))
        if (!sl_is_digit(sl_char_before(text, at)) && reads_as(text, at, digits, count))
            return true;
    return false;
}

/* Hours, decades and ordinals are often rightly put another way: "17 heures", "les années 80". */
static bool may_be_reworded(sl_text text, sl_span number) {
    int32_t next = sl_skip_set(text, number.end, " '-");
    sl_text word = sl_slice(text, (sl_span){next, sl_skip(text, next, sl_is_letter)});
    return memchr(text.bytes + number.start, ':', (size_t)(number.end - number.start)) ||
           sl_is_listed(word, " s st nd rd th am pm a p o h million billion ");
}

int sl_count_missing_numbers(sl_text source, sl_text target, int digits) {
    int missing = 0;
    for (int32_t at = 0; at < (int32_t)source.length;) {
        sl_span number = {at, at};
        if (!sl_is_digit(sl_char_next(source, &at)))
            continue;
        at = number.end = sl_number_end(source, number.start);
        char values[LONGEST_NUMBER];
        int count = 0;
        for (int32_t i = number.start; i < number.end && count < LONGEST_NUMBER;) {
            int value = u_charDigitValue(sl_char_next(source, &i));
            if (value >= 0)
                values[count++] = (char)value;
        }
        missing += count >= digits && count < LONGEST_NUMBER && !may_be_reworded(source, number) &&
                   !holds_number(target, values, count);
    }
    return missing;
}

static bool has_word_that_starts(sl_text text, const char *start) {
    size_t length = strlen(start);
    for (int32_t at = 0; at + length <= text.length; sl_char_next(text, &at))
        if (strncasecmp(text.bytes + at, start, length) == 0 && !sl_is_letter(sl_char_before(text, at)))
            return true;
    return false;
}

int sl_count_missing_currencies(sl_text source, sl_text target, const char *language) {
    static const struct {
        const char *sign, *names[8];
    } currencies[] = {{"$", {"dol", "dól", "usd", "peso"}},
                      {"€", {"eur"}},
                      {"£", {"pound", "livre", "pfund", "lir", "libra", "sterl", "gbp"}}};
    if (!language || !sl_is_listed((sl_text){language, strlen(language)}, " en fr de ro es it pt "))
        return 0;
    int missing = 0;
    for (int i = 0; i < SL_COUNT(currencies); i++) {
        const char *sign = currencies[i].sign;
        bool lacks = memmem(source.bytes, source.length, sign, strlen(sign)) &&
                     !memmem(target.bytes, target.length, sign, strlen(sign));
        for (const char *const *name = currencies[i].names; lacks && *name; name++)
            lacks = !has_word_that_starts(target, *name);
        missing += lacks;
    }
    return missing;
}

static int count_letters(sl_text text) {
    int count = 0;
    for (int32_t at = 0; at < (int32_t)text.length;)
        count += sl_is_letter(sl_char_next(text, &at));
    return count;
}

bool sl_has_own_words(const sl_mask *mask, const sl_restored *restored) {
    int letters =
        count_letters(restored->rewrite.text) - count_letters(mask->lead) - count_letters(mask->tail);
    for (int i = 0; i < mask->count; i++)
        letters -= restored->places[i].start < 0 ? 0 : count_letters(mask->stand_ins[i].original);
    return letters > 0;
}

static float attention_to(const sl_written *written, int column) {
    float sum = 0;
    for (int row = 0; row < written->tokens.count; row++)
        if (written->tokens.spans[row].start >= 0)
            sum += written->attention[(size_t)row * written->source_count + column];
    return sum;
}

static bool is_word_token(sl_text sentence, sl_span span) {
    return span.start < span.end && sl_is_wordy(sl_char_at(sentence, span.start));
}

sl_span sl_find_untranslated(sl_text sentence, const sl_written *written) {
    float total = 0;
    int count = 0, most = FEWEST_OMITTED_WORDS - 1;
    for (int i = 0; written->attention && i < written->source_count; i++)
        if (is_word_token(sentence, written->source_spans[i])) {
            total += attention_to(written, i);
            count++;
        }
    sl_span longest = SL_NO_SPAN, run = SL_NO_SPAN;
    for (int i = 0; count && i < written->source_count; i++) {
        sl_span span = written->source_spans[i];
        if (!is_word_token(sentence, span))
            continue;
        if (attention_to(written, i) >= NEGLECTED * total / (float)count) {
            run = SL_NO_SPAN;
            continue;
        }
        run = (sl_span){run.start < 0 ? sl_skip_back(sentence, span.start, sl_is_in_word) : run.start,
                        sl_skip(sentence, span.end, sl_is_in_word)};
        int words = sl_count_words(sl_slice(sentence, run));
        if (words > most) {
            most = words;
            longest = run;
        }
    }
    return longest;
}
