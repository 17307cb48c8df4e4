/* Where the language codes of published models part from CLDR's. */
#ifndef SL_TEXT_LANGUAGES_CODES_H
#define SL_TEXT_LANGUAGES_CODES_H

#include <stdbool.h>

typedef struct {
    const char *code, *iso, *region;
} sl_custom_code;

/* NULL for a code that means what ISO 639 says. */
const sl_custom_code *sl_custom_code_find(const char *code);
/* CLDR folds it into another code, but models tell the two apart. */
bool sl_code_keeps_apart(const char *iso);
/* Models use both for one written language. */
bool sl_codes_are_twins(const char *a, const char *b);
bool sl_code_names_group(const char *code);

#endif
