/* Markdown's notations. */
#ifndef SL_TRANSLATE_FORMAT_MARKDOWN_PUT_H
#define SL_TRANSLATE_FORMAT_MARKDOWN_PUT_H

#include "translate/format/notation.h"

extern const sl_notation sl_markdown_inline;

/* For a link's title. `opening` is the byte before it. */
const sl_notation *sl_markdown_title_notation(char opening);

#endif
