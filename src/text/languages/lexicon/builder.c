#include "text/languages/lexicon/builder.h"

#include "text/languages/codes.h"
#include "text/languages/everyday.h"
#include "text/unicode.h"

#include <stdio.h>
#include <stdlib.h>
#include <unicode/uloc.h>

void sl_builder_add(sl_lexicon_builder *builder, sl_trie *trie, sl_text phrase, sl_meaning meaning) {
    builder->failed |= !sl_trie_add(trie, &builder->lexicon->arena, phrase, meaning);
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
void sl_builder_find_locales(sl_lexicon_builder *builder, const char *language) {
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
    sl_trie *trie = &lexicon->numbers;
    if (row->kind == SL_UNIT || row->kind == SL_CLOCK_WORD) {
        trie = &lexicon->units;
        meaning.unit = sl_builder_unit(builder, "", row->name);
    } else if (row->kind == SL_CURRENCY_NAME) {
        trie = &lexicon->currencies;
        meaning.currency = (sl_currency){sl_builder_currency(builder, row->name).family, 0};
    }
    lexicon->has_allusions |= row->kind == SL_ALLUSION && row->value == 2;
    for (const char *word = row->words; *word && !builder->failed;) {
        size_t length = strcspn(word, " ");
        sl_builder_add(builder, trie, (sl_text){word, length}, meaning);
        word += length + (word[length] == ' ');
    }
}

sl_lexicon *sl_builder_build(sl_lexicon_builder *builder, const char *language) {
    sl_lexicon *lexicon = builder->lexicon = calloc(1, sizeof *lexicon);
    if (!lexicon)
        return NULL;
    snprintf(lexicon->language, sizeof lexicon->language, "%s", language);
    sl_gather_numbers(builder);
    sl_gather_units(builder);
    sl_gather_currencies(builder);
    sl_gather_calendar(builder);
    sl_gather_prose(builder);
    for (const sl_everyday *row = sl_everyday_words; row->language; row++)
        if (strcmp(row->language, language) == 0)
            add_everyday_words(builder, row);
    if (!builder->failed)
        return lexicon;
    sl_lexicon_free(lexicon);
    return NULL;
}
