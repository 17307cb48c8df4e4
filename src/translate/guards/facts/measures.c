/* Units and currencies: a number that was converted rightly, and one that kept its digits but not its unit.
 */
#include "base/numbers.h"
#include "text/unicode.h"
#include "translate/guards/facts/mention.h"

#include <math.h>

enum {
    LONGEST_ENDING = 2 /* of "dollars" or "euros" in a case that CLDR lacks */
};
static const double PRECISE = 0.005;  /* the roundness of three digits */
static const double CALENDAR = 0.075; /* two weeks are "quinze jours" */
static const double SECONDS_IN_DAY = 86400;
static const double CLOSE = 0.04, ROUNDED = 0.2; /* how far off a conversion may be, as a share */

/* Half of the last digit that is not a zero, as a share of the value. */
static double roundness(double value) {
    double step = 1e-6;
    while (step < 1e12 && value > 0 && fabs(remainder(value, 10 * step)) < step / 100)
        step *= 10;
    return value > 0 ? step / 2 / value : 0;
}

static bool is_power_of_ten(double ratio) {
    return fabs(remainder(log10(ratio), 1)) < 1e-9;
}

static bool is_near(double converted, double given, double original) {
    double off = fabs(fabs(converted) - given) / fabs(converted);
    return off <= (roundness(given) < PRECISE ? CLOSE / 4 : CLOSE) ||
           off <= fmin(ROUNDED, fmax(roundness(given), roundness(original) / 2)) * 1.001;
}

static bool converts(double value, const sl_unit *from, double given, const sl_unit *to) {
    double converted = sl_unit_convert(value, from, to);
    if (sl_units_agree(from, to) && from->size.factor == to->size.factor)
        return false;
    if (from->size.offset != to->size.offset)
        return fabs(fabs(converted) - given) <= 1 + CLOSE * given;
    if (is_power_of_ten(converted / value))
        return fabs(converted - given) <= 1e-9 * given;
    return sl_unit_is_duration(from)
               ? fabs(converted - given) <=
                     (fmax(from->size.factor, to->size.factor) > SECONDS_IN_DAY ? CALENDAR : 1e-9) * given
               : is_near(converted, given, fabs(value));
}

static bool is_conversion(const sl_mention *a, double extra, const sl_mention *b) {
    SL_EACH_MEANING(from, a->unit) {
        SL_EACH_MEANING(to, b->unit) {
            for (int i = 0; i < a->plain_count; i++)
                for (int k = 0; k < b->plain_count; k++)
                    if (!sl_is_same_value(a->readings[i], b->readings[k]) &&
                        converts((a->is_negative ? -1 : 1) * a->readings[i] + extra, from->unit,
                                 b->readings[k], to->unit))
                        return true;
        }
    }
    return false;
}

static bool phrases_agree(sl_lexeme a, sl_lexeme b) {
    SL_EACH_MEANING(x, a) {
        SL_EACH_MEANING(y, b) {
            if (sl_units_agree(x->unit, y->unit))
                return true;
        }
    }
    return false;
}

/* The "10 inches" of "5 feet 10 inches", in feet; else 0. */
static double remainder_after(const sl_mentions *side, const sl_mention *m) {
    enum {
        WIDEST_JOIN = 5
    };
    const sl_mention *next = m + 1;
    if (next == side->mentions + side->count || !next->unit.meanings ||
        next->span.start > m->unit.word_end + WIDEST_JOIN)
        return 0;
    SL_EACH_MEANING(large, m->unit) {
        SL_EACH_MEANING(small, next->unit) {
            double part = sl_unit_convert(next->readings[0], small->unit, large->unit);
            if (part < 1)
                return part;
        }
    }
    return 0;
}

/* Whether the other text gives the same measure with another number, which no conversion excuses. */
static bool has_rival(const sl_mention *m, const sl_mentions *other) {
    SL_EACH_MENTION(rival, other) {
        if (!rival->is_settled && rival->digits && phrases_agree(m->unit, rival->unit))
            return true;
    }
    return false;
}

/* "a decade" is ten years, and "half an hour" thirty minutes. */
static bool is_one_of_unit(const sl_meaning *meaning, const void *context) {
    const sl_mention *m = context;
    SL_EACH_MEANING(own, m->unit) {
        if (!meaning->is_short && (converts(1, meaning->unit, m->readings[0], own->unit) ||
                                   converts(0.5, meaning->unit, m->readings[0], own->unit)))
            return true;
    }
    return false;
}

/* Into a metric unit whose word is not known, such as "キロ". */
static bool may_be_metric(const sl_mention *a, const sl_mentions *side, const sl_mention *b) {
    if (b->unit.meanings || b->is_settled ||
        !sl_is_letter(sl_char_at(side->text, sl_skip_gap(side->text, b->span.end))))
        return false;
    SL_EACH_MEANING(m, a->unit) {
        double base = a->readings[0] * m->unit->root.factor;
        if (!m->is_short && !sl_unit_is_duration(m->unit) && base > 0 &&
            !is_power_of_ten(m->unit->root.factor))
            for (int power = -3; power <= 2; power++)
                if (fabs(base * pow(10, power) / b->readings[0] - 1) <= CLOSE)
                    return true;
    }
    return false;
}

void sl_conversions_settle(sl_mentions *side, sl_mentions *other) {
    SL_EACH_MENTION(a, side) {
        if (a->is_settled || !a->unit.meanings)
            continue;
        double extra = remainder_after(side, a);
        bool is_rivalled = has_rival(a, other);
        SL_EACH_MENTION(b, other) {
            if (b->is_settled && is_rivalled)
                continue;
            bool with_extra = extra > 0 && is_conversion(a, extra, b);
            if (with_extra || is_conversion(a, 0, b) || may_be_metric(a, other, b))
                a->is_settled = b->is_settled = true;
            if (with_extra)
                a[1].is_settled = true;
        }
        SL_EACH_MENTION(glossed, side) { /* "35 mph (56 km/h)" needs only one of the two */
            if (glossed->is_settled && !is_rivalled && is_conversion(a, 0, glossed))
                a->is_settled = true;
        }
        if (!a->is_settled && !is_rivalled && a->strength == SL_CERTAIN)
            a->is_settled = sl_side_holds(other, &other->lexicon->units, is_one_of_unit, a);
    }
}

/* A symbol of one or two letters for a duration is more often a word: the Spanish "y", the English "a". */
static bool is_plain_unit(const sl_mention *m) {
    bool is_plain = m->unit.meanings && !m->shares && !m->unit.meanings->is_stem;
    SL_EACH_MEANING(meaning, m->unit) {
        is_plain &=
            meaning->kind == SL_UNIT && !(meaning->is_short && m->unit.letters <= 2 &&
                                          sl_unit_is_duration(meaning->unit) && meaning == m->unit.meanings);
    }
    return is_plain;
}

static bool is_physical(sl_lexeme unit) {
    return sl_is_listed(
        (sl_text){unit.meanings->unit->category, strlen(unit.meanings->unit->category)},
        " length area volume mass speed temperature digital power energy electric pressure concentr ");
}

static bool agrees_with_unit(const sl_meaning *meaning, const void *context) {
    return phrases_agree((sl_lexeme){.meanings = meaning}, *(const sl_lexeme *)context);
}

static bool mentions_unit(const sl_mentions *side, const sl_lexeme *unit) {
    return sl_side_holds(side, &side->lexicon->units, agrees_with_unit, unit);
}

/* Nothing follows it that could be a unit under an unknown name. */
static bool stands_bare(const sl_mentions *side, const sl_mention *m) {
    int32_t next = sl_skip(side->text, m->span.end, sl_is_space);
    return m->digits &&
           (next == (int32_t)side->text.length || sl_is_one_of(side->text.bytes[next], ".;!?")) &&
           !sl_is_letter(sl_char_before(side->text, m->span.start)) && !side->lexicon->units_lead;
}

/* The "in" of "10 in Paris", and the "st" of "21st". */
static bool may_be_a_word(const sl_mentions *side, sl_lexeme unit) {
    bool is_metric = unit.letters == 2 && is_power_of_ten(unit.meanings->unit->size.factor);
    return unit.letters <= 2 && !is_metric && sl_is_letter(sl_char_at(side->text, unit.span.start));
}

/* "100 yards/meters". */
static bool is_offered_too(const sl_mentions *side, const sl_mention *m, sl_lexeme unit) {
    return sl_char_at(side->text, m->unit.word_end) == '/' &&
           phrases_agree(sl_trie_find(&side->lexicon->units, side->text, m->unit.word_end + 1), unit);
}

static bool units_differ(const sl_comparison *c, const sl_mention *a, const sl_mention *b) {
    if (!a->unit.meanings != !b->unit.meanings) {
        const sl_mention *with = a->unit.meanings ? a : b;
        const sl_mentions *other = with == a ? &c->target : &c->source;
        return is_plain_unit(with) && is_physical(with->unit) && with->scale == 1 &&
               !with->currency.meanings && !may_be_a_word(with == a ? &c->source : &c->target, with->unit) &&
               stands_bare(other, with == a ? b : a) && !mentions_unit(other, &with->unit);
    }
    if (!is_plain_unit(a) || !is_plain_unit(b) || phrases_agree(a->unit, b->unit) ||
        is_offered_too(&c->source, a, b->unit))
        return false;
    SL_EACH_MEANING(x, a->unit) {
        SL_EACH_MEANING(y, b->unit) {
            if (!isnan(sl_unit_convert(1, x->unit, y->unit)))
                return true;
        }
    }
    return !may_be_a_word(&c->source, a->unit) && !may_be_a_word(&c->target, b->unit) &&
           is_physical(a->unit) && is_physical(b->unit) && !mentions_unit(&c->target, &a->unit) &&
           !mentions_unit(&c->source, &b->unit);
}

static bool is_of_family(const sl_meaning *meaning, const void *context) {
    SL_EACH_MEANING(own, *(const sl_lexeme *)context) {
        if (own->currency.family == meaning->currency.family)
            return true;
    }
    return false;
}

static bool is_family(const sl_meaning *meaning, const char *noun) {
    return meaning->currency.family == sl_name_hash((sl_text){noun, strlen(noun)});
}

/* Most currencies' names are more often other words, "real", "won" or "sol", so only those in wide use can be
 * at fault. The rest only account for a sign or a code of the other text. */
static bool is_known_currency(const sl_mention *m) {
    static const char *const families[] = {"dol", "eur", "pou", "yen", "yua", "rup", "fra", "pes", "rub"};
    const sl_meaning *first = m->currency.meanings;
    if (!first || m->shares)
        return false;
    if (first->kind != SL_CURRENCY_NAME)
        return true;
    int endings = is_family(first, "dol") || is_family(first, "eur") ? LONGEST_ENDING : 0;
    bool is_known = false;
    for (int i = 0; i < SL_COUNT(families); i++)
        is_known |= is_family(first, families[i]);
    return is_known && !first->is_stem && m->currency.ending <= endings;
}

/* So surely one that the other text must have it too. "3 livres" may be books. */
static bool is_plain_currency(const sl_mention *m) {
    const sl_meaning *first = m->currency.meanings;
    if (!first || !is_known_currency(m) || m->unit.meanings)
        return false;
    return first->kind != SL_CURRENCY_NAME || m->scale > 1 ||
           ((is_family(first, "dol") || is_family(first, "eur")) && m->currency.letters > 1);
}

static bool lacks_currency(const sl_mentions *side, const sl_lexeme *currency) {
    return sl_lexicon_currency_noun(side->lexicon, currency->meanings->currency.family) &&
           !sl_side_holds(side, &side->lexicon->currencies, is_of_family, currency);
}

static bool currencies_agree(sl_lexeme a, sl_lexeme b) {
    SL_EACH_MEANING(x, a) {
        SL_EACH_MEANING(y, b) {
            if (x->currency.family == y->currency.family &&
                (!x->currency.code || !y->currency.code || x->currency.code == y->currency.code))
                return true;
        }
    }
    return false;
}

static bool currencies_differ(const sl_comparison *c, const sl_mention *a, const sl_mention *b) {
    if (currencies_agree(a->currency, b->currency))
        return false;
    if (is_known_currency(a) && is_known_currency(b))
        return !phrases_agree(a->unit, b->unit);
    return (is_plain_currency(a) && lacks_currency(&c->target, &a->currency)) ||
           (is_plain_currency(b) && lacks_currency(&c->source, &b->currency));
}

typedef bool differ(const sl_comparison *c, const sl_mention *a, const sl_mention *b);

static bool is_candidate(const sl_mention *a, const sl_mention *b) {
    for (int i = 0; i < a->plain_count; i++)
        for (int k = 0; k < b->plain_count; k++)
            if (sl_is_same_value(a->readings[i], b->readings[k]))
                return !a->clock.is_sure && !b->clock.is_sure;
    return false;
}

static bool has_measure(const sl_mention *m) {
    return m->unit.meanings || m->currency.meanings;
}

static bool counts(const sl_mention *m) {
    return m->strength > SL_HINT || has_measure(m) || m->readings[0] >= 1e6;
}

/* A number may stand several times in a text, so one is at fault only if none of its twins suits it. */
static bool is_suited(const sl_comparison *c, differ *test, const sl_mention *m, bool is_source) {
    SL_EACH_MENTION(twin, is_source ? &c->target : &c->source) {
        if (is_candidate(m, twin) && counts(twin) && !test(c, is_source ? m : twin, is_source ? twin : m))
            return true;
    }
    return false;
}

/* A word that only looked like a currency is not reported as one. */
static void report_currency(sl_comparison *c, const sl_mention *a, const sl_mention *b) {
    sl_mention source = *a, target = *b;
    source.currency = is_known_currency(a) ? a->currency : (sl_lexeme){0};
    target.currency = is_known_currency(b) ? b->currency : (sl_lexeme){0};
    sl_report_currency(c, &source, &target);
}

static void compare(sl_comparison *c, differ *test,
                    void (*report)(sl_comparison *, const sl_mention *, const sl_mention *)) {
    const sl_mention *last = NULL;
    SL_EACH_MENTION(b, &c->target) {
        SL_EACH_MENTION(a, &c->source) {
            if (!is_candidate(a, b) || !(has_measure(a) || has_measure(b)) || !counts(a) || !counts(b) ||
                a == last || !test(c, a, b) || is_suited(c, test, b, false) || is_suited(c, test, a, true))
                continue;
            report(c, last = a, b);
            break;
        }
    }
}

void sl_measures_compare(sl_comparison *c) {
    compare(c, units_differ, sl_report_unit);
    compare(c, currencies_differ, report_currency);
}
