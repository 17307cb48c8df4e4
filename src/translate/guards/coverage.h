/* What attention says of words that a translation left out or made up. */
#ifndef SL_TRANSLATE_GUARDS_COVERAGE_H
#define SL_TRANSLATE_GUARDS_COVERAGE_H

#include "translate/guards/written.h"

typedef struct {
    /* About one for each source word that no written word looked at, and one for each nat spent on tokens
     * that looked at none. A faithful sentence has a little for every word. */
    float doubt;
    sl_span neglected; /* the worst run of such source words, if it looks like an omission; else SL_NO_SPAN */
    bool is_headless;  /* it is a fragment in small letters, and no written word is for its first */
} sl_coverage;

/* `logprobs` is [written->tokens.count]. False when memory runs out. */
bool sl_coverage_measure(sl_text sentence, const sl_written *written, const float *logprobs, sl_arena *arena,
                         sl_coverage *coverage);

/* The longest run of the sentence's words to which the translation paid next to no attention, if it is
 * long enough to be a clause; else SL_NO_SPAN. */
sl_span sl_find_untranslated(sl_text sentence, const sl_written *written);

#endif
