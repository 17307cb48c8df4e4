/* Where in a sentence's translation each of its tags goes. */
#ifndef SL_TRANSLATE_FORMAT_PLACEMENT_H
#define SL_TRANSLATE_FORMAT_PLACEMENT_H

#include "searchlight/result.h"
#include "translate/format/marks.h"

sl_status sl_placement_create(const sl_markup *markup, sl_span sentence, sl_text target,
                              const sl_alignment *alignment, sl_arena *arena, sl_placement *placement,
                              sl_error *error);

#endif
