/* Records a fault, with how the target's language would rightly put the source's fact. */
#include "base/numbers.h"
#include "text/spans.h"
#include "text/unicode.h"
#include "translate/guards/facts/spelled.h"

#include <math.h>
#include <stdio.h>
#include <unicode/udat.h>
#include <unicode/unum.h>
#include <unicode/unumberformatter.h>
#include <unicode/ustring.h>

enum {
    MOST_WORDINGS = 3,
    NOON = 12
};

typedef struct {
    sl_comparison *comparison;
    sl_fact_fault fault;
    sl_text wordings[MOST_WORDINGS];
} draft;

static draft begin(sl_comparison *c, sl_fact_kind kind, sl_span source, sl_span target) {
    return (draft){.comparison = c, .fault = {.kind = kind, .source = source, .target = target}};
}

static void offer(draft *d, sl_text wording) {
    sl_comparison *c = d->comparison;
    bool is_new =
        d->fault.target.start < 0 || !sl_text_equal(wording, sl_slice(c->target.text, d->fault.target));
    for (int i = 0; i < d->fault.wording_count; i++)
        is_new &= !sl_text_equal(wording, d->wordings[i]);
    if (!is_new || !wording.length || d->fault.wording_count == MOST_WORDINGS)
        return;
    wording.bytes = sl_arena_copy(c->arena, wording.bytes, wording.length);
    c->failed |= !wording.bytes;
    if (wording.bytes)
        d->wordings[d->fault.wording_count++] = wording;
}

static void offer_string(draft *d, const char *wording) {
    if (wording)
        offer(d, (sl_text){wording, strlen(wording)});
}

/* With plain spaces and no soft hyphens, as a model writes, and with the capital of what it replaces. */
static void offer_formatted(draft *d, UChar *wide, int32_t length, UErrorCode status) {
    sl_comparison *c = d->comparison;
    c->failed |= status == U_MEMORY_ALLOCATION_ERROR;
    int32_t kept = 0;
    for (int32_t i = 0; U_SUCCESS(status) && i < length; i++)
        if (!sl_is_invisible(wide[i]))
            wide[kept++] = sl_is_space(wide[i]) ? ' ' : wide[i];
    if (kept && d->fault.target.start == 0 && sl_is_upper(sl_char_at(c->target.text, 0)))
        wide[0] = (UChar)u_totitle(wide[0]);
    char bytes[3 * SL_LONGEST_WORDING];
    u_strToUTF8(bytes, sizeof bytes, &length, wide, kept, &status);
    if (U_SUCCESS(status))
        offer(d, (sl_text){bytes, (size_t)length});
}

/* `skeleton` is ICU's. With `only_unit`, the number is left out. */
static void offer_number(draft *d, double value, const char *skeleton, bool only_unit) {
    UChar wide[SL_LONGEST_WORDING];
    UErrorCode status = U_ZERO_ERROR;
    u_uastrncpy(wide, skeleton, SL_LONGEST_WORDING);
    UNumberFormatter *format =
        unumf_openForSkeletonAndLocale(wide, -1, d->comparison->target.lexicon->language, &status);
    UFormattedNumber *result = unumf_openResult(&status);
    unumf_formatDouble(format, value, result, &status);
    UFieldPosition part = {UNUM_MEASURE_UNIT_FIELD, 0,
                           unumf_resultToString(result, wide, SL_LONGEST_WORDING, &status)};
    if (only_unit) {
        part.endIndex = 0;
        unumf_resultNextFieldPosition(result, &part, &status);
    }
    offer_formatted(d, wide + part.beginIndex, part.endIndex - part.beginIndex, status);
    unumf_closeResult(result);
    unumf_close(format);
}

static void offer_words(draft *d, double value, bool is_ordinal) {
    const sl_lexicon *lexicon = d->comparison->target.lexicon;
    UChar wide[SL_LONGEST_WORDING];
    UErrorCode status = U_ZERO_ERROR;
    int32_t length = sl_spell_out(lexicon, is_ordinal ? UNUM_ORDINAL : UNUM_SPELLOUT, value, wide, &status);
    offer_formatted(d, wide, length, status);
}

const char *const sl_fact_names[] = {"number", "unit", "currency", "time"};

static void finish(draft *d) {
    sl_comparison *c = d->comparison;
    sl_fact_fault fault = d->fault;
    const char *name = sl_fact_names[fault.kind];
    sl_text source = fault.source.start < 0 ? (sl_text){0} : sl_slice(c->source.text, fault.source);
    sl_text target = fault.target.start < 0 ? (sl_text){0}
                                            : sl_slice(c->target.text, sl_trim(c->target.text, fault.target));
    if (fault.kind == SL_FACT_NUMBER && sl_text_equal(source, target))
        fault.detail =
            sl_arena_printf(c->arena, "The number \"%.*s\" has another value in the target's language.",
                            (int)source.length, source.bytes);
    else if (source.length && target.length)
        fault.detail = sl_arena_printf(c->arena, "The %s \"%.*s\" became \"%.*s\".", name, (int)source.length,
                                       source.bytes, (int)target.length, target.bytes);
    else if (source.length)
        fault.detail = sl_arena_printf(c->arena, "The %s \"%.*s\" is missing from the translation.", name,
                                       (int)source.length, source.bytes);
    else
        fault.detail = sl_arena_printf(c->arena, "The %s \"%.*s\" is not in the source.", name,
                                       (int)target.length, target.bytes);
    fault.wordings = (const sl_text *)(void *)sl_arena_copy(c->arena, d->wordings, sizeof d->wordings);
    sl_fact_fault *items = sl_grow(c->arena, c->faults->items, c->faults->count, sizeof *items);
    c->failed |= !fault.detail || !fault.wordings || !items;
    if (c->failed)
        return;
    items[c->faults->count++] = fault;
    c->faults->items = items;
}

static void offer_figure(draft *d, const sl_mention *source, double value) {
    sl_text written = sl_slice(d->comparison->source.text, source->figure);
    bool is_as_written = value == source->readings[0] / source->scale;
    if (is_as_written && !source->is_negative &&
        sl_skip_set(written, 0, source->part_count && !source->is_grouped ? "0123456789.," : "0123456789") ==
            (int32_t)written.length) {
        offer(d, written);
        return;
    }
    char skeleton[64];
    snprintf(skeleton, sizeof skeleton, "latin %s %.*s",
             source->is_grouped || value >= 1e5 ? "group-on-aligned" : "group-off",
             is_as_written && source->decimals ? SL_MIN(source->decimals, 14) + 1 : 15,
             is_as_written && source->decimals ? ".00000000000000" : "@##############");
    offer_number(d, source->is_negative ? -value : value, skeleton, false);
}

void sl_report_number(sl_comparison *c, const sl_mention *source, const sl_mention *target) {
    bool keeps_multiplier = source && target && source->scale == target->scale;
    draft d = begin(c, SL_FACT_NUMBER, SL_NO_SPAN, SL_NO_SPAN);
    if (target)
        d.fault.target = keeps_multiplier ? target->figure : target->span;
    if (source) {
        d.fault.source = keeps_multiplier ? source->figure : source->span;
        if (source->is_negative)
            sl_char_previous(c->source.text, &d.fault.source.start);
        double value = source->readings[0] / (keeps_multiplier ? source->scale : 1);
        if (target && target->is_month && value >= 1 && value <= SL_MONTHS)
            offer_string(&d, c->target.lexicon->months[(int)value - 1]);
        else if (!source->digits && !(target && target->digits))
            offer_words(&d, value, source->is_ordinal);
        if (!keeps_multiplier && source->scale > 1)
            offer_number(&d, value, "latin compact-long @##############", false);
        bool keeps_point = keeps_multiplier && source->decimals && source->decimals != 3 &&
                           target->decimals &&
                           memchr(c->target.text.bytes + target->figure.start, '.',
                                  (size_t)(target->figure.end - target->figure.start));
        if (keeps_point) /* as in a version or a section */
            offer(&d, sl_slice(c->source.text, d.fault.source));
        offer_figure(&d, source, value);
    }
    finish(&d);
}

static void offer_time(draft *d, int hour, int minute) {
    UChar wide[SL_LONGEST_WORDING];
    UErrorCode status = U_ZERO_ERROR;
    char locale[48];
    snprintf(locale, sizeof locale, "%s@numbers=latn", d->comparison->target.lexicon->language);
    UDateFormat *format = udat_open(UDAT_SHORT, UDAT_NONE, locale, u"UTC", -1, NULL, 0, &status);
    int32_t length =
        udat_format(format, (hour * 60 + minute) * 60e3, wide, SL_LONGEST_WORDING, NULL, &status);
    offer_formatted(d, wide, length, status);
    udat_close(format);
}

void sl_report_time(sl_comparison *c, const sl_mention *source, const sl_mention *target) {
    draft d = begin(c, SL_FACT_TIME, source ? source->clock.span : SL_NO_SPAN,
                    target ? target->clock.span : SL_NO_SPAN);
    if (source) {
        const sl_clock *right = &source->clock, *wrong = target ? &target->clock : NULL;
        int hour = right->halves == SL_LATE    ? right->hour % NOON + NOON
                   : right->halves == SL_EARLY ? right->hour % NOON
                                               : right->hour;
        int minute = SL_MAX(right->minute, 0);
        char text[64];
        if (wrong && target->digits && !wrong->has_period && SL_MAX(wrong->minute, 0) == minute) {
            /* Only the hour changes, so that the model's own way of writing a time stays. */
            sl_text rest = sl_slice(c->target.text, (sl_span){wrong->hour_span.end, wrong->span.end});
            if (snprintf(text, sizeof text, "%d%.*s", hour, (int)rest.length, rest.bytes) < (int)sizeof text)
                offer_string(&d, text);
        }
        bool is_fixed = right->halves != (SL_EARLY | SL_LATE);
        if (is_fixed && !minute && hour % NOON == 0 && !(target && target->digits))
            offer_string(&d, c->target.lexicon->twelves[hour == NOON]);
        sl_text word = SL_TEXT(""); /* the " Uhr" of "12.30 Uhr" */
        if (wrong && wrong->minute >= 0 && !wrong->has_period &&
            (!wrong->takes_next || sl_char_at(c->target.text, target->span.end) == ':'))
            word = sl_slice(c->target.text, (sl_span){target[wrong->takes_next].span.end, wrong->span.end});
        if (is_fixed && !word.length)
            offer_time(&d, hour, minute);
        if (snprintf(text, sizeof text, "%d:%02d%.*s", hour, minute, (int)word.length, word.bytes) <
            (int)sizeof text)
            offer_string(&d, text);
    }
    finish(&d);
}

void sl_report_late_range(sl_comparison *c, sl_span source, const sl_clock *first, const sl_clock *last) {
    draft d = begin(c, SL_FACT_TIME, source, (sl_span){first->span.start, last->span.end});
    sl_text between = sl_slice(c->target.text, (sl_span){first->hour_span.end, last->hour_span.start});
    sl_text rest = sl_slice(c->target.text, (sl_span){last->hour_span.end, last->span.end});
    char text[64];
    if (snprintf(text, sizeof text, "%d%.*s%d%.*s", first->hour % NOON + NOON, (int)between.length,
                 between.bytes, last->hour % NOON + NOON, (int)rest.length, rest.bytes) < (int)sizeof text)
        offer_string(&d, text);
    finish(&d);
}

static sl_span span_of(sl_lexeme phrase) {
    return phrase.meanings ? (sl_span){phrase.span.start, phrase.word_end} : SL_NO_SPAN;
}

/* An invented measure goes with the words that tie it to its number. */
static sl_span with_tie(const sl_comparison *c, sl_lexeme phrase, const sl_mention *mention) {
    sl_span span = span_of(phrase);
    bool keeps_stop = sl_char_at(c->target.text, mention->span.end) == '.' &&
                      sl_char_at(c->target.text, span.end) != '.'; /* of "Mio." */
    int32_t end = mention->span.end + keeps_stop;
    return span.start >= mention->span.end ? (sl_span){end, span.end}
                                           : (sl_span){span.start, mention->span.start};
}

void sl_report_unit(sl_comparison *c, const sl_mention *source, const sl_mention *target) {
    const sl_meaning *meaning = source->unit.meanings;
    draft d = begin(c, SL_FACT_UNIT, span_of(source->unit),
                    meaning ? span_of(target->unit) : with_tie(c, target->unit, target));
    for (int i = 0; meaning && i < 2; i++) {
        char skeleton[96];
        snprintf(skeleton, sizeof skeleton, "unit/%s %s", meaning->unit->name,
                 i != meaning->is_short ? "unit-width-short" : "unit-width-full-name");
        offer_number(&d, source->readings[0], skeleton, true);
    }
    finish(&d);
}

void sl_report_currency(sl_comparison *c, const sl_mention *source, const sl_mention *target) {
    const sl_meaning *meaning = source->currency.meanings;
    draft d = begin(c, SL_FACT_CURRENCY, span_of(source->currency),
                    meaning ? span_of(target->currency) : with_tie(c, target->currency, target));
    if (meaning) {
        bool is_named = meaning->kind == SL_CURRENCY_NAME;
        if (!is_named)
            offer(&d, sl_slice(c->source.text, d.fault.source));
        if (is_named || (!meaning->currency.code && !meaning->next))
            offer_string(&d, sl_lexicon_currency_noun(c->target.lexicon, meaning->currency.family));
    }
    finish(&d);
}
