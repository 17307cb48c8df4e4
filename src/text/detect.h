/* Which language a text is in. Any thread; a few milliseconds at most, whatever the text. */
#ifndef SL_TEXT_DETECT_H
#define SL_TEXT_DETECT_H

#include "searchlight/types.h"

enum {
    SL_MOST_GUESSES = 3
};

typedef struct {
    char language[12]; /* ISO 639, with a script only for "zh-Hant" */
    float confidence;  /* above 0, up to 1 */
} sl_guess;

typedef struct {
    int count;                       /* 0: it cannot be told, as for a text without letters */
    sl_guess items[SL_MOST_GUESSES]; /* best first */
} sl_guesses;

/* `text` is without markup, and need not be valid UTF-8. It may be in any language that CLD2 knows, but under
 * five words one of `served`, which are codes in any form, is preferred. It fails only for lack of memory. */
sl_status sl_detect(sl_text text, const char *const *served, int served_count, sl_guesses *guesses,
                    sl_error *error);

/* Whether the text is typical of another language than `language`, an ISO code, even when that one is
 * expected, and its letters fit the other at least as well. */
sl_status sl_detect_rules_out(sl_text text, const char *language, bool *rules_out, sl_error *error);

#endif
