/* A sentence's elements as a tree, for placement.c. */
#ifndef SL_TRANSLATE_FORMAT_TREE_H
#define SL_TRANSLATE_FORMAT_TREE_H

#include "translate/align/affinity.h"
#include "translate/format/marks.h"

/* In the order in which siblings are written. */
typedef enum {
    SL_OPENED_EARLIER, /* in an earlier sentence */
    SL_WITHIN,
    SL_CLOSED_LATER,
} sl_reach;

typedef struct {
    int index, parent;
    sl_reach reach;
    sl_mark opening;                    /* its start tag, or all of a point */
    int closer;                         /* a piece; -1: none */
    sl_span source, target;             /* bytes of the sentence and of its translation */
    sl_span source_words, target_words; /* the latter is empty unless it holds whole words */
    int reserved;                       /* the target word that no sibling may take; -1: none */
    int first_child, next_sibling;      /* 0: none */
} sl_tag_node;

typedef struct {
    const sl_markup *markup;
    sl_span sentence;
    sl_piece_range extent;
    sl_affinity affinity;
    sl_tag_node *nodes; /* parents first; the first is the sentence */
    int node_count;
    bool *taken;    /* [target words]: by a child of the node whose children are being placed */
    bool *replaced; /* [target bytes] */
    int searches;
    int32_t searched; /* of the target, by the searches that are not thorough */
    sl_placement *placement;
} sl_planner;

static inline bool sl_planner_has_words(const sl_planner *p) {
    return p->affinity.source.count > 0 && p->affinity.target.count > 0;
}

/* Makes the nodes, and a replacement for each piece whose text the translation holds. */
void sl_planner_build_tree(sl_planner *p);

#endif
