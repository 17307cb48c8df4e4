/* What comparing the facts of two texts finds. */
#ifndef SL_TRANSLATE_GUARDS_FACTS_FAULT_H
#define SL_TRANSLATE_GUARDS_FACTS_FAULT_H

#include "searchlight/types.h"

typedef enum {
    SL_FACT_NUMBER,
    SL_FACT_UNIT,
    SL_FACT_CURRENCY,
    SL_FACT_TIME,
} sl_fact_kind;
/* As the codes of findings. */
extern const char *const sl_fact_names[];

/* A fact that was changed, lost or invented. The spans hold just the words that are at fault: of "10 feet"
 * rendered "10 Meter", they are "feet" and "Meter". */
typedef struct {
    sl_fact_kind kind;
    sl_span source; /* SL_NO_SPAN: it was invented */
    sl_span target; /* SL_NO_SPAN: it was lost */
    /* What may stand in place of `target`, in the target's language and best first. An invented fact has
     * none, and its `target` takes in the words that tie it on: the " de dollars" of "3 millions de dollars".
     */
    const sl_text *wordings;
    int wording_count;
    const char *detail; /* a sentence for the user */
} sl_fact_fault;

typedef struct {
    sl_fact_fault *items;
    int count;
} sl_fact_faults;

#endif
