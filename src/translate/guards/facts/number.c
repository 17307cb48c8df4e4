/* Reads one number. Digits and words are terms alike: a multiplier takes in the smaller terms before it, and
 * any other term is added, so "two hundred and five", "1億2000万" and "5 लाख 20 हज़ार" need no grammar. */
#include "base/numbers.h"
#include "text/unicode.h"
#include "translate/guards/facts/mention.h"

#include <math.h>

enum {
    MOST_TERMS = 8,
    LARGEST_SMALL = 12, /* up to here, a number word is often something else, or is left unsaid */
    DISTINCT_WORD = 6,  /* letters; a shorter one may be a name or another word */
    LONGEST_ROMAN = 7
};

typedef struct {
    sl_span span;
    int32_t word_end;
    int letters;
    double value;
    sl_meaning_kind kind;
    bool is_found, is_exact, runs_on;
    bool is_optional; /* a multiplier that may be something else */
    bool is_doubtful; /* and most likely is */
    sl_figure figure; /* no digits: it is a word */
} term;

typedef struct {
    double addends[MOST_TERMS]; /* largest first */
    int count;
    double room; /* a further addend is less than this */
    int terms, multipliers;
    bool in_parts; /* of one long word */
    term last;
} sum;

bool sl_is_same_value(double a, double b) {
    return fabs(a - b) <= 6e-16 * fabs(a);
}

void sl_mention_allow(sl_mention *mention, double reading) {
    if (mention->reading_count < SL_MOST_READINGS && !isnan(reading))
        mention->readings[mention->reading_count++] = reading;
}

bool sl_mentions_agree(const sl_mention *a, const sl_mention *b) {
    for (int i = 0; i < a->reading_count; i++)
        for (int k = 0; k < (i < a->plain_count ? b->reading_count : b->plain_count); k++)
            if (sl_is_same_value(a->readings[i], b->readings[k]))
                return true;
    return false;
}

static const sl_meaning *meaning_of_kind(sl_lexeme phrase, sl_meaning_kind kind) {
    for (const sl_meaning *m = phrase.meanings; m; m = m->next)
        if (m->kind == kind && m->is_stem == phrase.meanings->is_stem)
            return m;
    return NULL;
}

static term as_term(sl_text text, sl_lexeme word, const sl_meaning *meaning) {
    if (!meaning)
        return (term){0};
    return (term){.span = word.span,
                  .word_end = word.word_end,
                  .letters = word.letters,
                  .value = meaning->value,
                  .kind = meaning->kind,
                  .is_found = true,
                  .is_exact = sl_lexeme_is_exact(word),
                  .is_optional = meaning->is_short,
                  .runs_on = sl_runs_on(sl_char_before(text, word.span.end))};
}

static term read_term(const sl_mentions *side, int32_t at, bool in_parts) {
    if (sl_is_digit(sl_char_at(side->text, at))) {
        sl_figure figure = sl_figure_read(side->text, at, side->lexicon, side->is_source);
        return (term){.span = figure.span,
                      .word_end = figure.span.end,
                      .value = figure.value,
                      .is_found = true,
                      .is_exact = true,
                      .figure = figure};
    }
    sl_lexeme word =
        (in_parts ? sl_trie_find_part : sl_trie_find_start)(&side->lexicon->numbers, side->text, at);
    if (word.meanings && word.meanings->is_short && word.ending)
        word = sl_trie_find(&side->lexicon->numbers, side->text, at);
    return as_term(side->text, word, word.meanings);
}

/* After digits a multiplier may be inflected, but it may not be the start of another word, or of a unit. */
static term read_multiplier_of_digits(const sl_mentions *side, int32_t at) {
    sl_lexeme word = sl_trie_find(&side->lexicon->numbers, side->text, at);
    term t = as_term(side->text, word, meaning_of_kind(word, SL_MULTIPLIER));
    if (!t.is_found) { /* "7십만" */
        t = as_term(side->text, word, meaning_of_kind(word, SL_CARDINAL));
        t.is_found &= t.runs_on && t.value == 10 && !sl_is_space(sl_char_before(side->text, at));
        t.kind = SL_MULTIPLIER;
        return t;
    }
    sl_lexeme unit = sl_trie_find(&side->lexicon->units, side->text, at);
    if (sl_lexeme_is_exact(unit) && unit.span.end > word.word_end)
        return (term){0};
    bool is_unit_too = unit.meanings && unit.span.end == word.word_end &&
                       !sl_is_upper(sl_char_at(side->text, at)) && !(t.is_exact && !t.is_optional);
    /* "5 m" is a length, "46 cents" is money and "3조" is article 3. */
    t.is_doubtful = is_unit_too || (t.value <= 100 && t.value != 12 && (!t.runs_on || t.is_optional)) ||
                    (word.letters == 1 && t.value >= 1e12);
    t.is_optional |= t.is_doubtful || !t.is_exact || (unit.meanings && unit.span.end == word.word_end);
    t.span.end = t.word_end;
    t.is_exact = true;
    return t;
}

static double total(const sum *s) {
    double value = 0;
    for (int i = 0; i < s->count; i++)
        value += s->addends[i];
    return value;
}

static bool multiply(sum *s, double by) {
    double taken = 0;
    int count = s->count;
    while (count && s->addends[count - 1] < by)
        taken += s->addends[--count];
    if (count == s->count && s->terms == 1 && !s->multipliers) /* "1500 thousand" */
        taken = s->addends[--count];
    double product = (count < s->count ? taken : 1) * by;
    if ((count && product >= s->addends[count - 1]) || count == MOST_TERMS)
        return false;
    s->addends[count] = product;
    s->count = count + 1;
    s->room = by;
    s->multipliers++;
    return true;
}

static bool append(sum *s, term t) {
    if (t.kind == SL_MULTIPLIER) {
        if (!multiply(s, t.value))
            return false;
    } else {
        if (s->count == MOST_TERMS || (s->terms && t.value >= s->room))
            return false;
        if (t.value != 0 || !s->terms) { /* the zero of "一百零五" only holds a place */
            s->addends[s->count++] = t.value;
            bool is_round = !t.figure.digits && (t.value >= 100 || (t.value >= 20 && fmod(t.value, 10) == 0));
            s->room = is_round ? pow(10, floor(log10(t.value))) : 0;
        }
    }
    s->terms++;
    s->last = t;
    return true;
}

static bool is_numeral(term t) {
    return t.is_found && (t.kind == SL_CARDINAL || t.kind == SL_ORDINAL || t.kind == SL_MULTIPLIER);
}

static term read_next(const sl_mentions *side, const sum *s) {
    int32_t at = sl_skip_gap(side->text, s->last.span.end);
    if (s->last.figure.digits || (s->last.kind == SL_MULTIPLIER && s->last.is_optional))
        return s->last.figure.digits ? read_multiplier_of_digits(side, at) : (term){0};
    term next = read_term(side, at, s->in_parts);
    if (next.is_found && next.kind == SL_CONNECTOR && s->room > 0) {
        next = read_term(side, sl_skip_gap(side->text, next.span.end), s->in_parts);
        next.is_found &= next.kind != SL_MULTIPLIER || next.value < s->room;
    }
    next.is_found &= !next.is_optional;
    return next;
}

/* Takes terms while they fit, and then goes back to the last place where the number could have ended. */
static sum read_sum(const sl_mentions *side, term first, bool in_parts) {
    sum s = {.in_parts = in_parts};
    append(&s, first);
    sum good = s, before_addend = s;
    while (is_numeral(s.last) && s.last.kind != SL_ORDINAL) {
        term next = read_next(side, &s);
        if (!is_numeral(next))
            break;
        bool after_addend = s.last.kind != SL_MULTIPLIER, is_joined = s.last.runs_on;
        if (next.kind != SL_MULTIPLIER)
            before_addend = good;
        if (!append(&s, next)) /* "two hundred and three hundred" */
            return next.kind == SL_MULTIPLIER && after_addend ? before_addend : good;
        /* In "5 million 10 years ago" the 10 is another number. */
        bool needs_multiplier = next.kind != SL_MULTIPLIER &&
                                (next.figure.digits ? !is_joined : first.figure.digits && !next.runs_on);
        bool is_near = next.span.start == good.last.span.end;
        bool starts_a_word = next.runs_on && !is_near && next.kind != SL_MULTIPLIER && first.figure.digits;
        if (!needs_multiplier && !starts_a_word &&
            (next.is_exact || (!in_parts && next.word_end - next.span.end <= 2)))
            good = s;
    }
    return good;
}

static sl_strength strength_of_words(sl_text text, const sum *s, double value, const sl_mention *mention) {
    if (!s->last.is_exact || s->last.is_optional || !is_numeral(s->last) || value < 2 + mention->is_ordinal)
        return SL_HINT;
    if (s->last.runs_on) { /* nothing marks off a word, and a syllable of Korean or Thai is part of many */
        bool is_ideograph = u_hasBinaryProperty(sl_char_at(text, mention->span.start), UCHAR_IDEOGRAPHIC);
        bool is_long = mention->span.end - mention->span.start >= 9;
        return is_long || (is_ideograph && s->terms > s->multipliers) ? SL_LIKELY : SL_HINT;
    }
    bool is_bare_multiplier = s->terms == s->multipliers;
    bool is_distinct = s->terms > 1 || s->last.letters >= DISTINCT_WORD;
    return value > LARGEST_SMALL && is_distinct && !is_bare_multiplier && !mention->is_ordinal ? SL_CERTAIN
                                                                                               : SL_LIKELY;
}

static void describe_figure(const sum *s, const sl_figure *figure, sl_mention *mention) {
    mention->strength = SL_CERTAIN;
    mention->digits = figure->digits;
    mention->decimals = figure->decimals;
    mention->is_grouped = figure->is_grouped;
    if (s->terms > 2 && s->count > 1)
        return;
    sl_mention_allow(mention, figure->other * mention->scale);
    if (s->last.is_optional) {
        sl_mention_allow(mention, figure->value);
        sl_mention_allow(mention, figure->other);
    }
    for (int i = 0; i < figure->part_count; i++)
        mention->parts[mention->part_count++] =
            figure->parts[i] * (i + 1 == figure->part_count ? mention->scale : 1);
}

static bool read_roman(sl_text text, int32_t at, sl_mention *mention) {
    static const char letters[] = "IVXLC";
    static const int values[] = {1, 5, 10, 50, 100};
    int32_t end = sl_skip_set(text, at, letters);
    if (end == at || end - at > LONGEST_ROMAN ||
        sl_skip(text, end, sl_is_in_word) - end > (end - at > 1 ? 4 : 1) ||
        sl_is_upper(sl_char_at(text, end)))
        return false;
    int value = 0;
    for (int32_t i = end - 1, largest = 0; i >= at; i--) {
        int digit = values[strchr(letters, text.bytes[i]) - letters];
        value += digit < largest ? -digit : digit;
        largest = SL_MAX(largest, digit);
    }
    *mention = (sl_mention){.span = {at, end}, .readings = {value}};
    return true;
}

/* "XIV", "½", "²" and "①". */
static bool read_other(sl_text text, int32_t at, sl_mention *mention) {
    int32_t end = at;
    UChar32 c = sl_char_next(text, &end);
    if (c >= 0x80 && (U_GET_GC_MASK(c) & (U_GC_NO_MASK | U_GC_NL_MASK)))
        *mention = (sl_mention){.span = {at, end}, .readings = {u_getNumericValue(c)}};
    else if (!read_roman(text, at, mention))
        return false;
    mention->figure = mention->span;
    mention->scale = mention->reading_count = mention->plain_count = 1;
    return true;
}

bool sl_number_read(const sl_mentions *side, int32_t at, sl_mention *mention, int32_t *end) {
    term first = read_term(side, at, false);
    bool is_number = first.is_found && first.kind != SL_CONNECTOR && first.kind != SL_MINUS &&
                     first.kind != SL_WEEKDAY && !(first.kind == SL_MULTIPLIER && first.is_optional);
    *end = first.is_found && first.kind == SL_WEEKDAY ? first.span.end : at;
    if (!is_number || !first.is_exact) {
        bool is_other = read_other(side->text, at, mention);
        *end = is_other ? mention->span.end : *end;
        if (is_other || !is_number)
            return is_other;
    }
    sum s = read_sum(side, first, false);
    term part =
        !first.figure.digits && (!s.last.is_exact || s.terms > 1) ? read_term(side, at, true) : (term){0};
    sum parted = is_numeral(part) ? read_sum(side, part, true) : s;
    if (parted.last.is_exact && parted.last.span.end > s.last.span.end) {
        first = part;
        s = parted;
    }
    double unlikely = NAN;
    bool is_money = u_charType(sl_char_before(side->text, at)) == U_CURRENCY_SYMBOL;
    if (is_money && s.terms == 2 && s.last.span.start == first.span.end && !s.last.runs_on)
        s.last.is_optional = false; /* "$3m" is never three dollars */
    if (s.last.is_doubtful && s.terms == 2 && !is_money) {
        unlikely = total(&s);
        s = (sum){0};
        append(&s, first);
    }
    bool is_scaled = s.count == 1 && s.terms == 1 + s.multipliers && s.multipliers && first.value != 0;
    *mention = (sl_mention){.span = {at, s.last.span.end},
                            .figure = is_scaled ? first.span : (sl_span){at, s.last.span.end},
                            .scale = is_scaled ? round(total(&s) / first.value) : 1,
                            .is_ordinal = s.last.kind == SL_ORDINAL,
                            .is_month = first.kind == SL_MONTH && first.is_exact,
                            .is_guess = !s.last.is_exact || first.kind == SL_ALLUSION};
    *end = mention->span.end;
    sl_mention_allow(mention, total(&s));
    sl_mention_allow(mention, mention->scale == 12 ? first.value : unlikely); /* few lexicons know a dozen */
    if (first.figure.digits)
        describe_figure(&s, &first.figure, mention);
    else
        mention->strength = strength_of_words(side->text, &s, total(&s), mention);
    if (!first.figure.digits && s.terms == 1) {
        sl_lexeme word = sl_trie_find_start(&side->lexicon->numbers, side->text, at);
        for (const sl_meaning *m = word.meanings ? word.meanings->next : NULL; m; m = m->next)
            sl_mention_allow(mention, m->value != 0 ? m->value : NAN);
    }
    mention->plain_count = mention->reading_count;
    for (int i = 0; s.count > 1 && s.count <= SL_MOST_PARTS && !mention->part_count && i < s.count; i++)
        mention->parts[i] = s.addends[i];
    if (s.count > 1 && s.count <= SL_MOST_PARTS && !mention->part_count)
        mention->part_count = s.count;
    if (s.terms == 1 && s.multipliers) { /* "half a million", "a million and a half" */
        sl_mention_allow(mention, first.value / 2);
        sl_mention_allow(mention, first.value * 1.5);
        sl_mention_allow(mention, mention->is_guess ? first.value * 2 : NAN); /* a dual */
    }
    return true;
}
