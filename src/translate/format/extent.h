/* The pieces that move with a sentence. All others lie in the gaps between sentences. */
#ifndef SL_TRANSLATE_FORMAT_EXTENT_H
#define SL_TRANSLATE_FORMAT_EXTENT_H

#include "translate/format/markup.h"

sl_piece_range sl_extent_of(const sl_markup *markup, sl_span sentence);

#endif
