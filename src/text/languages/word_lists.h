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

    SL_OPENERS,      /* words that often start a sentence and are no names */
    SL_CONJUNCTIONS, /* a long sentence may be cut before one */
    SL_ELIDED,       /* the "l" of "l'eau" */
    SL_CONTRACTED,   /* the "ll" of "we'll" */
    SL_WORD_LIST_COUNT,
} sl_word_list;

bool sl_is_in_list(sl_text word, sl_word_list list);

/* Whether the language writes "3. Oktober" for "the third of October". `language` is an ISO code, or NULL. */
bool sl_writes_ordinals_with_stop(const char *language);

#endif
