/* The names of months, weekdays and parts of the day, the clock that a language keeps, and its era. */
#include "base/numbers.h"
#include "text/languages/lexicon/builder.h"
#include "text/unicode.h"

#include <stdlib.h>
#include <unicode/ucal.h>
#include <unicode/uloc.h>

enum {
    NOON = 12,
    SAMPLE_YEAR = 2001
};

static void keep_first(sl_lexicon_builder *builder, const char **kept, sl_text name) {
    if (!*kept && !(*kept = sl_arena_copy(&builder->lexicon->arena, name.bytes, name.length)))
        builder->failed = true;
}

typedef struct {
    sl_lexicon_builder *builder;
    bool is_short;
} gatherer;

/* The keys are "format" or "stand-alone", and a width. */
static bool is_wanted(const gatherer *g, const sl_cldr_string *name) {
    return name->depth == 3 && strcmp(name->keys[1], g->is_short ? "abbreviated" : "wide") == 0;
}

static void learn_month(void *context, const sl_cldr_string *name) {
    const gatherer *g = context;
    sl_lexicon *lexicon = g->builder->lexicon;
    if (!is_wanted(g, name) || name->index >= SL_MONTHS)
        return;
    sl_meaning meaning = {
        .kind = g->is_short ? SL_ALLUSION : SL_MONTH, .is_short = g->is_short, .value = name->index + 1};
    sl_builder_add(g->builder, &lexicon->numbers, name->text, meaning);
    if (!g->is_short)
        keep_first(g->builder, &lexicon->months[name->index], name->text);
}

static void learn_weekday(void *context, const sl_cldr_string *name) {
    const gatherer *g = context;
    if (is_wanted(g, name))
        sl_builder_add(g->builder, &g->builder->lexicon->numbers, name->text,
                       (sl_meaning){.kind = SL_WEEKDAY, .is_short = g->is_short});
}

static void add_half_day(sl_lexicon_builder *builder, sl_text name, bool is_late) {
    sl_builder_add(builder, &builder->lexicon->periods, name,
                   (sl_meaning){.kind = SL_HALF_DAY,
                                .is_short = name.length <= 4,
                                .period = {is_late * NOON, NOON + is_late * NOON}});
}

static void learn_half_day(void *context, const sl_cldr_string *name) {
    if (name->index < 2 && name->text.length > 1)
        add_half_day(context, name->text, name->index);
}

static int rule_hour(sl_lexicon_builder *builder, const char *rules, const char *period, const char *edge) {
    char time[SL_CLDR_LONGEST];
    builder->failed |= !sl_cldr_get(time, "dayPeriods/rules/%s/%s/%s", rules, period, edge);
    return *time ? (int)strtol(time, NULL, 10) : -1;
}

/* The keys are "format" or "stand-alone", a width, and a period such as "evening1". */
static void learn_day_part(void *context, const sl_cldr_string *name) {
    sl_lexicon_builder *builder = context;
    char rules[SL_CLDR_LONGEST];
    if (name->depth != 3 || !strcmp(name->keys[1], "narrow"))
        return;
    const char *key = name->keys[2];
    if (!strcmp(key, "am") || !strcmp(key, "pm")) {
        add_half_day(builder, name->text, *key == 'p');
        return;
    }
    builder->failed |= !sl_cldr_get(rules, "dayPeriods/locales/%s", builder->lexicon->language);
    sl_period period = {rule_hour(builder, rules, key, "from"), rule_hour(builder, rules, key, "before")};
    if (!strcmp(key, "midnight") || !strcmp(key, "noon")) {
        period.from = period.before = *key == 'n' ? NOON : 0;
        keep_first(builder, &builder->lexicon->twelves[*key == 'n'], name->text);
    }
    if (period.from >= 0 && period.before >= 0)
        sl_builder_add(builder, &builder->lexicon->periods, name->text,
                       (sl_meaning){.kind = SL_DAY_PART, .period = period});
}

/* What follows the hour in a pattern such as "HH 'Uhr'" or "H時". */
static void learn_clock_word(void *context, const sl_cldr_string *pattern) {
    sl_lexicon_builder *builder = context;
    int32_t start = sl_skip_set(pattern->text, 0, "H");
    sl_meaning meaning = {
        .kind = SL_CLOCK_WORD, .is_short = true, .unit = sl_builder_unit(builder, "", "hour")};
    if (start && meaning.unit)
        sl_builder_add(builder, &builder->lexicon->units,
                       sl_slice(pattern->text, (sl_span){start, (int32_t)pattern->text.length}), meaning);
}

static void learn_clock(void *context, const sl_cldr_string *pattern) {
    enum {
        SHORT_TIME = 3
    };
    if (pattern->depth == 1 && pattern->index == SHORT_TIME)
        ((sl_lexicon *)context)->counts_24_hours = strchr(pattern->text.bytes, 'H');
}

static void learn_era(sl_lexicon_builder *builder) {
    static const double DAY = 86400e3, days[] = {11330, 11680}; /* since 1970: early and late in 2001 */
    char locale[ULOC_FULLNAME_CAPACITY];
    UErrorCode status = U_ZERO_ERROR;
    uloc_addLikelySubtags(builder->locales[0], locale, sizeof locale, &status);
    UCalendar *calendar = ucal_open(u"UTC", -1, locale, UCAL_DEFAULT, &status);
    for (int i = 0; i < SL_COUNT(days) && sl_builder_accepts(builder, status); i++) {
        ucal_setMillis(calendar, days[i] * DAY, &status);
        builder->lexicon->era_offsets[i] = ucal_get(calendar, UCAL_YEAR, &status) - SAMPLE_YEAR;
    }
    ucal_close(calendar);
}

void sl_gather_calendar(sl_lexicon_builder *builder) {
    static const char *const latin[] = {"AM", "PM", "a.m.", "p.m."}; /* which turn up in any language */
    for (int i = 0; i < SL_COUNT(latin); i++)
        add_half_day(builder, (sl_text){latin[i], strlen(latin[i])}, i % 2);
    if (!builder->locale_count)
        return;
    for (int is_short = 0; is_short < 2; is_short++) { /* so that "May" is first a full name */
        gatherer g = {builder, is_short};
        sl_builder_walk(builder, learn_month, &g, "", "calendar/gregorian/monthNames");
        sl_builder_walk(builder, learn_weekday, &g, "", "calendar/gregorian/dayNames");
    }
    sl_builder_walk(builder, learn_half_day, builder, "", "calendar/gregorian/AmPmMarkers");
    sl_builder_walk(builder, learn_half_day, builder, "", "calendar/gregorian/AmPmMarkersAbbr");
    sl_builder_walk(builder, learn_day_part, builder, "", "calendar/gregorian/dayPeriod");
    sl_builder_walk(builder, learn_clock_word, builder, "", "calendar/gregorian/availableFormats/H");
    if (!sl_cldr_walk(learn_clock, builder->lexicon, "%s/calendar/gregorian/DateTimePatterns",
                      builder->locales[0]))
        builder->failed = true;
    learn_era(builder);
}
