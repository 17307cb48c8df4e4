/* A model's own generation settings, as transformers 4.57 takes them. Each is honoured or refused. */
#ifndef SL_NEURAL_MODEL_GENERATION_H
#define SL_NEURAL_MODEL_GENERATION_H

#include "neural/model/family.h"

/* Fills model->generation and the defaults in its info. The network must be loaded. */
sl_status sl_generation_load(const char *folder, const sl_family *family, sl_config *config,
                             const sl_load_options *options, sl_model *model, sl_error *error);
/* Refuses a name that ignoring would not affect. */
sl_status sl_generation_check_ignored(const sl_load_options *options, sl_error *error);

#endif
