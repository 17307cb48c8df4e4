/* Markdown's row in the table of formats. */
#ifndef SL_TRANSLATE_FORMAT_MARKDOWN_MARKDOWN_H
#define SL_TRANSLATE_FORMAT_MARKDOWN_MARKDOWN_H

#include "translate/format/builder.h"

sl_status sl_markdown_strip(sl_builder *builder, sl_error *error);

#endif
