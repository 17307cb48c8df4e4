/* The parts of a Markdown link that follow its text. */
#ifndef SL_TRANSLATE_FORMAT_TYPED_LINKS_H
#define SL_TRANSLATE_FORMAT_TYPED_LINKS_H

#include "searchlight/types.h"

/* Each reads from `at`, just after the text's "]", and returns the end of what it finds there, or `at`. */

/* (destination "title"). `*title` is without its quotes, and empty if there is none. */
int32_t sl_link_destination_end(sl_text text, int32_t at, sl_span *title);
/* [label], or [] */
int32_t sl_link_label_end(sl_text text, int32_t at);

/* [^name], from its "[". */
int32_t sl_footnote_end(sl_text text, int32_t at);

#endif
