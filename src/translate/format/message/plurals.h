/* CLDR's forms of plurals, for whole numbers. A language may be NULL, and is then taken to count as English.
 */
#ifndef SL_TRANSLATE_FORMAT_MESSAGE_PLURALS_H
#define SL_TRANSLATE_FORMAT_MESSAGE_PLURALS_H

#include "searchlight/types.h"

enum {
    SL_PLURAL_FORMS = 6
};

/* "zero", "one", "two", "few", "many", "other" */
extern const char *const sl_plural_form_names[SL_PLURAL_FORMS];

/* For each form, a small number that takes it; -1 where none does. */
typedef struct {
    int samples[SL_PLURAL_FORMS];
} sl_plural_forms;

/* False when memory runs out. */
bool sl_plural_forms_of(const char *language, bool ordinal, sl_plural_forms *forms);

/* The index of a form's name, or -1. */
int sl_plural_form_find(sl_text name);

#endif
