/* The YAML or TOML with which a Markdown file may begin. */
#ifndef SL_TRANSLATE_FORMAT_MARKDOWN_FRONT_MATTER_H
#define SL_TRANSLATE_FORMAT_MARKDOWN_FRONT_MATTER_H

#include "translate/format/builder.h"

/* Adds it, and any byte order mark, as one piece with its title, description and summary as insets. Returns
 * where the Markdown starts. */
int32_t sl_front_matter_add(sl_builder *builder);

#endif
