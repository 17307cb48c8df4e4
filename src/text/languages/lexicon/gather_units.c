/* The names and symbols of units, from CLDR's patterns such as "{0} Fuß" and "摂氏 {0} 度". */
#include "text/languages/lexicon/builder.h"
#include "text/unicode.h"

#include <stdio.h>

/* They are common words for other things, and hardly ever units. */
static const char doubtful[] =
    " point item dot em drop pinch quarter revolution picometer astronomical-unit ";

typedef struct {
    sl_lexicon_builder *builder;
    bool is_short;
} gatherer;

const sl_unit *sl_builder_unit(sl_lexicon_builder *builder, const char *category, const char *name) {
    for (int i = builder->unit_count - 1; i >= 0; i--)
        if (strcmp(builder->units[i]->name, name) == 0)
            return builder->units[i];
    sl_unit *unit = SL_NEW(&builder->lexicon->arena, sl_unit, 1);
    if (unit) {
        snprintf(unit->category, sizeof unit->category, "%s", category);
        snprintf(unit->name, sizeof unit->name, "%s", name);
    }
    builder->failed |= !unit || !sl_unit_measure(unit);
    if (unit && builder->unit_count < SL_MOST_UNITS)
        builder->units[builder->unit_count++] = unit;
    return unit;
}

/* The keys are a category, a unit, and then a plural form or something else about the unit. */
static void learn_pattern(void *context, const sl_cldr_string *pattern) {
    const gatherer *g = context;
    if (pattern->depth < 3)
        return;
    const char *category = pattern->keys[0], *name = pattern->keys[1], *form = pattern->keys[2];
    if (!strcmp(category, "compound") || !strcmp(category, "coordinate") || !strcmp(form, "per") ||
        !strcmp(form, "gender") || sl_is_listed((sl_text){name, strlen(name)}, doubtful))
        return;
    sl_text text = pattern->text;
    const char *number = strstr(text.bytes, "{0}");
    if (!number && g->is_short)
        return;
    sl_span before = {0, number ? (int32_t)(number - text.bytes) : 0};
    sl_span after = sl_trim(text, (sl_span){number ? before.end + 3 : 0, (int32_t)text.length});
    sl_meaning meaning = {.kind = SL_UNIT,
                          .is_short = g->is_short,
                          .leads = after.start == after.end,
                          .unit = sl_builder_unit(g->builder, category, name)};
    if (meaning.unit)
        sl_builder_add(g->builder, &g->builder->lexicon->units,
                       sl_slice(text, meaning.leads ? before : after), meaning);
    g->builder->lexicon->units_lead |= meaning.leads && !g->is_short && !strcmp(name, "meter");
    if (!number && strcmp(form, "two") == 0) /* a dual, which says its number itself */
        sl_builder_add(g->builder, &g->builder->lexicon->numbers, text,
                       (sl_meaning){.kind = SL_ALLUSION, .value = 2});
}

void sl_gather_units(sl_lexicon_builder *builder) {
    sl_builder_walk(builder, learn_pattern, &(gatherer){builder, false}, "unit:", "units");
    gatherer symbols = {builder, true};
    sl_builder_walk(builder, learn_pattern, &symbols, "unit:", "unitsShort");
    sl_builder_walk(builder, learn_pattern, &symbols, "unit:", "unitsNarrow");
    if (!sl_cldr_walk(learn_pattern, &symbols, "unit:root/unitsShort"))
        builder->failed = true;
}
