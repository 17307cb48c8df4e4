/* The & or _ that marks the letter by which a key chooses a menu's item. */
#ifndef SL_TRANSLATE_FORMAT_MESSAGE_ACCELERATORS_H
#define SL_TRANSLATE_FORMAT_MESSAGE_ACCELERATORS_H

#include "translate/format/builder.h"

/* The mark in a stretch of the builder's scanned text, or all of a "(&P)". SL_NO_SPAN when there is none, or
 * several, since a label has only one. */
sl_span sl_accelerator_find(sl_builder *builder, sl_span within);

/* For a notation. The same letter if the translation has it, best at the start of a word; else its first
 * letter; and in a script that is not typed a letter at a time, "(&P)" at the end. */
int32_t sl_accelerator_place(const sl_markup *markup, const sl_markup_piece *piece, sl_text target);
void sl_accelerator_put(const sl_pen *pen, const sl_markup_piece *piece);

#endif
