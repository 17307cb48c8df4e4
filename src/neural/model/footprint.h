/* Upper estimates of the memory that a model will hold once it is loaded. */
#ifndef SL_NEURAL_MODEL_FOOTPRINT_H
#define SL_NEURAL_MODEL_FOOTPRINT_H

#include "neural/model/checkpoint.h"

/* From the sizes of the files alone. */
sl_status sl_footprint_of_firefox(const sl_checkpoint *files, sl_precision precision, size_t *bytes,
                                  sl_error *error);
/* Of a model that has its tokenizers and all of its network but the matrices, which take `matrix_bytes`. */
size_t sl_footprint_of_rehearsal(const sl_model *model, size_t matrix_bytes);

#endif
