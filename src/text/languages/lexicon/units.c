#include "text/languages/lexicon/units.h"

#include "base/numbers.h"
#include "text/languages/cldr.h"
#include "text/unicode.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const double SECONDS_IN_YEAR = 31557600;

static const struct {
    const char *name;
    double factor;
} prefixes[] = {{"", 1},         {"pico", 1e-12}, {"nano", 1e-9}, {"micro", 1e-6}, {"milli", 1e-3},
                {"centi", 1e-2}, {"deci", 1e-1},  {"hecto", 1e2}, {"kilo", 1e3},   {"mega", 1e6},
                {"giga", 1e9},   {"tera", 1e12},  {"peta", 1e15}};

/* People call those of a row by one name, and leave the rest to be understood. */
static const char *const namesakes[] = {" ton tonne metric-ton ",
                                        " gallon gallon-imperial ",
                                        " quart quart-imperial ",
                                        " pint pint-metric ",
                                        " cup cup-metric ",
                                        " mile nautical-mile mile-scandinavian ",
                                        " ounce ounce-troy fluid-ounce ",
                                        " pound pound-force ",
                                        " carat karat ",
                                        " calorie kilocalorie foodcalorie ",
                                        " degree generic celsius ",
                                        " degree generic fahrenheit ",
                                        " minute arc-minute ",
                                        " second arc-second "};

uint32_t sl_name_hash(sl_text name) {
    uint32_t hash = 2166136261u;
    for (size_t i = 0; i < name.length; i++)
        hash = (hash ^ (uint8_t)(name.bytes[i] | 0x20)) * 16777619u;
    return hash;
}

/* "231*in3_to_m3/12*12": all that follows the slash divides. */
static double evaluate(const char *expression, bool *ok) {
    double value = 1;
    bool divides = false;
    for (const char *at = expression; *(at += strspn(at, " *"));) {
        if (*at == '/') {
            divides = true;
            at++;
            continue;
        }
        int length = (int)strcspn(at, " */");
        char constant[SL_CLDR_LONGEST];
        double term = strtod(at, NULL);
        if (!sl_is_digit(*at)) {
            *ok &= sl_cldr_get(constant, "units/unitConstants/%.*s", length, at);
            term = *constant ? evaluate(constant, ok) : NAN;
        }
        value = divides ? value / term : value * term;
        at += length;
    }
    return value;
}

static sl_size measure(const char *name, sl_unit *whole, bool *ok);

/* Of one unit, with or without a prefix; the factor is 0 when CLDR has no such unit. */
static sl_size measure_simple(const char *name, bool *ok) {
    for (int i = 0; i < SL_COUNT(prefixes); i++) {
        const char *bare = name + strlen(prefixes[i].name);
        char factor[SL_CLDR_LONGEST], offset[SL_CLDR_LONGEST], base[SL_CLDR_LONGEST];
        if (strncmp(name, prefixes[i].name, strlen(prefixes[i].name)) != 0)
            continue;
        *ok &= sl_cldr_get(base, "units/convertUnits/%s/target", bare);
        if (!*base)
            continue;
        *ok &= sl_cldr_get(factor, "units/convertUnits/%s/factor", bare);
        *ok &= sl_cldr_get(offset, "units/convertUnits/%s/offset", bare);
        sl_size size = {sl_name_hash((sl_text){base, strlen(base)}), 1, 0};
        if (strcmp(bare, "year") == 0) /* CLDR keeps months apart from days */
            size = (sl_size){sl_name_hash(SL_TEXT("second")), SECONDS_IN_YEAR, 0};
        else if (strcmp(base, bare) != 0)
            size = measure(base, NULL, ok);
        size.factor *= prefixes[i].factor * evaluate(factor, ok);
        size.offset = *offset ? evaluate(offset, ok) : 0;
        return size;
    }
    return (sl_size){0};
}

/* The longest run of words at `*rest` that is one unit, as "nautical-mile" is. */
static sl_size take_simple(const char **rest, bool *ok) {
    char name[SL_CLDR_LONGEST];
    snprintf(name, sizeof name, "%s", *rest);
    for (;;) {
        sl_size size = measure_simple(name, ok);
        char *last = strrchr(name, '-');
        if (size.factor != 0 || !last) {
            *rest += strlen(name);
            *rest += **rest == '-';
            return size;
        }
        *last = 0;
    }
}

static bool take_word(const char **rest, const char *word) {
    bool found = strncmp(*rest, word, strlen(word)) == 0;
    *rest += found ? strlen(word) : 0;
    return found;
}

static sl_size measure(const char *name, sl_unit *whole, bool *ok) {
    sl_size size = {0, 1, 0};
    for (int sign = 1, count = 0; *name; count++) {
        if (take_word(&name, "per-"))
            sign = -1;
        int power = sign * (take_word(&name, "square-") ? 2 : take_word(&name, "cubic-") ? 3 : 1);
        sl_size part = take_simple(&name, ok);
        if (part.factor == 0)
            return part;
        size.dimension += (uint32_t)power * part.dimension;
        size.factor *= pow(part.factor, power);
        size.offset = part.offset;
        if (whole && !count) {
            whole->root = part;
            whole->power = power;
        }
    }
    return size;
}

bool sl_unit_measure(sl_unit *unit) {
    bool ok = true;
    unit->size = measure(unit->name, unit, &ok);
    return ok;
}

bool sl_unit_is_duration(const sl_unit *unit) {
    return strcmp(unit->category, "duration") == 0;
}

static bool is_same_size(sl_size a, sl_size b) {
    return a.dimension == b.dimension && fabs(a.factor - b.factor) < 1e-9 * a.factor && a.offset == b.offset;
}

bool sl_units_agree(const sl_unit *a, const sl_unit *b) {
    if (strcmp(a->name, b->name) == 0 || is_same_size(a->size, b->size) || is_same_size(a->root, b->root))
        return true;
    for (int i = 0; i < SL_COUNT(namesakes); i++)
        if (sl_is_listed((sl_text){a->name, strlen(a->name)}, namesakes[i]) &&
            sl_is_listed((sl_text){b->name, strlen(b->name)}, namesakes[i]))
            return true;
    return false;
}

double sl_unit_convert(double value, const sl_unit *from, const sl_unit *to) {
    if (from->size.factor == 0 || to->size.factor == 0)
        return NAN;
    if (from->size.dimension == to->size.dimension)
        return (value * from->size.factor + from->size.offset - to->size.offset) / to->size.factor;
    /* One of the two was written with a "square" or a "per hour" that was not recognised. */
    bool either_is_bare = is_same_size(from->size, from->root) || is_same_size(to->size, to->root);
    if (from->root.dimension == to->root.dimension && either_is_bare)
        return value * pow(from->root.factor / to->root.factor, SL_MAX(from->power, to->power));
    return NAN;
}
