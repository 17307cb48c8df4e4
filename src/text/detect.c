/* CLD2 tells the language. It was made for web pages, so for a sentence it is helped: names, which it takes
 * for English, get a second reading, and CLDR's alphabets rule out a language that lacks the letters. */
#include "text/detect.h"

#include "base/numbers.h"
#include "base/status.h"
#include "text/detect/cld2.h"
#include "text/detect/sample.h"
#include "text/language.h"
#include "text/unicode.h"

#include <stdio.h>
#include <unicode/ulocdata.h>

enum {
    FEW_WORDS = 5,   /* under this, a served language is preferred */
    MANY_WORDS = 60, /* from here on CLD2 needs no help */
    TYPICAL_SCORE = 800,
    OPENING_BYTES = 256
};

#define DOUBT 0.5f /* what a guess is worth when CLD2 does not vouch for it */

typedef struct {
    sl_language_sample all, common;
    bool failed; /* memory ran out */
} detection;

static sl_text text_of(const sl_language_sample *sample) {
    return (sl_text){sample->bytes, (size_t)sample->length};
}

static sl_cld2_verdict ask(detection *state, const sl_language_sample *sample, const char *hint) {
    sl_cld2_verdict verdict;
    state->failed |= !sl_cld2_detect(text_of(sample), hint, &verdict);
    return verdict;
}

/* How much of the text is in the first language, and how typical of it. */
static double strength(const sl_cld2_verdict *verdict) {
    return verdict->languages[0].score * verdict->languages[0].percent / 100;
}

/* CLD2 has retired codes for Hebrew and Javanese, and "no" for Bokmål. */
static sl_guess guess_of(const char *code, float confidence) {
    sl_guess guess = {.confidence = confidence};
    sl_language language;
    sl_language_parse(strcmp(code, "no") == 0 ? "nb" : code, &language);
    snprintf(guess.language, sizeof guess.language, "%s%s%s", language.iso, *language.script ? "-" : "",
             language.script);
    return guess;
}

static void add_guess(sl_guesses *guesses, sl_guess guess) {
    for (int i = 0; i < guesses->count; i++)
        if (strcmp(guesses->items[i].language, guess.language) == 0)
            return;
    if (guesses->count < SL_MOST_GUESSES && guess.confidence > 0)
        guesses->items[guesses->count++] = guess;
}

static void put_first(sl_guesses *guesses, sl_guess first) {
    sl_guesses others = *guesses;
    *guesses = (sl_guesses){1, {first}};
    for (int i = 0; i < others.count; i++) {
        others.items[i].confidence *= SL_MIN(first.confidence, 1 - first.confidence);
        add_guess(guesses, others.items[i]);
    }
}

static void read_words(detection *state, sl_guesses *guesses) {
    sl_cld2_verdict verdict = ask(state, &state->all, NULL);
    if (!verdict.languages[0].code && state->all.length > OPENING_BYTES) {
        /* CLD2 drops what repeats in a long text, which may be all of it. */
        state->all.length = OPENING_BYTES;
        U8_SET_CP_START((const uint8_t *)state->all.bytes, 0, state->all.length);
        verdict = ask(state, &state->all, NULL);
    }
    if (state->all.words < MANY_WORDS && state->common.words >= 3 && strength(&verdict) < TYPICAL_SCORE) {
        sl_cld2_verdict second = ask(state, &state->common, NULL);
        verdict = strength(&second) > strength(&verdict) ? second : verdict;
    }
    float trust = verdict.reliable && state->all.words >= FEW_WORDS ? 1 : DOUBT;
    for (int i = 0; i < SL_CLD2_LANGUAGES; i++) {
        float share = (float)verdict.languages[i].percent / 100;
        if (verdict.languages[i].code)
            add_guess(guesses, guess_of(verdict.languages[i].code, trust * share));
    }
}

/* The letters outside ASCII that a language does not write; -1 when CLDR lacks its alphabet. */
static int foreign_letters(detection *state, const char *language, const sl_language_sample *sample) {
    sl_text text = text_of(sample);
    int32_t at = 0, count = 0;
    while (at < sample->length && text.bytes[at] > 0 && text.bytes[at] < 0x7f)
        at++;
    if (at == sample->length)
        return 0;
    UErrorCode status = U_ZERO_ERROR;
    ULocaleData *data = ulocdata_open(language, &status);
    bool known = U_SUCCESS(status) && status != U_USING_DEFAULT_WARNING;
    USet *alphabet = known ? ulocdata_getExemplarSet(data, NULL, 0, ULOCDATA_ES_STANDARD, &status) : NULL;
    state->failed |= status == U_MEMORY_ALLOCATION_ERROR;
    while (alphabet && at < sample->length) {
        UChar32 c = u_tolower(sl_char_next(text, &at));
        count += c >= 0x80 && sl_is_letter(c) && !uset_contains(alphabet, c);
    }
    count = alphabet ? count : -1;
    uset_close(alphabet);
    ulocdata_close(data);
    return count;
}

static bool is_chinese(const char *language) {
    return strcmp(language, "zh") == 0 || strcmp(language, "zh-Hant") == 0;
}

/* Characters tell simplified from traditional better than CLD2 does, and a Japanese sentence has kana. */
static void settle_han(detection *state, sl_guesses *guesses) {
    sl_guess *first = guesses->items;
    int simplified = foreign_letters(state, "zh", &state->all);
    int traditional = foreign_letters(state, "zh-Hant", &state->all);
    if (!is_chinese(first->language) && state->all.words < FEW_WORDS &&
        foreign_letters(state, first->language, &state->all) <= SL_MIN(simplified, traditional))
        return;
    sl_guess settled = guess_of(traditional < simplified ? "zh-Hant" : "zh", first->confidence);
    put_first(guesses, settled);
}

static bool is_written_in(const char *language, UScriptCode script) {
    sl_scripts scripts = sl_language_scripts(language);
    for (int i = 0; i < scripts.count; i++)
        if (scripts.codes[i] == script)
            return true;
    return false;
}

/* CLD2 names no runner-up, so languages are favoured in turn. Of those that then win, the best fits the
 * letters, and then the words. */
typedef struct {
    sl_guess guess;
    int foreign; /* letters; to begin with, the number that is too many */
    double strength;
} contest;

static void try_language(detection *state, const char *code, contest *best) {
    const sl_language_sample *sample = state->common.words >= 3 ? &state->common : &state->all;
    sl_cld2_verdict verdict = ask(state, sample, code);
    if (!verdict.languages[0].code || strcmp(verdict.languages[0].code, code) != 0)
        return;
    contest entry = {guess_of(code, DOUBT), .strength = strength(&verdict)};
    if (!is_written_in(entry.guess.language, sample->script))
        return;
    entry.foreign = foreign_letters(state, entry.guess.language, sample);
    bool ties = entry.foreign == best->foreign && *best->guess.language;
    if (entry.foreign >= 0 && (ties ? entry.strength > best->strength : entry.foreign < best->foreign))
        *best = entry;
}

static void check_letters(detection *state, sl_guesses *guesses) {
    const char *first = guesses->items[0].language;
    if (is_chinese(first) || strcmp(first, "ja") == 0) {
        if (is_chinese(first) || !state->all.has_kana)
            settle_han(state, guesses);
        return;
    }
    contest best = {.foreign =
                        state->all.words < MANY_WORDS ? foreign_letters(state, first, &state->common) : 0};
    if (best.foreign <= 0)
        return;
    for (int i = 0; sl_cld2_language(i); i++)
        try_language(state, sl_cld2_language(i), &best);
    if (*best.guess.language)
        put_first(guesses, best.guess);
}

static void prefer_served(detection *state, const char *const *served, int served_count,
                          sl_guesses *guesses) {
    sl_language guessed, offered;
    bool has_guess = guesses->count && sl_language_parse(guesses->items[0].language, &guessed);
    for (int i = 0; has_guess && i < served_count; i++)
        if (sl_language_parse(served[i], &offered) && sl_language_fit(&guessed, &offered))
            return;
    contest best = {.foreign = INT32_MAX};
    for (int i = 0; i < served_count; i++) {
        if (!sl_language_parse(served[i], &offered))
            continue;
        try_language(state, strcmp(offered.iso, "nb") == 0 ? "no" : offered.iso, &best);
        if (is_chinese(offered.iso))
            try_language(state, "zh-Hant", &best);
    }
    if (*best.guess.language)
        put_first(guesses, best.guess);
}

sl_status sl_detect(sl_text text, const char *const *served, int served_count, sl_guesses *guesses,
                    sl_error *error) {
    *guesses = (sl_guesses){0};
    detection state = {0};
    if (!sl_language_sample_take(text, false, &state.all) ||
        !sl_language_sample_take(text, true, &state.common))
        return sl_no_memory(error);
    if (state.all.words == 0)
        return SL_OK;
    read_words(&state, guesses);
    if (guesses->count)
        check_letters(&state, guesses);
    if (state.all.words < FEW_WORDS)
        prefer_served(&state, served, served_count, guesses);
    return state.failed ? sl_no_memory(error) : SL_OK;
}

/* CLD2 takes for English what it cannot place, and hardly ever takes English for anything else. */
static double least_score(const char *found, const char *expected) {
    return strcmp(found, "en") == 0 ? 950 : strcmp(expected, "en") == 0 ? 0 : 700;
}

sl_status sl_detect_rules_out(sl_text text, const char *language, bool *rules_out, sl_error *error) {
    detection state = {0};
    if (!sl_language_sample_take(text, false, &state.all))
        return sl_no_memory(error);
    const char *code = strcmp(language, "nb") == 0 ? "no" : strcmp(language, "he") == 0 ? "iw" : language;
    sl_cld2_verdict verdict = ask(&state, &state.all, code);
    const char *found = verdict.languages[0].code;
    *rules_out = found && (sl_cld2_can_tell(code) || !is_written_in(language, state.all.script)) &&
                 verdict.languages[0].score >= least_score(found, code) &&
                 foreign_letters(&state, guess_of(found, 1).language, &state.all) <=
                     SL_MAX(foreign_letters(&state, language, &state.all), 0);
    for (int i = 0; i < SL_CLD2_LANGUAGES; i++)
        *rules_out &= !verdict.languages[i].code || strcmp(verdict.languages[i].code, code) != 0;
    return state.failed ? sl_no_memory(error) : SL_OK;
}
