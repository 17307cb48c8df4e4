/* How likely two words are to be linked: a logistic model over attention, spelling and neighbours. */
#ifndef SL_TRANSLATE_ALIGN_EVIDENCE_H
#define SL_TRANSLATE_ALIGN_EVIDENCE_H

#include "translate/align/features.h"
#include "translate/align/grid.h"

/* Rows are target words and columns source words. */
typedef struct {
    int rows, columns;
    float *attention; /* [rows][columns]; the caller fills it, then calls sl_evidence_update */
    float *strength;  /* [rows][columns]: the geometric mean of a cell's shares of its row and its column */
    struct sl_word_evidence *target, *source;
} sl_evidence;

bool sl_evidence_create(const sl_grid *grid, sl_arena *arena, sl_evidence *evidence);
void sl_evidence_update(sl_evidence *evidence);

void sl_evidence_describe(const sl_evidence *evidence, int row, int column,
                          float *features /* [SL_FEATURES] */);
/* The same, but false for a cell that is too weak to be a link. */
bool sl_evidence_features(const sl_evidence *evidence, int row, int column,
                          float *features /* [SL_FEATURES] */);
float sl_link_chance(const float *weights, const float *features);
/* The two together; 0 for a weak cell. */
float sl_evidence_chance(const sl_evidence *evidence, const float *weights, int row, int column);

/* The one column that is spelled much like the row and like no other row; else -1. */
int sl_evidence_twin(const sl_evidence *evidence, int row);

/* Turns a loss's derivatives by each cell's logit into those by its attention, in place. The features that
 * look at neighbours count as constants. */
void sl_evidence_backward(sl_evidence *evidence, const float *weights, float *derivatives);

#endif
