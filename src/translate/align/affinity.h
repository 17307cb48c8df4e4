/* Which words of a translation a run of source words became. */
#ifndef SL_TRANSLATE_ALIGN_AFFINITY_H
#define SL_TRANSLATE_ALIGN_AFFINITY_H

#include "translate/align/grid.h"

typedef struct {
    sl_text source_text, target_text;
    sl_words source, target;
    const sl_alignment *alignment; /* NULL: words keep their order */
    int *best;                     /* [source]: each word's likeliest target word */
    int *pins;                     /* [target]: one more than the source word that it is tied to; or 0 */
    sl_link *links;                /* the alignment's candidates, by target */
    int *starts;                   /* [target + 1]: where each word's links start */
} sl_affinity;

/* `alignment` is of these two texts, or NULL. Only sl_affinity_carry reads the texts, and needs spans in
 * bytes. */
sl_status sl_affinity_create(sl_text source, sl_text target, const sl_alignment *alignment, sl_arena *arena,
                             sl_affinity *affinity, sl_error *error);

/* Ties the target's words to one source word more strongly than any attention could. */
void sl_affinity_pin(sl_affinity *affinity, int source, sl_span targets);

/* Above 0 when a target word belongs with the `sources`. */
float sl_affinity_score(const sl_affinity *affinity, int target, sl_span sources);

/* The probability of its likeliest link to the `sources`. */
float sl_affinity_chance(const sl_affinity *affinity, int target, sl_span sources);

/* The run of target words in `within` that best answers to the `sources`. It has no word that is `taken`,
 * which may be NULL, and at least one if any is free. */
sl_span sl_affinity_run(const sl_affinity *affinity, sl_span sources, sl_span within, const bool *taken);

/* The byte of the target that answers to a byte of the source, at or in source word `word`. */
int32_t sl_affinity_carry(const sl_affinity *affinity, int word, int32_t at);

#endif
