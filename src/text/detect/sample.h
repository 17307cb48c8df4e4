/* The few kilobytes of a text that its language is told from: composed letters and spaces, and no addresses.
 */
#ifndef SL_TEXT_DETECT_SAMPLE_H
#define SL_TEXT_DETECT_SAMPLE_H

#include "searchlight/types.h"

#include <unicode/uscript.h>

enum {
    SL_SAMPLE_WINDOWS = 8, /* a long text is read in this many places */
    SL_SAMPLE_WINDOW_BYTES = 512,
    SL_SAMPLE_UNITS = SL_SAMPLE_WINDOWS * (SL_SAMPLE_WINDOW_BYTES + 1)
};

typedef struct {
    char bytes[3 * SL_SAMPLE_UNITS];
    int32_t length;
    float words;        /* a letter of a script without spaces is half a word */
    UScriptCode script; /* of its last letter */
    bool has_kana;
} sl_language_sample;

/* `common_words` leaves out names and words of one letter. False when memory runs out. */
bool sl_language_sample_take(sl_text text, bool common_words, sl_language_sample *sample);

#endif
