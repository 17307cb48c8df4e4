/* The few lists of words that finding sentences and words needs, and that ICU does not have. This folder
 * holds all that the code knows about particular languages. */
#ifndef SL_TEXT_LANGUAGES_WORD_LISTS_H
#define SL_TEXT_LANGUAGES_WORD_LISTS_H

#include "searchlight/types.h"

typedef enum {
    /* Abbreviations, without their last full stop, by what may come after them. */
    SL_ALWAYS_FOLLOWED, /* "Mr" */
    SL_BEFORE_NUMBER,   /* "fig" */
    SL_MAY_END,         /* "Inc": it ends a sentence only before one of SL_OPENERS */
    SL_MAY_GO_ON,       /* "etc": a small letter after it starts no sentence */
    SL_TITLE_OR_UNIT,   /* "ms": a unit when it is in small letters */

    SL_SHORT_VERBS,  /* the words of one syllable that end sentences in the scripts of India */
    SL_OPENERS,      /* words that often start a sentence and are no names */
    SL_CONJUNCTIONS, /* a long sentence may be cut before one, as before CLDR's "and" and "or" */
    SL_ELIDED,       /* the "l" of "l'eau" */
    SL_CONTRACTED,   /* the "ll" of "we'll" */
    SL_WORD_LIST_COUNT,
} sl_word_list;

bool sl_is_in_list(sl_text word, sl_word_list list);

/* Its ordinals take a full stop, though CLDR's dates show none. `language` is an ISO code. */
bool sl_only_dates_lack_stop(const char *language);
/* Of the Latin, Cyrillic or Greek alphabet. */
bool sl_is_vowel(int32_t c);
/* A Japanese one, which ties a quotation into its sentence: the "と" of "「行こう。」と言った". */
bool sl_starts_with_particle(sl_text text);
/* Greek's question mark and Armenian's full stop, as keyboards type them. */
bool sl_is_script_stop(int32_t letter, int32_t mark);

/* Whether a word may begin with a capital anywhere in a sentence, as every German noun does. */
bool sl_capitalises_nouns(const char *language);

#endif
