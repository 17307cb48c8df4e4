/* Rebuilds the cross-attention of every head along one hypothesis. */
#ifndef SL_TRANSLATE_ALIGN_HEADS_H
#define SL_TRANSLATE_ALIGN_HEADS_H

#include "neural/model/model.h"
#include "translate/align/observed.h"

/* Writes one head's weights at one step. */
void sl_all_heads_put(sl_all_heads heads, int step, int head, const float *weights, int length);

/* Rebuilds one layer. `last` is the hypothesis's last position. False when memory runs out. */
bool sl_all_heads_rebuild(sl_all_heads heads, const sl_model *model, const sl_source *source,
                          const sl_position *last, int layer);

#endif
