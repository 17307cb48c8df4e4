/* What the files that fill a lexicon share. */
#ifndef SL_TEXT_LANGUAGES_LEXICON_BUILDER_H
#define SL_TEXT_LANGUAGES_LEXICON_BUILDER_H

#include "text/languages/cldr.h"
#include "text/languages/lexicon/lexicon.h"

#include <unicode/utypes.h>

enum {
    SL_MOST_LOCALES = 160,
    SL_MOST_UNITS = 320
};

typedef struct {
    sl_lexicon *lexicon;
    const char *locales[SL_MOST_LOCALES]; /* of the language, its main one first */
    int locale_count;
    sl_unit *units[SL_MOST_UNITS]; /* those met so far */
    int unit_count;
    bool failed; /* memory ran out; it sticks */
} sl_lexicon_builder;

void sl_builder_find_locales(sl_lexicon_builder *builder, const char *language);
/* From the locales that were found. NULL when memory runs out. */
sl_lexicon *sl_builder_build(sl_lexicon_builder *builder, const char *language);

void sl_builder_add(sl_lexicon_builder *builder, sl_trie *trie, sl_text phrase, sl_meaning meaning);
/* Walks `path` in the bundle of each of the language's locales. `package` is "" or such as "unit:". */
void sl_builder_walk(sl_lexicon_builder *builder, sl_cldr_visit *visit, void *context, const char *package,
                     const char *path);
/* Whether an ICU call went well. A lack of data is no failure of the builder's, but a lack of memory is. */
bool sl_builder_accepts(sl_lexicon_builder *builder, UErrorCode status);
/* NULL when memory runs out. */
const sl_unit *sl_builder_unit(sl_lexicon_builder *builder, const char *category, const char *name);
/* The family and code of an ISO 4217 currency. */
sl_currency sl_builder_currency(sl_lexicon_builder *builder, const char *code);

void sl_gather_numbers(sl_lexicon_builder *builder);
void sl_gather_units(sl_lexicon_builder *builder);
void sl_gather_currencies(sl_lexicon_builder *builder);
void sl_gather_calendar(sl_lexicon_builder *builder);
void sl_gather_prose(sl_lexicon_builder *builder);

#endif
