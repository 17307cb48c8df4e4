/* Writes a markup's pieces as they came, with the translations of their insets. */
#ifndef SL_TRANSLATE_FORMAT_PIECES_H
#define SL_TRANSLATE_FORMAT_PIECES_H

#include "translate/format/notation.h"

void sl_piece_put(const sl_markup *markup, int index, sl_buffer *out);
/* The part of a piece of text that lies in `plain`. */
void sl_piece_put_part(const sl_markup *markup, int index, sl_span plain, sl_buffer *out);

#endif
