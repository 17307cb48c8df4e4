#include "text/languages/letters.h"

#include "base/numbers.h"

/* The first that fits decides. '^' is the start of the word and '$' its end. */
static const struct {
    const char *language;
    const char *before; /* any one of these characters */
    const char *after;  /* any one of these strings, each followed by a space */
    UChar32 letter;
} rules[] = {
    {"fr", "^", "$ ", u'À'},
    {"fr", "^", "a$ ", u'Ç'},
    {"fr", "^", "tre te ", u'Ê'},
    {"fr", "^", "ge gé me ", u'Â'},
    {"fr", "^bBcChmMnNsSvV", "u il ", u'œ'},
    {"fr", "f", "t ", u'œ'},
    {"fr", "ao", "l$ ls$ ", u'ë'},
    {"fr", "u", "$ s$ ", u'ë'},
    {"fr", "aeou", "$ b c d e f g k l m n o q r s t v w ", u'ï'},
    {"de", "^", "lte n g h m q r$ ra rg rm rz th u ch pf sth ste$ sten$ ", u'Ä'},
    {"de", "^", "ff l k st rt de ", u'Ö'},
    {"ro", "^", "ar ăr in int el es ig ", u'Ț'},
    {"ro", "^", "i e t a c o ", u'Ș'},
};

static bool follows(sl_text text, int32_t at, const char *strings) {
    for (const char *end; (end = strchr(strings, ' ')); strings = end + 1) {
        bool ends_word = end[-1] == '$';
        size_t length = (size_t)(end - strings) - ends_word;
        if (at + length <= text.length && memcmp(text.bytes + at, strings, length) == 0 &&
            (!ends_word || !sl_is_wordy(sl_char_at(text, at + (int32_t)length))))
            return true;
    }
    return false;
}

static bool is_not_wordy(UChar32 c) {
    return !sl_is_wordy(c) && c != '\'';
}

UChar32 sl_missing_letter(const char *language, sl_text text, sl_span gap) {
    UChar32 before = sl_char_before(text, gap.start);
    int32_t previous = sl_skip_back(text, gap.start, is_not_wordy);
    bool opens = previous == 0 || sl_skip_set(text, previous, " ") < gap.start;
    for (int i = 0; language && i < SL_COUNT(rules); i++) {
        if (strcmp(language, rules[i].language) != 0 ||
            !sl_is_one_of(sl_is_wordy(before) ? before : '^', rules[i].before) ||
            !follows(text, gap.end, rules[i].after))
            continue;
        /* French has capitals only where a sentence or a quotation opens. */
        if (strcmp(language, "fr") == 0 && sl_is_upper(rules[i].letter) && !opens)
            return 0;
        return previous == 0 ? u_toupper(rules[i].letter) : rules[i].letter;
    }
    return 0;
}
