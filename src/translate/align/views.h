/* Every head's attention over a sentence pair, pooled into words on demand.
 * A view is one head, shifted or not: view shift * heads + layer * heads in a layer + head. */
#ifndef SL_TRANSLATE_ALIGN_VIEWS_H
#define SL_TRANSLATE_ALIGN_VIEWS_H

#include "translate/align/grid.h"
#include "translate/align/observed.h"

typedef struct {
    const sl_grid *grid;
    sl_all_heads heads;
    int count;            /* twice the heads */
    float *row_totals;    /* [target words][count]: the attention that falls on the source's words */
    float *column_totals; /* [source words][count] */
} sl_views;

/* The grid and the heads are borrowed. False when memory runs out. */
bool sl_views_create(const sl_grid *grid, sl_all_heads heads, sl_arena *arena, sl_views *views);

/* One pair of words in every view, [count], pooled as sl_grid_pool does. */
void sl_views_pool(const sl_views *views, int row, int column, float *attention);
/* The same, with the geometric mean of the pair's shares of its row and of its column. */
void sl_views_read(const sl_views *views, int row, int column, float *attention, float *shares);

/* Every pair of words in one mixture of the views, which is [count]. False when memory runs out. */
bool sl_views_mix(const sl_views *views, const float *mixture, sl_arena *arena, float *words);

#endif
