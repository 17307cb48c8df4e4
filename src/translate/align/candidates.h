/* The few pairs of words that could be links, as the graph that the link network reads.
 * docs/alignment.md lists the inputs. Changing one needs a new version of the profile format. */
#ifndef SL_TRANSLATE_ALIGN_CANDIDATES_H
#define SL_TRANSLATE_ALIGN_CANDIDATES_H

#include "translate/align/network.h"
#include "translate/align/vote.h"

typedef struct {
    sl_graph graph;
    sl_link *pairs; /* [graph.count], by source and then target; a weight is the pair's strength */
} sl_link_candidates;

/* Of a network fitted to a model with this many heads; with 0, of the one that serves any model. */
sl_network_shape sl_link_shape(int heads);
/* That one, as models/recipe/networks fitted it. */
sl_network sl_default_link_network(void);

/* The vote has been taken into `evidence`. False when memory runs out. */
bool sl_link_candidates_create(sl_network_shape shape, const sl_evidence *evidence, const sl_vote *vote,
                               const sl_observed *observed, sl_arena *arena, sl_link_candidates *candidates);

#endif
