/* A file's bytes in the hub cache, named by their checksum. */
#ifndef SL_NEURAL_CHECKPOINT_BLOB_H
#define SL_NEURAL_CHECKPOINT_BLOB_H

#include "neural/checkpoint/remote.h"

/* Fails with errno as the cause. */
sl_status sl_cannot_write(const char *path, sl_error *error);
/* Makes the folders that lead to `path`. */
sl_status sl_make_parents(const char *path, sl_error *error);

/* A checksum of 64 digits is a SHA-256, and one of 40 is git's SHA-1 of a blob. */
sl_status sl_blob_verify(const sl_remote *remote, const sl_model_file *blob, const char *checksum,
                         bool *sound, sl_error *error);
/* Brings `file` to `path` while holding `lock`. What a failure leaves is resumed the next time. */
sl_status sl_blob_download(sl_remote *remote, const sl_remote_file *file, const char *path, const char *lock,
                           sl_error *error);

#endif
