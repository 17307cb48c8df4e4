#include "translate/guards/foreign.h"

#include "base/status.h"
#include "text/detect.h"
#include "text/language.h"
#include "text/unicode.h"

enum {
    NAMES_APART = 2, /* times as many letters of another script, beside names in its own */
    FEWEST_WORDS = 5,
    FEWEST_COMMON_WORDS = 3, /* that begin with no capital, and so are no names */
    UNSPACED_WORD = 2        /* letters, in a script without spaces */
};

static const float SURE = 0.7f;

typedef struct {
    int words, common_words;
    int own_letters, own_common_words; /* in the language's own script */
    int other_letters;                 /* in neither that nor the Latin */
} census;

static census take_census(sl_text text, const char *language) {
    sl_scripts own = sl_language_scripts(language);
    census found = {0};
    int unspaced = 0;
    for (int32_t at = 0, before = ' '; at < (int32_t)text.length;) {
        UChar32 c = sl_char_next(text, &at);
        bool is_letter = sl_is_letter(c);
        bool starts =
            is_letter && (sl_is_unspaced(c) ? unspaced++ % UNSPACED_WORD == 0 : !sl_is_in_word(before));
        found.words += starts;
        found.common_words += starts && !sl_is_upper(c);
        bool is_own = is_letter && (!own.count || sl_scripts_have(own, c));
        found.own_letters += is_own;
        found.own_common_words += is_own && starts && !sl_is_upper(c) && !sl_is_upper(sl_char_at(text, at));
        found.other_letters += is_letter && !is_own && !uscript_hasScript(c, USCRIPT_LATIN);
        before = c;
    }
    if (!sl_has_small_letter(text)) /* capitals then mark no name */
        found.common_words = found.words;
    return found;
}

static bool is_among(const sl_guesses *guesses, const char *language) {
    sl_language wanted, guessed;
    for (int i = 0; sl_language_parse(language, &wanted) && i < guesses->count; i++)
        if (sl_language_parse(guesses->items[i].language, &guessed) &&
            (strcmp(wanted.iso, guessed.iso) == 0 || sl_language_fit(&wanted, &guessed)))
            return true;
    return false;
}

sl_status sl_is_foreign(sl_text sentence, const char *language, bool *is_foreign, sl_error *error) {
    census found = take_census(sentence, language);
    /* Many languages are also written in Latin letters, so those prove nothing. */
    bool has_other_script = found.other_letters > NAMES_APART * found.own_letters && !found.own_common_words;
    *is_foreign = false;
    if (!has_other_script && (found.words < FEWEST_WORDS || found.common_words < FEWEST_COMMON_WORDS))
        return SL_OK;
    sl_guesses guesses;
    SL_TRY(sl_detect(sentence, NULL, 0, &guesses, error));
    guesses.count = has_other_script && guesses.count ? 1 : guesses.count;
    if (is_among(&guesses, language))
        return SL_OK;
    *is_foreign = has_other_script;
    if (has_other_script || !guesses.count || guesses.items[0].confidence < SURE)
        return SL_OK;
    return sl_detect_rules_out(sentence, language, is_foreign, error);
}
