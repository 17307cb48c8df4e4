/* HTML's row in the table of formats: a whole page or any fragment. */
#ifndef SL_TRANSLATE_FORMAT_HTML_HTML_H
#define SL_TRANSLATE_FORMAT_HTML_HTML_H

#include "base/buffer.h"
#include "translate/format/markup.h"

sl_status sl_html_strip(sl_markup *markup, sl_arena *arena, sl_error *error);
void sl_html_put_piece(const sl_markup *markup, const sl_markup_piece *piece, sl_buffer *out);
void sl_html_put_source(sl_text text, sl_buffer *out);
void sl_html_put_character(sl_text character, sl_buffer *out);

#endif
