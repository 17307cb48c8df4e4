/* What each of HTML's elements means for a translation. */
#ifndef SL_TRANSLATE_FORMAT_HTML_ELEMENTS_H
#define SL_TRANSLATE_FORMAT_HTML_ELEMENTS_H

#include "translate/format/html/scan.h"

enum {
    SL_ELEMENT_BLOCK = 1,         /* its tags end a sentence */
    SL_ELEMENT_VOID = 2,          /* it has no end tag */
    SL_ELEMENT_OPTIONAL_END = 4,  /* its end tag may be left out */
    SL_ELEMENT_CODE = 8,          /* its text is read by the model, but comes out unchanged */
    SL_ELEMENT_HIDDEN = 16,       /* its text is no part of the sentence around it */
    SL_ELEMENT_DRAWN = 32,        /* it stands between two words as a space would */
    SL_ELEMENT_PREFORMATTED = 64, /* a block of code, in which lines count */
    SL_ELEMENT_STYLE = 128,       /* it only changes how words look, so it is no item of a menu */
};

/* An unknown element is inline, and has none of these. */
unsigned sl_element_traits(GumboTag tag);

/* Whether the start tag of `next` ends an `open` element that has no end tag. */
bool sl_element_ends(GumboTag open, GumboTag next);

#endif
