/* CLD2 tells the language. It was made for web pages, so for a sentence it is helped: an untypical one is
 * read again, without names and with other tables, and CLDR's alphabets rule out a language that lacks the
 * letters. */
#include "text/detect.h"

#include "base/numbers.h"
#include "base/status.h"
#include "text/detect/cld2.h"
#include "text/detect/sample.h"
#include "text/language.h"
#include "text/unicode.h"

#include <stdio.h>

enum {
    FEW_WORDS = 5,   /* under this, a served language is preferred */
    SOME_WORDS = 6,  /* under this, a language is ruled out only by a plain score */
    MANY_WORDS = 60, /* from here on CLD2 needs no help */
    TYPICAL_SCORE = 800,
    PLAIN_SCORE = 1100, /* from here on its first verdict stands */
    READINGS = 4,       /* with either set of tables, with names and without */
    OPENING_BYTES = 256
};

#define DOUBT 0.5f /* what a guess is worth when CLD2 does not vouch for it */
#define MOST_TRUST 0.98
#define ENGLISH_DISCOUNT 0.6 /* it takes for English what it cannot place */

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

/* Each reading of a text gives its languages as many votes as the text is typical of them. */
typedef struct {
    const char *codes[READINGS * SL_CLD2_LANGUAGES];
    double votes[READINGS * SL_CLD2_LANGUAGES], total;
    int count;
} ballot;

static void add_votes(ballot *box, const sl_cld2_verdict *verdict) {
    for (int i = 0; i < SL_CLD2_LANGUAGES; i++) {
        const char *code = verdict->languages[i].code;
        if (!code)
            continue;
        int at = 0;
        while (at < box->count && strcmp(box->codes[at], code) != 0)
            at++;
        box->count += at == box->count;
        box->codes[at] = code;
        double votes = verdict->languages[i].score * verdict->languages[i].percent / 100;
        votes *= strcmp(code, "en") == 0 ? ENGLISH_DISCOUNT : 1;
        box->votes[at] += votes;
        box->total += votes;
    }
}

static sl_cld2_verdict ask_again(detection *state, const sl_language_sample *sample) {
    sl_cld2_verdict verdict;
    state->failed |= !sl_cld2_detect_again(text_of(sample), &verdict);
    /* The first tables could never agree to a language that they lack, such as Scots. */
    for (int i = 0; i < SL_CLD2_LANGUAGES; i++)
        if (verdict.languages[i].code && !sl_cld2_can_tell(verdict.languages[i].code))
            verdict.languages[i].code = NULL;
    return verdict;
}

/* CLD2's verdict on an untypical sentence is little more than chance, and it vouches for it all the same. */
static void hold_vote(detection *state, const sl_cld2_verdict *first, sl_guesses *guesses) {
    sl_cld2_verdict readings[READINGS] = {*first, ask_again(state, &state->all)};
    if (state->common.words >= 3) {
        readings[2] = ask(state, &state->common, NULL);
        readings[3] = ask_again(state, &state->common);
    }
    ballot box = {0};
    double typical = 0;
    for (int i = 0; i < READINGS; i++) {
        add_votes(&box, &readings[i]);
        typical = SL_MAX(typical, strength(&readings[i]));
    }
    typical =
        SL_MIN(typical / (strcmp(first->languages[0].code, "en") == 0 ? PLAIN_SCORE : TYPICAL_SCORE), 1);
    double trust = DOUBT + (state->all.words >= FEW_WORDS ? (MOST_TRUST - DOUBT) * typical * typical : 0);
    for (int place = 0; place < box.count && box.total > 0; place++) {
        int best = 0;
        for (int i = 1; i < box.count; i++)
            best = box.votes[i] > box.votes[best] ? i : best;
        add_guess(guesses, guess_of(box.codes[best], (float)(trust * box.votes[best] / box.total)));
        box.votes[best] = 0;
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
    float trust = verdict.reliable && state->all.words >= FEW_WORDS ? 1 : DOUBT;
    if (state->all.words < MANY_WORDS && strength(&verdict) > 0 && strength(&verdict) < PLAIN_SCORE) {
        hold_vote(state, &verdict, guesses);
        return;
    }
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
    USet *alphabet = sl_language_alphabet(language, &state->failed);
    while (alphabet && at < sample->length) {
        UChar32 c = u_tolower(sl_char_next(text, &at));
        count += c >= 0x80 && sl_is_letter(c) && !uset_contains(alphabet, c);
    }
    count = alphabet ? count : -1;
    uset_close(alphabet);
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

static bool names(const sl_cld2_verdict *verdict, const char *code) {
    for (int i = 0; i < SL_CLD2_LANGUAGES; i++)
        if (verdict->languages[i].code && strcmp(verdict->languages[i].code, code) == 0)
            return true;
    return false;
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
    *rules_out = *rules_out && !names(&verdict, code);
    if (*rules_out) {
        sl_cld2_verdict second = ask_again(&state, &state.all);
        double least = state.all.words < SOME_WORDS ? PLAIN_SCORE : 0;
        *rules_out = !names(&second, code) && SL_MAX(strength(&verdict), strength(&second)) >= least;
    }
    return state.failed ? sl_no_memory(error) : SL_OK;
}
