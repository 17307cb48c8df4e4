/* Each number that the other text accounts for is settled, in any of the ways that a translator may put it.
 * What is left was changed, lost or invented. */
#include "translate/guards/facts/facts.h"

#include "base/numbers.h"
#include "text/languages/lexicon/cache.h"
#include "text/unicode.h"
#include "translate/guards/facts/spelled.h"

#include <math.h>
#include <stdlib.h>

static const double FARTHEST_WORDS = 0.3; /* apart, as a share of the text, that may stand for each other */

enum {
    MOST_DOUBT = 4,
    MOST_SPELLED = 4 /* numbers of a text, since it is slow */
};

static bool has_value(const sl_mention *m, double value) {
    for (int i = 0; i < m->plain_count; i++)
        if (sl_is_same_value(value, m->readings[i]))
            return true;
    return false;
}

static bool holds_value(const sl_mentions *side, double value) {
    for (int i = 0; i < side->count; i++)
        if (has_value(&side->mentions[i], value))
            return true;
    return false;
}

static int doubt_of(const sl_mention *m) {
    return m->digits ? 0 : m->is_guess || m->readings[0] == 1 ? 2 : 1; /* "one" is also an article */
}

static void settle_in_pairs(sl_comparison *c, int doubt) {
    SL_EACH_MENTION(a, &c->source) {
        SL_EACH_MENTION(b, &c->target) {
            if (a->is_settled || b->is_settled || doubt_of(a) + doubt_of(b) != doubt ||
                !sl_mentions_agree(a, b))
                continue;
            a->is_settled = b->is_settled = true;
            a->is_guessed = doubt_of(b) == 2;
            b->is_guessed = doubt_of(a) == 2;
        }
    }
}

/* A translation may say a number more or fewer times than its source; but "6-6" is not "6-2". */
static void excuse_repeats(sl_mentions *side, const sl_mentions *other) {
    SL_EACH_MENTION(a, side) {
        SL_EACH_MENTION(b, other) {
            if (a->is_settled || !sl_mentions_agree(a, b))
                continue;
            a->is_settled = true;
            a->is_guessed = a->digits && sl_is_same_value(a->readings[0], b->readings[0]);
            a->is_repeat = a->is_guessed;
        }
    }
}

static void settle_parts(sl_mention *whole, sl_mentions *other) {
    for (int i = 0; i < whole->part_count; i++)
        if (!holds_value(other, whole->parts[i]))
            return;
    whole->is_settled = true;
    SL_EACH_MENTION(m, other) {
        for (int i = 0; i < whole->part_count; i++)
            m->is_settled |= has_value(m, whole->parts[i]);
    }
}

static bool is_percentage(const sl_mention *m) {
    return m->unit.meanings && strcmp(m->unit.meanings->unit->name, "percent") == 0;
}

/* Whether `b` may say what `a` does with the help of words that its lexicon lacks. */
static bool may_paraphrase(const sl_mention *a, const sl_mentions *other, const sl_mention *b) {
    double value = a->readings[0], mantissa = value / a->scale;
    if (a->scale > 1 && !other->lexicon->has_multipliers) /* in any multiplier: 1.5 million is 15 lakh */
        return fabs(remainder(log10(value / b->readings[0]), 1)) < 1e-9;
    if (fmod(mantissa, 1) == 0.5 && (b->clock.minute == 30 || holds_value(other, 0.5)))
        return b->readings[0] == floor(mantissa) * a->scale ||
               b->readings[0] == floor(mantissa); /* "and a half" */
    if (a->decimals == 1 && !b->digits && b->readings[0] == floor(mantissa) &&
        b + 1 < other->mentions + other->count && !b[1].digits) /* "two point four" */
        return has_value(b + 1, round(fmod(mantissa, 1) * 10) * a->scale);
    if (a->currency.meanings && value < 1) /* in cents */
        return sl_is_same_value(value * 100, b->readings[0]) && !b->currency.meanings;
    return is_percentage(a) && !is_percentage(b) && sl_is_same_value(value / 100, b->readings[0]);
}

static void settle_loosely(sl_mentions *side, sl_mentions *other) {
    SL_EACH_MENTION(a, side) {
        if (a->part_count && !a->is_settled)
            settle_parts(a, other);
        for (sl_mention *b = other->mentions; !a->is_settled && b < other->mentions + other->count; b++)
            if (may_paraphrase(a, other, b)) {
                bool takes_next =
                    b->clock.takes_next ||
                    (a->decimals && !b->digits && b + 1 < other->mentions + other->count && !b[1].digits);
                a->is_settled = b->is_settled = b[takes_next].is_settled = true;
            }
    }
}

/* The sum of its words is not the value of a number in every language, but ICU can spell it in each. */
static void settle_spelled(sl_comparison *c, sl_mentions *side, sl_mentions *other) {
    int tries = 0;
    SL_EACH_MENTION(a, side) {
        double value = a->readings[0];
        if (a->is_settled || a->strength != SL_CERTAIN || value < 100 || value != floor(value) ||
            ++tries > MOST_SPELLED)
            continue;
        sl_span span = sl_spelled_out_find(c, other, value);
        a->is_settled = span.start >= 0;
        SL_EACH_MENTION(b, other) {
            b->is_settled |= b->span.start < span.end && b->span.end > span.start;
        }
    }
}

/* Whether the other language could have said it in words that are not known. */
static bool may_be_unseen(const sl_mention *m, const sl_mentions *own, const sl_lexicon *other) {
    double value = m->readings[0], mantissa = value / m->scale;
    if (!m->digits || m->decimals)
        return !m->digits && !other->spells_numbers;
    bool is_counted = sl_runs_on(sl_char_at(own->text, m->span.end));
    if (value == 2 && (is_counted ? !other->has_allusions : !other->has_allusions && !m->unit.meanings))
        return true;
    return !other->spells_numbers && (mantissa <= 100 || fmod(value, pow(10, floor(log10(value)))) == 0);
}

static void weigh(sl_mentions *side, const sl_lexicon *other) {
    SL_EACH_MENTION(m, side) {
        if (m->strength == SL_CERTAIN && may_be_unseen(m, side, other))
            m->strength = SL_LIKELY;
        if (m->clock.takes_next && m->clock.minute == 0)
            m[1].strength = SL_HINT;
    }
}

static bool is_open(const sl_mention *m) {
    return !m->is_settled && m->strength > SL_HINT;
}

static double place(const sl_mentions *side, const sl_mention *m) {
    return (double)m->span.start / (double)side->text.length;
}

/* How badly `b` fits as a wrong rendering of `a`; INFINITY when it is no such thing. */
static double misfit(const sl_comparison *c, const sl_mention *a, const sl_mention *b) {
    double apart = fabs(place(&c->source, a) - place(&c->target, b));
    bool is_certain =
        (a->strength == SL_CERTAIN && !a->is_settled) || (b->strength == SL_CERTAIN && !b->is_settled);
    bool are_alike = !a->digits == !b->digits && a->is_ordinal == b->is_ordinal && a->is_month == b->is_month;
    bool is_likely = a->digits || b->digits ? are_alike ||
                                                  (apart < 2 * FARTHEST_WORDS && !a->is_settled &&
                                                   !b->is_settled && !a->is_month && !b->is_month) ||
                                                  a->is_repeat || b->is_repeat
                                            : are_alike && apart < FARTHEST_WORDS;
    if ((a->is_settled && b->is_settled) || !(is_certain || is_likely) || sl_mentions_agree(a, b))
        return INFINITY;
    return apart + a->is_settled + b->is_settled + 0.5 * !are_alike + 0.5 * (a->strength != b->strength) +
           0.1 * abs(a->digits - b->digits) + 0.2 * (!a->unit.meanings != !b->unit.meanings);
}

/* A number that fell apart, as "2.0004" does into "2 0004", is one fault. */
static sl_mention take_with_pieces(const sl_mentions *side, sl_mention *m) {
    sl_mention whole = *m;
    m->is_settled = true;
    for (int step = -1; step <= 1 && m->digits; step += 2) {
        if (step < 0 ? m == side->mentions : m + 1 == side->mentions + side->count)
            continue;
        sl_mention *piece = m + step;
        sl_span gap =
            step < 0 ? (sl_span){piece->span.end, m->span.start} : (sl_span){m->span.end, piece->span.start};
        bool is_space = sl_skip(side->text, sl_skip_set(side->text, gap.start, ",."), sl_is_space) == gap.end;
        if (!piece->is_settled && piece->digits && is_space) {
            piece->is_settled = true;
            whole.span = (sl_span){SL_MIN(whole.span.start, piece->span.start),
                                   SL_MAX(whole.span.end, piece->span.end)};
            whole.figure = (sl_span){whole.span.start, SL_MAX(whole.figure.end, piece->figure.end)};
            whole.scale = SL_MAX(whole.scale, piece->scale);
        }
    }
    return whole;
}

static int count_open(const sl_mentions *side) {
    int count = 0;
    for (int i = 0; i < side->count; i++)
        count += is_open(&side->mentions[i]);
    return count;
}

/* With SL_HINT, it is the turn of those that were settled by a guess. */
static void report_changed(sl_comparison *c, sl_strength strength) {
    SL_EACH_MENTION(a, &c->source) {
        if (strength == SL_HINT ? !a->is_guessed || !a->digits : !is_open(a) || a->strength != strength)
            continue;
        sl_mention *best = NULL;
        double least = INFINITY;
        SL_EACH_MENTION(b, &c->target)
        if ((is_open(b) || (b->is_guessed && b->digits)) && misfit(c, a, b) < least)
            least = misfit(c, a, best = b);
        if (!best)
            continue;
        sl_mention whole =
            count_open(&c->target) > count_open(&c->source) ? take_with_pieces(&c->target, best) : *best;
        a->is_settled = best->is_settled = true;
        a->is_guessed = best->is_guessed = false;
        sl_report_number(c, a, &whole);
        best->readings[0] = a->readings[0]; /* so that their units are compared, and mended with it */
    }
}

static void report_unpaired(sl_comparison *c, const sl_mentions *side) {
    SL_EACH_MENTION(m, side) {
        if (m->is_settled || m->strength != SL_CERTAIN)
            continue;
        bool is_time = m->clock.is_sure && !(m->clock.takes_next && m[1].is_settled);
        if (is_time && m->clock.takes_next)
            m[1].is_settled = true;
        (is_time ? sl_report_time : sl_report_number)(c, side == &c->source ? m : NULL,
                                                      side == &c->source ? NULL : m);
    }
}

static bool says_below_zero(const sl_meaning *meaning, const void *context) {
    (void)context;
    return meaning->kind == SL_MINUS ||
           (meaning->value == 0 && meaning->kind != SL_CONNECTOR && meaning->kind != SL_WEEKDAY);
}

/* The target's figure of this value, if a word, and so no sign, stands before it wherever it occurs. */
static const sl_mention *find_unsigned(const sl_mentions *side, double value) {
    const sl_mention *found = NULL;
    SL_EACH_MENTION(m, side) {
        if (!m->digits || !has_value(m, value))
            continue;
        if (!sl_is_wordy(sl_char_before(side->text, sl_skip_back(side->text, m->span.start, sl_is_space))))
            return NULL;
        found = m;
    }
    return found;
}

/* A minus sign that the translation has neither as a sign nor in words. At the very start it is a bullet. */
static void compare_signs(sl_comparison *c) {
    SL_EACH_MENTION(a, &c->source) {
        const sl_mention *b =
            a->is_negative && a->span.start > 3 ? find_unsigned(&c->target, a->readings[0]) : NULL;
        if (b && c->target.lexicon->spells_numbers &&
            !sl_side_holds(&c->target, &c->target.lexicon->numbers, says_below_zero, NULL))
            sl_report_number(c, a, b);
    }
}

static void compare(sl_comparison *c) {
    sl_clocks_read(&c->source);
    sl_clocks_read(&c->target);
    weigh(&c->source, c->target.lexicon);
    weigh(&c->target, c->source.lexicon);
    sl_clocks_compare(c);
    for (int doubt = 0; doubt <= MOST_DOUBT; doubt++)
        settle_in_pairs(c, doubt);
    excuse_repeats(&c->source, &c->target);
    excuse_repeats(&c->target, &c->source);
    settle_loosely(&c->source, &c->target);
    settle_loosely(&c->target, &c->source);
    sl_conversions_settle(&c->source, &c->target);
    sl_conversions_settle(&c->target, &c->source);
    settle_spelled(c, &c->source, &c->target);
    settle_spelled(c, &c->target, &c->source);
    compare_signs(c);
    report_changed(c, SL_CERTAIN);
    report_changed(c, SL_LIKELY);
    report_changed(c, SL_HINT);
    report_unpaired(c, &c->source);
    report_unpaired(c, &c->target);
    sl_measures_compare(c);
}

bool sl_facts_compare(sl_passage source, sl_passage target, sl_arena *arena, sl_fact_faults *faults) {
    *faults = (sl_fact_faults){0};
    sl_arena scratch = {.budget = arena->budget};
    sl_comparison c = {
        .source = {.text = source.text, .lexicon = sl_lexicon_of(source.language), .is_source = true},
        .target = {.text = target.text, .lexicon = sl_lexicon_of(target.language)},
        .arena = arena,
        .faults = faults};
    c.failed = !c.source.lexicon || !c.target.lexicon || !sl_mentions_find(&c.source, &scratch) ||
               !sl_mentions_find(&c.target, &scratch);
    if (!c.failed && SL_MAX(c.source.count, c.target.count) <= SL_MOST_MENTIONS)
        compare(&c);
    sl_arena_free(&scratch);
    return !c.failed;
}
