/* A sentence pair to calibrate on: every head's attention over its words, and its links if known. */
#ifndef SL_CALIBRATE_EXAMPLE_H
#define SL_CALIBRATE_EXAMPLE_H

#include "translate/align/evidence.h"

/* Counts from 0 the words as split on ASCII white space. */
typedef struct {
    int source, target;
    bool sure;
} sl_gold_link;

typedef struct {
    sl_gold_link *links; /* sorted by sl_gold_compare, none twice; NULL: no gold */
    int count;
} sl_gold;

int sl_gold_compare(const void *left, const void *right);

typedef enum {
    SL_UNLINKED,
    SL_LINKED,
    SL_UNSURE,
} sl_label;

/* A view is one head, shifted or not: view 2 * (layer * heads + head) + shift. */
typedef struct {
    int set; /* which file it came from */
    sl_gold gold;
    sl_grid grid;
    sl_evidence evidence;
    int cells;
    float *views;       /* [views][cells] */
    uint8_t *labels;    /* [cells] */
    float *derivatives; /* [cells] */
} sl_example;

/* `sentence` has SL_WEIGHTS for every head and spans in bytes of the two texts. Nothing is borrowed but the
 * gold. */
sl_status sl_example_create(const sl_sentence *sentence, sl_text source, sl_text target, sl_gold gold,
                            sl_arena *arena, sl_example *example, sl_error *error);

/* Brings its evidence up to date with the mixture, [views]. */
void sl_example_mix(sl_example *example, const float *mixture, int views);

/* The two sides of the alignment error rate, which is 1 - matched / total. */
typedef struct {
    int matched, total;
} sl_tally;

/* Adds the mixed example's links and gold. */
void sl_example_tally(const sl_example *example, const float *link_weights, sl_tally *tally);
double sl_error_rate(sl_tally tally);

#endif
