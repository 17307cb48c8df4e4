/* A number as ICU spells it out. Opening its rules takes up to a millisecond, so this is for a likely fault.
 */
#ifndef SL_TRANSLATE_GUARDS_FACTS_SPELLED_H
#define SL_TRANSLATE_GUARDS_FACTS_SPELLED_H

#include "translate/guards/facts/mention.h"

#include <unicode/unum.h>

enum {
    SL_LONGEST_WORDING = 160 /* UTF-16 units */
};

/* Its length; 0 for a language that ICU cannot spell numbers in. */
int32_t sl_spell_out(const sl_lexicon *lexicon, UNumberFormatStyle style, double value,
                     UChar wide[SL_LONGEST_WORDING], UErrorCode *status);

/* Where the text has that spelling of `value`, or SL_NO_SPAN. */
sl_span sl_spelled_out_find(sl_comparison *comparison, const sl_mentions *side, double value);

#endif
