/* Reading the Unicode CLDR tables that ICU carries. */
#ifndef SL_TEXT_LANGUAGES_CLDR_H
#define SL_TEXT_LANGUAGES_CLDR_H

#include "searchlight/types.h"

enum {
    SL_CLDR_DEPTH = 8,
    SL_CLDR_LONGEST = 256 /* bytes of a string, with its NUL; a longer one is passed over */
};

typedef struct {
    const char *keys[SL_CLDR_DEPTH]; /* from below the path down to the string; "" for an item of an array */
    int depth;
    int index; /* among its siblings */
    sl_text text;
} sl_cldr_string;

typedef void sl_cldr_visit(void *context, const sl_cldr_string *string);

/* Visits each string at or below `path`, such as "unit:de/units/length": a package (none for the main one),
 * a bundle and keys. Nothing is inherited from a parent locale, and a missing path has no strings.
 * False when memory runs out. */
bool sl_cldr_walk(sl_cldr_visit *visit, void *context, const char *path, ...)
    __attribute__((format(printf, 3, 4)));

/* Copies the last string at or below `path`; "" when there is none. False when memory runs out. */
bool sl_cldr_get(char text[SL_CLDR_LONGEST], const char *path, ...) __attribute__((format(printf, 2, 3)));

#endif
