/* The signs of a faulty translation, as the graph that the risk networks read. None depends on which model or
 * languages are at hand. docs/review.md lists them. */
#ifndef SL_TRANSLATE_REVIEW_SIGNS_H
#define SL_TRANSLATE_REVIEW_SIGNS_H

#include "translate/align/links.h"

/* The graph's nodes are these, then the source's words, then the target's. */
typedef enum {
    SL_OMITTED_NODE,
    SL_INVENTED_NODE,
    SL_RISK_NODE,
    SL_SENTENCE_NODES
} sl_sentence_node;

sl_network_shape sl_signs_shape(void);

/* `linking` was made by a network, and has words on both sides. False when memory runs out. */
bool sl_signs_create(const sl_linking *linking, sl_arena *arena, sl_graph *graph);

#endif
