/* Unpacking a model's gzipped files. */
#ifndef SL_NEURAL_CHECKPOINT_GZIP_H
#define SL_NEURAL_CHECKPOINT_GZIP_H

#include "neural/checkpoint/files.h"

bool sl_is_gzipped(const sl_model_file *file);
/* The size that the file says it unpacks to, or its own if it is not gzipped. */
int64_t sl_gzip_stated_size(const sl_model_file *file);
/* Writes the unpacked bytes to `descriptor`, and refuses a file that gives more than `stated`. */
sl_status sl_gzip_unpack(const sl_model_file *file, int64_t stated, int descriptor, sl_error *error);
/* As sl_model_file_open, but a gzipped file is unpacked into memory. Either has at most `most` bytes. */
sl_status sl_gzip_open(const char *folder, const char *name, int64_t most, sl_model_file *file,
                       sl_error *error);

#endif
