/* The row of an interface string in the table of formats. */
#ifndef SL_TRANSLATE_FORMAT_MESSAGE_MESSAGE_H
#define SL_TRANSLATE_FORMAT_MESSAGE_MESSAGE_H

#include "translate/format/builder.h"

sl_status sl_message_strip(sl_builder *builder, sl_error *error);

#endif
