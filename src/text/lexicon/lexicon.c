#include "text/languages/codes.h"
#include "text/languages/everyday.h"
#include "text/lexicon/builder.h"
#include "text/unicode.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unicode/uloc.h>

static _Atomic(sl_lexicon *) built; /* a list that only grows, at its head */

void sl_builder_add(sl_lexicon_builder *builder, sl_phrases *phrases, sl_text phrase, sl_meaning meaning) {
    builder->failed |= !sl_phrases_add(phrases, &builder->lexicon->arena, phrase, meaning);
}

void sl_builder_walk(sl_lexicon_builder *builder, sl_cldr_visit *visit, void *context, const char *package,
                     const char *path) {
    for (int i = 0; i < builder->locale_count; i++)
        if (!sl_cldr_walk(visit, context, "%s%s/%s", package, builder->locales[i], path))
            builder->failed = true;
}

bool sl_builder_accepts(sl_lexicon_builder *builder, UErrorCode status) {
    builder->failed |= status == U_MEMORY_ALLOCATION_ERROR;
    return U_SUCCESS(status);
}

/* ICU lists a language before its regions and scripts. */
static void find_locales(sl_lexicon_builder *builder, const char *language) {
    for (int i = 0; i < uloc_countAvailable() && builder->locale_count < SL_MOST_LOCALES; i++) {
        const char *locale = uloc_getAvailable(i);
        size_t length = strcspn(locale, "_");
        if ((length == strlen(language) && strncmp(locale, language, length) == 0) ||
            sl_codes_are_twins(locale, language))
            builder->locales[builder->locale_count++] = locale;
    }
    builder->failed |= uloc_countAvailable() == 0;
}

static void add_everyday_words(sl_lexicon_builder *builder, const sl_everyday *row) {
    sl_lexicon *lexicon = builder->lexicon;
    sl_meaning meaning = {.kind = row->kind, .is_short = row->is_short, .value = row->value};
    sl_phrases *phrases = &lexicon->numbers;
    if (row->kind == SL_UNIT || row->kind == SL_CLOCK_WORD) {
        phrases = &lexicon->units;
        meaning.unit = sl_builder_unit(builder, "", row->name);
    } else if (row->kind == SL_CURRENCY_NAME) {
        phrases = &lexicon->currencies;
        meaning.currency = (sl_currency){sl_builder_currency(builder, row->name).family, 0};
    }
    lexicon->has_allusions |= row->kind == SL_ALLUSION && row->value == 2;
    for (const char *word = row->words; *word && !builder->failed;) {
        size_t length = strcspn(word, " ");
        sl_builder_add(builder, phrases, (sl_text){word, length}, meaning);
        word += length + (word[length] == ' ');
    }
}

static void discard(sl_lexicon *lexicon) {
    sl_phrases_free(&lexicon->numbers);
    sl_phrases_free(&lexicon->units);
    sl_phrases_free(&lexicon->currencies);
    sl_phrases_free(&lexicon->periods);
    sl_arena_free(&lexicon->arena);
    free(lexicon);
}

static sl_lexicon *build(sl_lexicon_builder *builder, const char *language) {
    sl_lexicon *lexicon = builder->lexicon = calloc(1, sizeof *lexicon);
    if (!lexicon)
        return NULL;
    snprintf(lexicon->language, sizeof lexicon->language, "%s", language);
    sl_gather_numbers(builder);
    sl_gather_units(builder);
    sl_gather_currencies(builder);
    sl_gather_calendar(builder);
    for (const sl_everyday *row = sl_everyday_words; row->language; row++)
        if (strcmp(row->language, language) == 0)
            add_everyday_words(builder, row);
    if (!builder->failed)
        return lexicon;
    discard(lexicon);
    return NULL;
}

static sl_lexicon *find_built(sl_lexicon *list, const char *language) {
    while (list && strcmp(list->language, language) != 0)
        list = list->next;
    return list;
}

const sl_lexicon *sl_lexicon_of(const char *language) {
    language = language ? language : "root";
    sl_lexicon *head = atomic_load(&built), *lexicon = find_built(head, language);
    if (lexicon)
        return lexicon;
    sl_lexicon_builder builder = {0};
    find_locales(&builder, language);
    if (!builder.failed && !builder.locale_count && strcmp(language, "root") != 0)
        return sl_lexicon_of(NULL);
    /* No thread waits for another: of two that build the same lexicon, the later throws its own away. */
    sl_lexicon *made = build(&builder, language);
    while (made && !(lexicon = find_built(head, language))) {
        made->next = head;
        if (atomic_compare_exchange_strong(&built, &head, made))
            return made;
    }
    if (made)
        discard(made);
    return lexicon;
}

const char *sl_lexicon_currency_noun(const sl_lexicon *lexicon, uint32_t family) {
    for (int i = 0; i < lexicon->noun_count; i++)
        if (lexicon->nouns[i].family == family)
            return lexicon->nouns[i].noun;
    return NULL;
}
