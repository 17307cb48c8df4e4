/* A stretch of an interface string: typed markup, and at most one accelerator. */
#ifndef SL_TRANSLATE_FORMAT_MESSAGE_LABEL_H
#define SL_TRANSLATE_FORMAT_MESSAGE_LABEL_H

#include "translate/format/typed/typed.h"

/* As sl_typed_add. `accelerator` may lie outside the stretch, or be SL_NO_SPAN. */
int32_t sl_label_add(sl_builder *builder, sl_typed_finds finds, sl_span accelerator, sl_span raw);

#endif
