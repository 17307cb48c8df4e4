/* HTML's row in the table of formats: a whole page or any fragment. Markdown holds HTML too. */
#ifndef SL_TRANSLATE_FORMAT_HTML_HTML_H
#define SL_TRANSLATE_FORMAT_HTML_HTML_H

#include "translate/format/builder.h"
#include "translate/format/html/scan.h"

sl_status sl_html_strip(sl_builder *builder, sl_error *error);

/* Adds a stretch of HTML. The elements that an excerpt leaves open get no end tags. */
void sl_html_add(sl_builder *builder, sl_span raw, bool is_excerpt);
/* Makes insets of the prose in a tag, which is the last piece. */
void sl_html_add_attributes(sl_builder *builder, const sl_html_token *token);

extern const sl_notation sl_html_notation;
/* `opening` is the byte before the value. */
const sl_notation *sl_html_attribute_notation(char opening);

/* Escapes <, > and &, as XML does too. */
void sl_html_put_character(const sl_pen *pen, sl_text character);

#endif
