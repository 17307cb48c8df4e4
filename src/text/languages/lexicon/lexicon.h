/* How a language writes numbers, units, currencies, times of day and abbreviations, gathered from CLDR for
 * all its regions and scripts. */
#ifndef SL_TEXT_LANGUAGES_LEXICON_LEXICON_H
#define SL_TEXT_LANGUAGES_LEXICON_LEXICON_H

#include "text/languages/lexicon/trie.h"

enum {
    SL_MONTHS = 12
};

typedef enum {
    SL_MARK_EITHER, /* before three digits it may part groups or decimals */
    SL_MARK_GROUPS,
    SL_MARK_DECIMALS,
} sl_mark_use;

typedef struct {
    uint32_t family;
    const char *noun; /* as it follows a large number: "dollars" */
} sl_currency_noun;

typedef struct sl_lexicon {
    char language[12]; /* an ISO code; "root" for a language of which ICU knows nothing */
    sl_trie numbers, units, currencies, periods, prose;
    sl_mark_use full_stop, comma;
    bool ordinals_take_stop; /* "3. Oktober" */
    bool spells_numbers, has_multipliers;
    bool multipliers_lead, units_lead; /* some stand before their number */
    bool has_allusions;                /* it knows such words as "both" and "twice" */
    bool counts_24_hours;              /* so that a bare "8:00" is in the morning */
    int era_offsets[2];            /* its calendar's year less the Gregorian, in January and in December */
    const char *months[SL_MONTHS]; /* each may be NULL */
    const char *twelves[2];        /* midnight and noon; likewise */
    sl_currency_noun *nouns;
    int noun_count;
    sl_arena arena;
    struct sl_lexicon *next;
} sl_lexicon;

void sl_lexicon_free(sl_lexicon *lexicon);

/* NULL when the language has no word for it. */
const char *sl_lexicon_currency_noun(const sl_lexicon *lexicon, uint32_t family);

#endif
