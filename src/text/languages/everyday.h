/* Everyday ways to write a quantity that CLDR lacks. A language without any is only checked less strictly. */
#ifndef SL_TEXT_LANGUAGES_EVERYDAY_H
#define SL_TEXT_LANGUAGES_EVERYDAY_H

#include "text/languages/lexicon/meaning.h"

typedef struct {
    const char *language;
    const char *words; /* parted by spaces; a hyphen stands for a space inside one */
    double value;
    const char *name; /* CLDR's, of a unit or currency */
    sl_meaning_kind kind;
    bool is_short;
} sl_everyday;

/* The last row has no language. */
extern const sl_everyday sl_everyday_words[];

/* Whether its regions are about evenly split between the decimal point and the decimal comma. */
bool sl_marks_decimals_both_ways(const char *language);

#endif
