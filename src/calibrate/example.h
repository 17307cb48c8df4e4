/* A sentence pair to calibrate on: every head's attention over its words, and its links if known. */
#ifndef SL_CALIBRATE_EXAMPLE_H
#define SL_CALIBRATE_EXAMPLE_H

#include "translate/align/links.h"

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
    SL_POSSIBLE,
    SL_UNSURE,
} sl_label;

typedef struct {
    int set; /* which file it came from */
    sl_gold gold;
    sl_grid grid;
    sl_observed observed; /* without a matrix */
    sl_evidence evidence;
    int cells;
    float *views;       /* [views][cells], numbered as in views.h */
    uint8_t *labels;    /* [cells] */
    float *chances;     /* [cells] */
    float *derivatives; /* [cells] */
} sl_example;

typedef struct {
    sl_example **examples;
    int count;
    int sets; /* above every example's `set` */
} sl_sample;

/* Such as the stop of "Mr.": a label of the run between spaces says nothing about it. */
bool sl_is_attached_mark(const sl_axis *axis, int word);

/* What the arguments point to is borrowed. */
sl_status sl_example_create(sl_spelled source, sl_spelled target, sl_observed observed, sl_gold gold,
                            sl_arena *arena, sl_example *example, sl_error *error);
/* Fills `views`. False when memory runs out. */
bool sl_example_pool(sl_example *example, sl_arena *arena);

/* Each view's weight in a mix, for a model with so many layers and heads in each. */
void sl_spread_heads(const sl_alignment_method *method, int layers, int heads, float *mixture);
/* Brings its evidence up to date with the mixture, [views]. */
void sl_example_mix(sl_example *example, const float *mixture);

/* The two sides of the alignment error rate, which is 1 - matched / total. */
typedef struct {
    int matched, total;
} sl_link_tally;

/* Adds its gold, and the links that its `chances` give. */
void sl_example_tally(const sl_example *example, sl_link_tally *tally);
double sl_error_rate(sl_link_tally tally);

#endif
