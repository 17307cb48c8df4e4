/* Times of day. Any small number may be an hour, so a time that is sure in one text is looked for among all
 * the numbers of the other, and only then are the halves of the day compared. */
#include "base/numbers.h"
#include "text/unicode.h"
#include "translate/guards/facts/mention.h"

#include <math.h>
#include <stdlib.h>

enum {
    NOON = 12,
    DAY = 24,
    HOUR = 60,
    LONGEST_LEAD = 24,
    WIDEST_RANGE = 5 /* bytes between its two times */
};

static bool is_whole(double value, int below) {
    return value == floor(value) && value < below;
}

static int hours_outside(int hour, sl_period period) {
    int length = (period.before - period.from + DAY) % DAY, since = (hour - period.from + DAY) % DAY;
    return since < length ? 0 : SL_MIN(since - length + 1, DAY - since);
}

/* The halves of the day in which a period puts this hour: those nearest to it. */
static int halves_in(const sl_meaning *meanings, int hour) {
    int halves = 0;
    for (const sl_meaning *m = meanings; m; m = m->next) {
        int early = hours_outside(hour % NOON, m->period),
            late = hours_outside(hour % NOON + NOON, m->period);
        if (hour % NOON == 0 && m->kind == SL_DAY_PART && m->period.from < m->period.before &&
            m->period.before <= NOON) /* "12:30 in the morning" */
            late = DAY;
        halves |= (early <= late ? SL_EARLY : 0) | (late <= early ? SL_LATE : 0);
    }
    return halves;
}

typedef struct {
    int hour, *halves;
} collector;

static bool collect_halves(const sl_meaning *meaning, const void *context) {
    const collector *c = context;
    sl_meaning alone = *meaning;
    alone.next = NULL;
    if (meaning->kind == SL_DAY_PART || meaning->period.from || !meaning->is_short)
        *c->halves |= halves_in(&alone, c->hour);
    return false;
}

/* German and Romanian have a word "am". */
static sl_lexeme period_at(const sl_mentions *side, int32_t at) {
    sl_lexeme phrase = sl_trie_find(&side->lexicon->periods, side->text, at);
    bool is_word = side->lexicon->counts_24_hours && phrase.letters == 2 && side->text.bytes[at] == 'a';
    return phrase.meanings && !is_word ? phrase : (sl_lexeme){0};
}

static sl_lexeme period_before(const sl_mentions *side, int32_t start) {
    int32_t end = sl_skip_back(side->text, start, sl_is_space);
    for (int32_t at = end; at > 0 && end - at < LONGEST_LEAD;) {
        sl_char_previous(side->text, &at);
        sl_lexeme phrase = period_at(side, at);
        bool starts_word = !sl_is_in_word(sl_char_before(side->text, at));
        if (phrase.meanings && phrase.word_end == end && starts_word && (uint8_t)side->text.bytes[at] >= 0x80)
            return phrase;
    }
    return (sl_lexeme){0};
}

static bool names_hours(sl_lexeme unit, bool *only_on_a_clock) {
    bool found = false;
    *only_on_a_clock = unit.meanings;
    for (const sl_meaning *m = unit.meanings; m; m = m->next) {
        found |= strcmp(m->unit->name, "hour") == 0;
        *only_on_a_clock &= m->kind == SL_CLOCK_WORD;
    }
    return found;
}

static void read_minutes(const sl_mentions *side, const sl_mention *mention, sl_clock *clock) {
    const sl_mention *next = mention + 1;
    if (next == side->mentions + side->count || !is_whole(next->readings[0], HOUR) || next->digits > 2 ||
        !next->digits != !mention->digits)
        return;
    UChar32 mark = sl_char_at(side->text, mention->span.end);
    bool is_colon = (mark == ':' || mark == 0xff1a) && next->digits == 2 &&
                    next->span.start == mention->span.end + U8_LENGTH(mark);
    bool is_worded =
        clock->span.end > mention->span.end && sl_skip_gap(side->text, clock->span.end) == next->span.start;
    if (!is_colon && !is_worded)
        return;
    clock->minute = (int)next->readings[0];
    clock->takes_next = true;
    clock->is_sure |= is_colon || (mention->unit.letters == 1 && !next->unit.meanings);
    bool says_minutes = next->unit.meanings && sl_unit_is_duration(next->unit.meanings->unit) && !is_colon;
    clock->span.end = says_minutes ? next->unit.span.end : next->span.end;
}

/* "8", "8.30" and "0830". */
static bool read_hour(const sl_mention *mention, sl_clock *clock) {
    double value = mention->readings[0];
    *clock = (sl_clock){
        .span = mention->span, .hour_span = mention->span, .hour = (int)SL_MIN(value, 1e4), .minute = -1};
    if (mention->digits && mention->digits <= 2 && mention->decimals == 2) {
        clock->minute = (int)lround(fmod(value, 1) * 100);
        clock->hour_span.end = mention->span.start + (mention->span.end - mention->span.start - 1) *
                                                         mention->digits / (mention->digits + 2);
    } else if (mention->digits == 4 && !mention->is_grouped && !mention->decimals) {
        clock->minute = clock->hour % 100;
        clock->hour /= 100;
        clock->hour_span.end = (mention->span.start + mention->span.end) / 2;
    } else if (!is_whole(value, DAY + 1)) {
        return false;
    }
    return mention->scale == 1 && !mention->is_month && clock->hour <= DAY && clock->minute < HOUR;
}

static void read_clock(const sl_mentions *side, sl_mention *mention) {
    sl_clock clock;
    bool is_clock_word, has_word = names_hours(mention->unit, &is_clock_word);
    if (!read_hour(mention, &clock) || (mention->currency.meanings && !has_word))
        return;
    if (has_word && !mention->shares && mention->unit.span.end > clock.span.end)
        clock.span.end = mention->unit.word_end;
    clock.is_sure = has_word && is_clock_word && mention->digits;
    if (clock.minute < 0)
        read_minutes(side, mention, &clock);
    int32_t after = sl_skip_gap(side->text, clock.span.end);
    sl_lexeme word = sl_trie_find(&side->lexicon->units, side->text, after);
    if (clock.takes_next && names_hours(word, &is_clock_word))
        after = sl_skip_gap(side->text, clock.span.end = word.word_end);
    clock.is_sure |= mention->digits && clock.minute >= 0 &&
                     (sl_starts_with(side->text, after, "GMT") || sl_starts_with(side->text, after, "UTC"));
    sl_lexeme period = period_at(side, after);
    period = period.meanings ? period : period_before(side, clock.span.start);
    if (mention->unit.meanings && !has_word && !(period.meanings && period.span.start == after))
        return;
    clock.has_period = period.meanings && (clock.is_sure || has_word ||
                                           period.meanings->kind == SL_HALF_DAY || clock.minute >= 0);
    if (clock.has_period) {
        clock.span =
            (sl_span){SL_MIN(clock.span.start, period.span.start), SL_MAX(clock.span.end, period.word_end)};
        clock.span.end +=
            period.span.start == after && sl_starts_with(side->text, period.span.end - 2, ".m.");
        clock.is_sure |= mention->strength > SL_HINT && (mention->digits <= 2 || period.meanings->is_short);
    }
    int written = clock.hour >= NOON && clock.hour < DAY ? SL_LATE : SL_EARLY;
    bool is_padded = mention->digits % 2 == 0 && mention->digits && clock.hour < 10;
    bool says_its_half = clock.hour > NOON || clock.hour == 0;
    if (clock.has_period && !says_its_half)
        clock.halves = halves_in(period.meanings, clock.hour);
    else if (says_its_half ||
             (side->lexicon->counts_24_hours && (is_padded || !side->is_source || clock.hour == NOON)))
        clock.halves = written;
    else /* a source may leave the half to be understood; a translation may not lose it */
        clock.halves = SL_EARLY | SL_LATE;
    mention->clock = clock;
}

/* The time that ends a range which begins at `m`, or NULL. */
static sl_mention *range_end(const sl_mentions *side, sl_mention *m) {
    sl_mention *next = m + 1 + m->clock.takes_next;
    return m->clock.span.end && !m->clock.has_period && next < side->mentions + side->count &&
                   next->clock.span.end && next->clock.span.start - m->clock.span.end <= WIDEST_RANGE
               ? next
               : NULL;
}

void sl_clocks_read(sl_mentions *side) {
    SL_EACH_MENTION(m, side) {
        bool is_minutes = m > side->mentions && m[-1].clock.takes_next && m[-1].clock.is_sure;
        if (is_minutes)
            m->unit = (sl_lexeme){0}; /* the "a" of "a.m." is no ampere */
        else if (!m->clock.span.end)
            read_clock(side, m);
    }
    for (sl_mention *m = side->mentions; m + 1 < side->mentions + side->count; m++) {
        const sl_mention *next = range_end(side, m);
        bool opens_range = next && next->clock.has_period && m->clock.hour < next->clock.hour % NOON;
        if (opens_range && m->clock.is_sure) /* "10:00-11:00 pm" */
            m->clock.halves = next->clock.halves;
        else if (opens_range && next->clock.halves == SL_LATE) /* "2-4 pm", but also "May 2 at 4 pm" */
            sl_mention_allow(m, m->readings[0] + NOON);
    }
}

/* With those that its text's other words allow, as in "in the evening, at 8". */
static int possible_halves(const sl_mentions *side, const sl_clock *clock) {
    int halves = clock->halves;
    if (!clock->has_period && clock->hour && clock->hour <= NOON)
        sl_side_holds(side, &side->lexicon->periods, collect_halves, &(collector){clock->hour, &halves});
    return halves;
}

typedef enum {
    UNLIKE,
    OTHER_HALF,
    ALIKE
} likeness;

static bool looks_like_time(const sl_mention *m) {
    return m->clock.is_sure || m->clock.span.end > m->span.end || m->decimals;
}

static likeness liken(const sl_comparison *c, const sl_mention *source, const sl_mention *target) {
    const sl_clock *a = &source->clock, *b = &target->clock;
    if (!a->span.end || !b->span.end || !(a->is_sure || b->is_sure))
        return UNLIKE;
    bool same = a->hour % NOON == b->hour % NOON && SL_MAX(a->minute, 0) == SL_MAX(b->minute, 0);
    /* "half past seven", "halb acht" and "7時半" give their minutes in words that are not known. */
    const sl_clock *bare = a->minute < 0 ? a : b, *full = bare == a ? b : a;
    int ahead = (bare->hour - full->hour + DAY) % NOON;
    const sl_mentions *side = bare == a ? &c->source : &c->target;
    bool is_worded = !(bare == a ? source : target)->digits || !bare->is_sure ||
                     sl_runs_on(sl_char_at(side->text, bare->span.end));
    bool roughly = bare->minute < 0 && is_worded && full->minute > 0 && full->minute % 15 == 0 &&
                   ahead <= (full->minute >= 30);
    if (!same && !roughly)
        return UNLIKE;
    if (possible_halves(&c->source, a) & possible_halves(&c->target, b))
        return ALIKE;
    return looks_like_time(source) && looks_like_time(target) ? OTHER_HALF : UNLIKE;
}

static void settle(sl_mention *mention) {
    mention[0].is_settled = true;
    if (mention->clock.takes_next)
        mention[1].is_settled = true;
}

/* Whether the other text has its numbers as they are, as for a score that only looks like a time. */
static bool is_repeated(const sl_mention *mention, const sl_mentions *other) {
    bool has_hour = false, has_minute = !mention->clock.takes_next;
    SL_EACH_MENTION(m, other) {
        has_hour |= !m->clock.is_sure && sl_mentions_agree(mention, m);
        has_minute = has_minute || (m->digits && sl_mentions_agree(mention + 1, m));
    }
    return has_hour && has_minute;
}

static bool is_changed(const sl_comparison *c, const sl_mention *a, const sl_mention *b) {
    return a->clock.span.end && b->clock.span.end && (a->clock.is_sure || b->clock.is_sure) &&
           looks_like_time(a) && looks_like_time(b) && !is_repeated(a, &c->target) &&
           !is_repeated(b, &c->source) && (a->digits || a->clock.is_sure) && (b->digits || b->clock.is_sure);
}

/* "19 heures" for "at 7", though neither is surely a time. */
static void settle_evenings(sl_mentions *side, sl_mentions *other) {
    SL_EACH_MENTION(late, side) {
        if (late->clock.hour <= NOON || late->clock.minute >= 0 || !names_hours(late->unit, &(bool){0}))
            continue;
        SL_EACH_MENTION(bare, other) {
            if (!late->is_settled && !bare->is_settled && bare->readings[0] == late->clock.hour - NOON &&
                !bare->clock.is_sure && !names_hours(bare->unit, &(bool){0}) && !is_repeated(late, other))
                late->is_settled = bare->is_settled = true;
        }
    }
}

/* A range that lost its one "pm" is one fault, so that its two times are not mended in two notations. */
static bool report_range(sl_comparison *c, sl_mention *a, sl_mention *b) {
    sl_mention *a_end = range_end(&c->source, a), *b_end = range_end(&c->target, b);
    if (!a_end || !b_end || a_end->is_settled || b_end->is_settled || a->clock.halves != SL_LATE ||
        a_end->clock.halves != SL_LATE || b_end->clock.has_period || liken(c, a_end, b_end) != OTHER_HALF)
        return false;
    sl_report_late_range(c, (sl_span){a->clock.span.start, a_end->clock.span.end}, &b->clock, &b_end->clock);
    settle(a_end);
    settle(b_end);
    return true;
}

void sl_clocks_compare(sl_comparison *c) {
    sl_mention *sources = c->source.mentions, *targets = c->target.mentions;
    for (likeness wanted = ALIKE + 1; wanted-- != UNLIKE;)
        for (sl_mention *a = sources; a < sources + c->source.count; a++)
            for (sl_mention *b = targets; a->clock.span.end && b < targets + c->target.count; b++) {
                if (wanted != ALIKE && (a->is_settled || b->is_settled))
                    continue;
                if (wanted == UNLIKE ? !is_changed(c, a, b) : liken(c, a, b) != wanted)
                    continue;
                if (wanted == UNLIKE || (wanted == OTHER_HALF && !report_range(c, a, b)))
                    sl_report_time(c, a, b);
                settle(a);
                settle(b);
            }
    settle_evenings(&c->source, &c->target);
    settle_evenings(&c->target, &c->source);
}
