/* The table of settings, and the reading of one value. */
#ifndef SL_CLI_FLAGS_H
#define SL_CLI_FLAGS_H

#include "cli/settings.h"

#include <stdio.h>

typedef enum {
    SL_SETTING_TEXT,   /* const char * */
    SL_SETTING_LIST,   /* sl_names */
    SL_SETTING_NUMBER, /* int64_t, as are the next two */
    SL_SETTING_SIZE,   /* bytes, with an optional unit */
    SL_SETTING_CHOICE, /* one of the words in `form`, which are split by | */
} sl_setting_kind;

typedef struct {
    const char *name; /* as a flag, without its dashes */
    sl_setting_kind kind;
    const char *form; /* what --help shows for its value */
    size_t offset;    /* in sl_settings */
    int64_t minimum, maximum;
    const char *help;
    bool (*valid)(const char *text); /* may be NULL */
    const char *separators;          /* that divide one value into items of the list; may be NULL */
} sl_setting;

enum {
    SL_MAX_SETTINGS = 64
};

extern const sl_setting sl_setting_table[]; /* ends with a NULL name */

sl_settings sl_default_settings(void);
/* Letter case, and _ against -, make no difference. NULL if there is none. */
const sl_setting *sl_setting_find(const char *name, size_t length);
/* Sets a value, or adds it to a list. `where` names its source in an error. */
sl_status sl_setting_apply(const sl_setting *setting, sl_text value, const char *where, sl_settings *settings,
                           sl_error *error);
void sl_settings_print_help(FILE *out);

#endif
