/* Lines in a Markdown file that are meant for another program: MDX, Liquid, Jinja, Hugo, directives. */
#ifndef SL_TRANSLATE_FORMAT_MARKDOWN_TEMPLATES_H
#define SL_TRANSLATE_FORMAT_MARKDOWN_TEMPLATES_H

#include "searchlight/types.h"

/* `at` is a line's first prose. The end of the last line that belongs with it, or `at` if it is ordinary. */
int32_t sl_template_lines_end(sl_text text, int32_t at);

/* Before its CR or LF. */
int32_t sl_line_end(sl_text text, int32_t at);
/* Past the line end at `at`. */
int32_t sl_next_line(sl_text text, int32_t at);

#endif
