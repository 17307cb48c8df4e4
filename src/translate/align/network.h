/* A small graph network that gives each node a logit. Its nodes are pairs of words for links, and words for
 * risks. Its arithmetic is plain C in a fixed order, so every instruction set gives the same bits. */
#ifndef SL_TRANSLATE_ALIGN_NETWORK_H
#define SL_TRANSLATE_ALIGN_NETWORK_H

#include "base/arena.h"

enum {
    SL_NETWORK_WIDTH = 16,
    SL_NETWORK_BLOCKS = 2,
    SL_NO_NODE = -1
};

typedef struct {
    int inputs;     /* numbers for each node */
    int direct;     /* the first so many of them also go straight to the logit */
    int neighbours; /* places beside a node, each with weights of its own */
    int groupings;  /* ways in which nodes are rivals, such as by row and by column */
    int symbols;    /* for each node: indices into a table of learned vectors */
    int symbol_table;
} sl_network_shape;

typedef struct {
    sl_network_shape shape;
    const float *weights; /* [sl_network_layout().size]; NULL: there is no network */
} sl_network;

/* Where each part of the weights starts. A network with more inputs or symbols only has more at the end. */
typedef struct {
    int blocks;  /* [block][slots][width in][width out] */
    int biases;  /* [block][width] */
    int output;  /* [width] */
    int direct;  /* [direct] */
    int inputs;  /* [inputs][width] */
    int symbols; /* [symbol_table][width] */
    int size;
    int slots; /* what a block reads: the node, each neighbour, and its strongest rivals in each grouping */
} sl_network_parts;

sl_network_parts sl_network_layout(sl_network_shape shape);

typedef struct {
    int count;
    float *inputs;   /* [count][inputs] */
    int *neighbours; /* [count][neighbours]: nodes, or SL_NO_NODE */
    int *groups;     /* [count][groupings]: each below group_count, and no two groupings share one */
    int *symbols;    /* [count][symbols]; -1: none */
    int group_count;
} sl_graph;

/* With no neighbours and no symbols yet. False when memory runs out. */
bool sl_graph_create(sl_network_shape shape, int count, int group_count, sl_arena *arena, sl_graph *graph);

/* Four floats, which every instruction set that we support holds in one register. */
typedef float sl_quad __attribute__((vector_size(16), aligned(4), may_alias));

typedef union {
    float at[SL_NETWORK_WIDTH];
    sl_quad quads[SL_NETWORK_WIDTH / 4];
} sl_state;

/* A loop with the variable `quad`, unrolled so that a state stays in registers. */
#define SL_EACH_QUAD _Pragma("GCC unroll 8") for (int quad = 0; quad < SL_NETWORK_WIDTH / 4; quad++)

/* sum += values * matrix, which is [count][width]. */
static inline sl_state sl_add_product(sl_state sum, const float *values, int count, const float *matrix) {
    const sl_state *rows = (const sl_state *)matrix;
    for (int i = 0; i < count; i++) {
        SL_EACH_QUAD {
            sum.quads[quad] += values[i] * rows[i].quads[quad];
        }
    }
    return sum;
}

/* For each unit, the two nodes of a group in which it is highest. */
typedef struct {
    int first[SL_NETWORK_WIDTH], second[SL_NETWORK_WIDTH];
    sl_state highest, next;
} sl_leaders;

typedef struct {
    sl_state *states[SL_NETWORK_BLOCKS + 1]; /* each [count] */
    sl_leaders *leaders[SL_NETWORK_BLOCKS];  /* each [group_count] */
    float *logits;                           /* [count] */
} sl_network_pass;

bool sl_network_pass_create(int count, int group_count, sl_arena *arena, sl_network_pass *pass);
void sl_network_run(const sl_network *network, const sl_graph *graph, const sl_network_pass *pass);
/* The highest of each unit among the group's other nodes. */
sl_state sl_rivals_of(const sl_leaders *leaders, int node);

/* Each node's probability, in `arena`; NULL when memory runs out. */
float *sl_network_chances(const sl_network *network, const sl_graph *graph, sl_arena *arena);
float sl_sigmoid(float logit);

#endif
