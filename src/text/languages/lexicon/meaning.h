/* What a word of a lexicon stands for. */
#ifndef SL_TEXT_LANGUAGES_LEXICON_MEANING_H
#define SL_TEXT_LANGUAGES_LEXICON_MEANING_H

#include "text/languages/lexicon/units.h"

typedef enum {
    /* Among numbers */
    SL_CARDINAL,
    SL_ORDINAL,
    SL_MULTIPLIER, /* "hundred", "万", "lakh", "Mio." */
    SL_MONTH,
    SL_ALLUSION,  /* "both", "dozen", "Oct": it may stand for its value, and often does not */
    SL_CONNECTOR, /* the "and" of "a hundred and one" */
    SL_MINUS,
    SL_WEEKDAY, /* no number, though it may hold one: "星期三" */
    /* Among units */
    SL_UNIT,
    SL_CLOCK_WORD, /* "Uhr", "時" */
    /* Among currencies */
    SL_CURRENCY_SIGN,
    SL_CURRENCY_CODE,
    SL_CURRENCY_NAME,
    /* Among periods of the day */
    SL_HALF_DAY, /* "p.m." */
    SL_DAY_PART, /* "in the evening", "noon" */
    /* Among the words of prose */
    SL_ABBREVIATION, /* its value is 1 if it takes a capital */
    SL_CONJUNCTION,
} sl_meaning_kind;

typedef struct {
    uint32_t family; /* the hash of how its English noun starts: "dol" */
    uint32_t code;   /* of ISO 4217; 0: any of the family */
} sl_currency;

typedef struct {
    int from, before; /* hours; they are equal for noon and midnight */
} sl_period;

typedef struct sl_meaning {
    sl_meaning_kind kind;
    bool is_stem;  /* of the phrase, which has one more letter */
    bool is_short; /* a symbol or abbreviation */
    bool leads;    /* it stands before its number */
    union {
        double value;
        const sl_unit *unit;
        sl_currency currency;
        sl_period period;
        uint64_t bits; /* of any of them */
    };
    struct sl_meaning *next; /* of the same phrase; stems come last */
} sl_meaning;

#endif
