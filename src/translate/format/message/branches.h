/* An ICU message with plurals or selects. The words around one move into each of its branches, so that every
 * branch is a whole sentence, as ICU itself advises. */
#ifndef SL_TRANSLATE_FORMAT_MESSAGE_BRANCHES_H
#define SL_TRANSLATE_FORMAT_MESSAGE_BRANCHES_H

#include "translate/format/builder.h"
#include "translate/format/message/pattern.h"

enum {
    SL_MESSAGE_DEEPEST = 32 /* braces; a plural and its branch are two */
};

sl_status sl_branches_add(sl_builder *builder, const sl_pattern *pattern, sl_error *error);

#endif
