/* Runs a batch on a team. A small one is run together, each member reading a share of the weights; a
 * large one is divided, so that no member waits for another or reads what another wrote. The bits are
 * the same either way. Each function is false when scratch memory runs out. */
#ifndef SL_NEURAL_MODEL_BATCH_H
#define SL_NEURAL_MODEL_BATCH_H

#include "neural/model/model.h"

bool sl_model_encode(const sl_model *model, sl_workspace *workspace, sl_source *const *sources, int count);
bool sl_model_step(const sl_model *model, sl_workspace *workspace, const sl_row *rows, int count);

#endif
