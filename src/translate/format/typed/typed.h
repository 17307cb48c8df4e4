/* Plain text's row in the table of formats. It strips only the markup that people type in it. */
#ifndef SL_TRANSLATE_FORMAT_TYPED_TYPED_H
#define SL_TRANSLATE_FORMAT_TYPED_TYPED_H

#include "translate/format/typed/scan.h"

sl_status sl_typed_strip(sl_builder *builder, sl_error *error);

/* Adds a stretch of text with the finds that start in it. Returns its end, or that of a find which reaches
 * further. */
int32_t sl_typed_add(sl_builder *builder, sl_typed_finds finds, sl_span raw);

bool sl_typed_starts_at(sl_typed_finds finds, int32_t at);

/* The spaces that keep a mark of emphasis working, by CommonMark's rules. */
sl_padding sl_emphasis_padding(const sl_pen *pen, const sl_markup_piece *piece);

#endif
