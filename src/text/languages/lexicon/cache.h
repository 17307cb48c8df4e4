/* Each lexicon is built when it is first asked for, never changes, and lasts as long as the process. */
#ifndef SL_TEXT_LANGUAGES_LEXICON_CACHE_H
#define SL_TEXT_LANGUAGES_LEXICON_CACHE_H

#include "text/languages/lexicon/lexicon.h"

/* `language` is an ISO code, or NULL. Any thread may call it; the first call for a language takes about ten
 * milliseconds. NULL when memory runs out. */
const sl_lexicon *sl_lexicon_of(const char *language);

/* Frees them all, so that a test can count what else is left. No other thread may be using one. */
void sl_lexicons_forget(void);

#endif
