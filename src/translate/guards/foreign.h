/* Whether a sentence is plainly not in the language that it should be in. */
#ifndef SL_TRANSLATE_GUARDS_FOREIGN_H
#define SL_TRANSLATE_GUARDS_FOREIGN_H

#include "searchlight/types.h"

/* `language` is an ISO code. In doubt the answer is no: for names, for a few words in the language's own
 * script, and for a language that cannot be told from others. It fails only for lack of memory. */
sl_status sl_is_foreign(sl_text sentence, const char *language, bool *is_foreign, sl_error *error);

#endif
