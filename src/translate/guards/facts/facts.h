/* Whether a translation keeps its source's numbers, units, currencies and times of day. They are compared
 * by value, from the two texts alone, so a correct conversion or another way to write one is no fault. */
#ifndef SL_TRANSLATE_GUARDS_FACTS_FACTS_H
#define SL_TRANSLATE_GUARDS_FACTS_FACTS_H

#include "base/arena.h"
#include "translate/guards/facts/fault.h"

typedef struct {
    sl_text text;
    const char *language; /* an ISO code; with NULL, or one that ICU lacks, only digits and signs are read */
} sl_passage;

/* Any thread may call it. False when memory runs out. */
bool sl_facts_compare(sl_passage source, sl_passage target, sl_arena *arena, sl_fact_faults *faults);

#endif
