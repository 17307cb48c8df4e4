/* The files of one folder, open for loading, whether transformers or Marian wrote them. */
#ifndef SL_NEURAL_MODEL_CHECKPOINT_H
#define SL_NEURAL_MODEL_CHECKPOINT_H

#include "neural/checkpoint/firefox.h"
#include "neural/model/family.h"

/* Zeroed at first. */
typedef struct {
    const char *folder; /* borrowed */
    const sl_family *family;
    sl_config config, tokenizer_config;
    sl_firefox_files firefox; /* for that family */
    sl_weights *weights;
} sl_checkpoint;

/* True when the folder looks like a model's. */
bool sl_checkpoint_is_in(const char *folder);
/* Finds the family, reading as little as it can. */
sl_status sl_checkpoint_identify(const char *folder, sl_checkpoint *files, sl_error *error);
/* Then opens the weights, and has the config ready. */
sl_status sl_checkpoint_open(sl_checkpoint *files, sl_error *error);
sl_status sl_checkpoint_load_tokenizers(const sl_checkpoint *files, sl_model *model, sl_error *error);
/* Says which directions the model offers and what goes around a text. */
sl_status sl_checkpoint_frame(sl_checkpoint *files, sl_model *model, sl_error *error);
/* Also after a failure. */
void sl_checkpoint_close(sl_checkpoint *files);

#endif
