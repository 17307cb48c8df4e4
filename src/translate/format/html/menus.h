/* Looks a little way ahead in HTML, for inline elements that a style sheet sets apart. */
#ifndef SL_TRANSLATE_FORMAT_HTML_MENUS_H
#define SL_TRANSLATE_FORMAT_HTML_MENUS_H

#include "translate/format/builder.h"
#include "translate/format/html/scan.h"

/* Where the text after the start tags at the scanner's place begins. */
int32_t sl_html_next_text(sl_html_scanner scanner);

/* After a form's control: whether the next words touch it or begin with a capital, and so are no more of the
 * sentence before it. */
bool sl_html_label_follows(sl_html_scanner scanner);

/* The scanner stands after an element that is all of its block so far. If that is an item of a menu, a list
 * of tags or the like, this is where the next item starts; else 0. */
int32_t sl_html_next_item(sl_builder *builder, sl_html_scanner scanner, GumboTag tag);

#endif
