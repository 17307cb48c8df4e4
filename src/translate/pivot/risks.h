/* The risks of a translation through a middle language, where either leg may go wrong. */
#ifndef SL_TRANSLATE_PIVOT_RISKS_H
#define SL_TRANSLATE_PIVOT_RISKS_H

#include "translate/pivot/compose.h"

/* Every sentence of both legs has a review. False when memory runs out. */
bool sl_compose_risks(sl_leg first, sl_leg last, sl_arena *arena, sl_review *joined);

#endif
