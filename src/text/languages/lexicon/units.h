/* Units of measure, and how one converts into another, from CLDR's table of factors. */
#ifndef SL_TEXT_LANGUAGES_LEXICON_UNITS_H
#define SL_TEXT_LANGUAGES_LEXICON_UNITS_H

#include "searchlight/types.h"

typedef struct {
    uint32_t dimension;    /* equal for units that convert into each other */
    double factor, offset; /* in the base unit, a value is value * factor + offset */
} sl_size;

typedef struct {
    char category[16], name[40]; /* CLDR's: "speed", "mile-per-hour" */
    sl_size size;
    sl_size root; /* of the unit that it is built on: the mile of "square-mile" and of "mile-per-hour" */
    int power;    /* of that unit */
} sl_unit;

/* Fills the sizes from the name; the factor is 0 for a unit that has none. False when memory runs out. */
bool sl_unit_measure(sl_unit *unit);

bool sl_unit_is_duration(const sl_unit *unit);
/* Whether one word may name both: a unit and itself, its square or its rate, or two tons or gallons. */
bool sl_units_agree(const sl_unit *a, const sl_unit *b);
/* NAN when they measure different things. */
double sl_unit_convert(double value, const sl_unit *from, const sl_unit *to);

/* A short name as a number. */
uint32_t sl_name_hash(sl_text name);

#endif
