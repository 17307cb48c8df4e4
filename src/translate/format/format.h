/* The table of formats. A format only strips its markup before the model reads, and gives each piece the
 * notation in which it is put back; where each tag goes is decided for all of them in placement.c. */
#ifndef SL_TRANSLATE_FORMAT_FORMAT_H
#define SL_TRANSLATE_FORMAT_FORMAT_H

#include "translate/format/markup.h"
#include "translate/format/options.h"

bool sl_format_is_known(sl_format format);

/* `raw` is valid UTF-8, and is borrowed. All that it makes is in `arena`. */
sl_status sl_format_strip(sl_strip_options options, sl_text raw, sl_arena *arena, sl_markup *markup,
                          sl_error *error);

#endif
