/* Whether a full stop, question mark or exclamation mark ends its sentence. */
#ifndef SL_TEXT_STOPS_H
#define SL_TEXT_STOPS_H

#include "text/languages/lexicon/lexicon.h"

typedef enum {
    SL_STOP_UNICODE, /* Unicode's rules are right about it */
    SL_STOP_GOES_ON,
    SL_STOP_ENDS,
} sl_stop;

/* Past the closing quotes and brackets at `at`, and the space that French sets before one. */
int32_t sl_skip_closers(sl_text text, int32_t at);

/* `marks` is a run of those characters in a sentence that began at `start`. */
sl_stop sl_judge_stop(sl_text text, int32_t start, sl_span marks, const sl_lexicon *lexicon);

#endif
