/* The notations of interface strings. */
#ifndef SL_TRANSLATE_FORMAT_MESSAGE_PUT_H
#define SL_TRANSLATE_FORMAT_MESSAGE_PUT_H

#include "translate/format/notation.h"

/* `accelerator` is the string's mark, or 0. */
const sl_notation *sl_label_notation(char accelerator);
/* In an ICU message. Directly inside a plural, # is special too. */
const sl_notation *sl_pattern_notation(bool in_plural);

#endif
