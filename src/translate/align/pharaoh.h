/* Links as the pairs of numbers that other aligners write. */
#ifndef SL_TRANSLATE_ALIGN_PHARAOH_H
#define SL_TRANSLATE_ALIGN_PHARAOH_H

#include "base/arena.h"
#include "searchlight/result.h"

/* For qsort: by source, then by target. */
int sl_link_compare(const void *left, const void *right);

/* From the alignment's links and its words' chunks. NULL when memory runs out. */
const char *sl_pharaoh(const sl_alignment *alignment, sl_arena *arena, sl_arena *scratch);

#endif
