/* Finds the numbers of a text, with the unit or currency beside each, and what else each may stand for. */
#include "base/numbers.h"
#include "text/spans.h"
#include "text/unicode.h"
#include "translate/guards/facts/mention.h"

#include <math.h>

enum {
    LONGEST_WORD = 64, /* in bytes; a longer run without a space is data */
    LONGEST_PARTICLE = 2,
    MOST_PROCLITICS = 3,
    LONGEST_LEAD = 40,
    WIDEST_RANGE = 5, /* characters between its two numbers */
    FIRST_YEAR = 1000,
    LAST_YEAR = 2200
};

static bool is_dash(UChar32 c) {
    return c == '-' || (c >= 0x2010 && c <= 0x2013) || c == 0x2212;
}

int32_t sl_skip_gap(sl_text text, int32_t at) {
    at = sl_skip(text, at, sl_is_invisible);
    UChar32 c = sl_char_at(text, at);
    if (sl_is_space(c) || c == '-' || c == 0x2011)
        sl_char_next(text, &at);
    return at;
}

static bool is_spaced_letter(UChar32 c) {
    return c < 0x80 ? (c | 0x20) >= 'a' && (c | 0x20) <= 'z' : sl_is_in_word(c) && !sl_is_digit(c);
}

/* Where the next word, digit or sign may start, after the one at `at`. */
static int32_t next_start(sl_text text, int32_t at) {
    bool is_word = is_spaced_letter(sl_char_next(text, &at));
    return is_word ? sl_skip(text, at, is_spaced_letter) : at;
}

/* Arabic and Hebrew write "and", "the" and prepositions as the first letters of the next word. */
static int count_proclitics(UChar32 c) {
    return c >= 0x590 && c < 0x700 && sl_is_letter(c) ? MOST_PROCLITICS : 0;
}

bool sl_side_holds(const sl_mentions *side, const sl_trie *trie,
                   bool (*test)(const sl_meaning *meaning, const void *context), const void *context) {
    sl_text text = side->text;
    for (int32_t at = 0; at < (int32_t)text.length; at = next_start(text, at))
        for (int32_t from = at, skips = count_proclitics(sl_char_at(text, at));
             skips >= 0 && from < (int32_t)text.length; skips--, sl_char_next(text, &from)) {
            sl_lexeme phrase = sl_trie_find_start(trie, text, from);
            for (const sl_meaning *m = phrase.meanings; m; m = m->next)
                if (!(m->is_short && phrase.ending) && test(m, context))
                    return true;
        }
    return false;
}

static bool leads(sl_lexeme phrase) {
    for (const sl_meaning *m = phrase.meanings; m; m = m->next)
        if (m->leads || (m->kind != SL_CURRENCY_NAME && m->kind >= SL_CURRENCY_SIGN) ||
            (m->kind == SL_CURRENCY_NAME && phrase.letters <= 3))
            return true;
    return false;
}

static sl_lexeme find_word(const sl_trie *trie, sl_text text, int32_t at) {
    sl_lexeme phrase = sl_trie_find(trie, text, at);
    for (int32_t i = phrase.span.start; phrase.meanings && i < phrase.span.end; i++)
        if (phrase.meanings->kind == SL_CURRENCY_CODE && sl_is_lower(text.bytes[i])) { /* "all", "try" */
            const sl_meaning *m = phrase.meanings;
            while (m && m->kind == SL_CURRENCY_CODE)
                m = m->next;
            phrase.meanings = m;
        }
    return phrase;
}

/* The longest phrase of those that stand before their number, which ends at `end`. */
static sl_lexeme find_leading(const sl_trie *trie, sl_text text, int32_t from, int32_t end) {
    end -= sl_is_one_of(sl_char_before(text, end), " ");
    end -= sl_char_before(text, end) == 0xa0 ? 2 : 0;
    end -= sl_char_before(text, end) == '.';
    int32_t at = SL_MAX(from, end - LONGEST_LEAD);
    U8_SET_CP_START((const uint8_t *)text.bytes, 0, at);
    for (; at < end; at = next_start(text, at)) {
        if (is_spaced_letter(sl_char_before(text, at)) && is_spaced_letter(sl_char_at(text, at)))
            continue;
        sl_lexeme phrase = find_word(trie, text, at);
        if (phrase.span.end == end && leads(phrase))
            return phrase;
    }
    return (sl_lexeme){0};
}

/* A large number may be tied on with a particle: "millions de dollars", "milliards d'euros". */
static sl_lexeme find_following(const sl_trie *trie, sl_text text, const sl_mention *mention) {
    int32_t at = sl_skip_gap(text, mention->span.end);
    if (mention->scale > 1 && sl_starts_with(text, mention->span.end, ". ")) /* "Mio. Euro" */
        at = mention->span.end + 2;
    sl_lexeme phrase = find_word(trie, text, at);
    int32_t particle = sl_skip(text, at, is_spaced_letter), next = particle;
    if (particle == at || particle - at > LONGEST_PARTICLE || particle == (int32_t)text.length ||
        (phrase.meanings && phrase.span.end > particle) || mention->readings[0] < 20)
        return phrase;
    UChar32 c = sl_char_next(text, &next);
    sl_lexeme tied = c == ' ' || c == '\'' || c == 0x2019 ? find_word(trie, text, next) : (sl_lexeme){0};
    bool is_large = mention->scale > 1 || !mention->digits;
    bool is_name = tied.meanings && !tied.meanings->is_short;
    bool is_money = tied.meanings && tied.meanings->kind >= SL_CURRENCY_SIGN;
    return (is_large && (is_name || is_money)) || (is_name && is_money && !phrase.meanings) ? tied : phrase;
}

static void find_measures(const sl_mentions *side, int32_t from, sl_mention *mention) {
    const sl_lexicon *lexicon = side->lexicon;
    if (!mention->is_ordinal)
        mention->unit = find_following(&lexicon->units, side->text, mention);
    if (!mention->unit.meanings && mention->digits)
        mention->unit = find_leading(&lexicon->units, side->text, from, mention->span.start);
    if (mention->digits)
        mention->currency = find_leading(&lexicon->currencies, side->text, from, mention->span.start);
    if (!mention->currency.meanings || mention->currency.meanings->kind == SL_CURRENCY_NAME) {
        sl_lexeme after = find_following(&lexicon->currencies, side->text, mention);
        bool is_unit = mention->unit.meanings && mention->unit.span.end > after.span.end;
        if (after.meanings && !is_unit)
            mention->currency = after;
    }
    sl_lexeme month = mention->unit.meanings
                          ? sl_trie_find(&lexicon->numbers, side->text, mention->unit.span.start)
                          : (sl_lexeme){0};
    if (SL_MAX(mention->currency.span.end, month.span.end) > mention->unit.span.end)
        mention->unit = (sl_lexeme){0};
}

static void allow_other_years(const sl_mentions *side, sl_mention *mention) {
    double value = mention->readings[0];
    if (mention->digits == 2 && (sl_char_before(side->text, mention->span.start) == '\'' ||
                                 sl_char_before(side->text, mention->span.start) == 0x2019)) {
        sl_mention_allow(mention, 1900 + value);
        sl_mention_allow(mention, 2000 + value);
    }
    if (mention->digits != 4 || mention->is_grouped || mention->scale > 1 || mention->decimals)
        return;
    const int *era = side->lexicon->era_offsets;
    for (int i = 0; i < 1 + (era[1] != era[0]) && era[0]; i++)
        sl_mention_allow(mention, value - era[i]);
    if (value >= FIRST_YEAR && value <= LAST_YEAR && fmod(value, 10) == 0) { /* a decade, or a century */
        sl_mention_allow(mention, fmod(value, 100) != 0 ? fmod(value, 100) : NAN);
        sl_mention_allow(mention, floor(value / 100) + 1);
    }
}

/* A small number in digits is often a word such as "a" or "both" in another language, and digits in a name
 * such as "CO2" may be spelled out. */
static void weigh_digits(sl_text text, sl_mention *mention) {
    UChar32 before = sl_char_before(text, mention->span.start);
    bool in_name = before < 0x590 && sl_is_letter(before) && !mention->currency.meanings;
    double value = mention->readings[0];
    if (in_name ||
        (mention->digits == 1 && mention->decimals <= 1 && (value == 0.5 || value == 1 || value == 1.5)))
        mention->strength = SL_LIKELY;
    UChar32 first = sl_char_at(text, mention->span.start);
    if ((first == u'၀' || first == u'၄') && mention->digits == 1) /* Burmese types them for two letters */
        mention->strength = SL_HINT;
    int32_t sign = mention->span.start - (before > 0 ? U8_LENGTH(before) : 0);
    UChar32 earlier = sl_char_before(text, sign);
    mention->is_negative = is_dash(before) && (earlier < 0 || earlier == '(' || sl_is_space(earlier) ||
                                               (sl_runs_on(earlier) && mention->unit.meanings));
}

static int count_characters(sl_text text, sl_span span, int most) {
    int count = 0;
    for (int32_t at = span.start; at < span.end && count <= most; count++)
        sl_char_next(text, &at);
    return count;
}

/* What two neighbours say together: a range, a fraction, or a year in words. */
static void relate(sl_text text, sl_mention *a, sl_mention *b) {
    sl_span between = {SL_MAX(a->span.end, a->currency.span.end), b->span.start};
    double first = a->readings[0], second = b->readings[0];
    int width = count_characters(text, between, WIDEST_RANGE);
    if (width > WIDEST_RANGE)
        return;
    a->strength = a->is_month && b->digits ? SL_LIKELY : a->strength;
    b->strength = b->is_month && a->digits ? SL_LIKELY : b->strength;
    b->is_negative &= !a->digits || width > 2 || a->is_negative;
    if (width == 1 && sl_char_at(text, between.start) == '/' && second != 0) {
        sl_mention_allow(a, first / second);
        sl_mention_allow(b, first / second);
        if (first == 24 && second == 7) /* an idiom, for which most languages have their own */
            a->strength = b->strength = SL_HINT;
    }

    if (width <= 1 && !a->digits && !b->digits && second < 100) { /* "nineteen eighty", "二〇〇五" */
        double joined = a->readings[a->reading_count - 1] * (second < 10 ? 10 : 100) + second;
        b->reading_count = b->plain_count;
        sl_mention_allow(b, joined);
        b->plain_count = b->reading_count;
        a->strength = SL_MIN(a->strength, first > 9 || second > 9 ? SL_HINT : SL_LIKELY);
        b->strength = a->strength == SL_HINT ? SL_HINT : b->strength;
    }
    if (!a->digits && !b->digits && (a->is_guess || b->is_guess || b->strength == SL_HINT) &&
        first + second < 100 && fmod(SL_MAX(first, second), 10) == 0) /* in forms that CLDR does not spell */
        sl_mention_allow(a, first + second);
    if (a->digits == 4 && b->digits && b->digits <= 2) /* "1995-96" */
        sl_mention_allow(b, first - fmod(first, b->digits == 1 ? 10 : 100) + second);
    if (!width || (a->unit.meanings && a->unit.span.end > a->span.end && !a->unit.meanings->is_short))
        return;
    if (a->scale < b->scale)
        sl_mention_allow(a, first * b->scale);
    a->shares = !a->unit.meanings && !a->currency.meanings && first < second;
    if (a->shares) {
        a->unit = b->unit;
        a->currency = b->currency;
    }
}

/* "five and a half million". */
static void relate_half(sl_mention m[3]) {
    enum {
        WIDEST_GAP = 8
    };
    double multiplier = m[2].readings[0];
    if (m[1].span.start - m[0].span.end > WIDEST_GAP || m[2].span.start - m[1].span.end > WIDEST_GAP ||
        m[1].readings[0] != 0.5 || m[2].digits || multiplier < 100)
        return;
    m[0].strength = m[2].strength = SL_HINT;
    sl_mention_allow(m, m->readings[0] * multiplier);
    sl_mention_allow(m, (m->readings[0] + 0.5) * multiplier);
}

/* `found` says that `mention` holds a guess already, which only a whole word replaces. */
static bool read_after_proclitics(const sl_mentions *side, int32_t at, sl_mention *mention, bool found) {
    for (int skips = count_proclitics(sl_char_at(side->text, at)); skips; skips--) {
        sl_char_next(side->text, &at);
        if (!is_spaced_letter(sl_char_at(side->text, at)))
            break;
        sl_mention inner;
        if (!sl_number_read(side, at, &inner, &(int32_t){0}) || (found && inner.is_guess))
            continue;
        *mention = inner;
        mention->strength = SL_HINT;
        found = true;
        if (!inner.is_guess)
            break;
    }
    return found;
}

/* "noon" and "midnight" are mentions of twelve. */
static int32_t read_period(sl_mentions *side, int32_t at, sl_mention *mention, bool *found) {
    sl_lexeme phrase = sl_trie_find(&side->lexicon->periods, side->text, at);
    const sl_meaning *m = phrase.meanings;
    if (!m || m->kind != SL_DAY_PART)
        return at;
    *found = m->period.from % 12 == 0 && m->period.before - m->period.from <= 1 &&
             m->period.before >= m->period.from;
    if (*found)
        *mention = (sl_mention){.span = phrase.span,
                                .figure = phrase.span,
                                .scale = 1,
                                .readings = {12},
                                .reading_count = 1,
                                .plain_count = 1,
                                .clock = {.span = phrase.span,
                                          .hour_span = phrase.span,
                                          .hour = m->period.from,
                                          .minute = -1,
                                          .halves = m->period.from ? SL_LATE : SL_EARLY,
                                          .is_sure = !phrase.ending,
                                          .has_period = true}};
    return phrase.span.end;
}

/* Swahili's "milioni 5". */
static void take_leading_multiplier(const sl_mentions *side, int32_t from, sl_mention *mention) {
    sl_lexeme phrase = find_leading(&side->lexicon->numbers, side->text, from, mention->span.start);
    if (phrase.meanings && mention->plain_count == mention->reading_count) {
        sl_mention_allow(mention, mention->readings[0] * phrase.meanings->value);
        mention->plain_count = mention->reading_count;
    }
}

static int32_t complete(const sl_mentions *side, sl_mention *mention) {
    const sl_mention *last = side->count ? &side->mentions[side->count - 1] : NULL;
    int32_t from = !last          ? 0
                   : last->digits ? SL_MAX(last->span.end, last->currency.span.end)
                                  : last->span.start;
    if (mention->digits && side->lexicon->multipliers_lead)
        take_leading_multiplier(side, from, mention);
    find_measures(side, from, mention);
    if (mention->digits) {
        allow_other_years(side, mention);
        weigh_digits(side->text, mention);
    }
    /* The "cent" of "pour cent" is no number, and nor is the "2" of "km2". */
    bool is_word = mention->unit.meanings && mention->unit.letters > 1 && mention->strength > SL_HINT;
    return SL_MAX(mention->span.end, is_word ? mention->unit.span.end : 0);
}

static bool is_unbroken(UChar32 c) {
    return c > ' ' && c < 0x7f;
}

bool sl_mentions_find(sl_mentions *side, sl_arena *arena) {
    sl_text text = side->text;
    for (int32_t at = 0, checked = 0; at < (int32_t)text.length && side->count <= SL_MOST_MENTIONS;) {
        if (at >= checked && (checked = sl_skip(text, at, is_unbroken)) - at > LONGEST_WORD)
            at = checked;
        UChar32 c = sl_char_at(text, at);
        if (c < 0x80 && !sl_is_wordy(c)) {
            at++;
            continue;
        }
        sl_mention mention;
        bool found = false;
        int32_t end = sl_is_digit(c) ? at : read_period(side, at, &mention, &found);
        if (end == at) {
            found = sl_number_read(side, at, &mention, &end);
            if (!found || mention.is_guess)
                found = read_after_proclitics(side, at, &mention, found);
        }
        if (found) {
            end = complete(side, &mention);
            sl_mention *mentions = sl_grow(arena, side->mentions, side->count, sizeof *mentions);
            if (!mentions)
                return false;
            mentions[side->count++] = mention;
            side->mentions = mentions;
        }
        bool in_word = is_spaced_letter(sl_char_before(text, end)) && is_spaced_letter(sl_char_at(text, end));
        at = end == at || in_word ? next_start(text, end) : end;
    }
    for (int i = 0; i + 1 < side->count; i++) {
        relate(text, &side->mentions[i], &side->mentions[i + 1]);
        if (i + 2 < side->count)
            relate_half(&side->mentions[i]);
    }
    return true;
}
