/* Bringing one file into the cache: locked, resumed and checked. */
#ifndef SL_NEURAL_CHECKPOINT_BLOB_H
#define SL_NEURAL_CHECKPOINT_BLOB_H

#include "neural/checkpoint/cache.h"
#include "neural/checkpoint/remote.h"

/* Checks what has arrived, and puts the file at `path`. SL_BAD_MODEL when it arrived damaged. */
typedef sl_status sl_blob_install(const void *user, const sl_remote *remote, const sl_model_file *arrived,
                                  const char *arrived_path, const char *path, sl_error *error);

typedef struct {
    sl_path path, lock;
    sl_blob_install *install;
    const void *user;
} sl_blob;

/* SL_BAD_MODEL unless it has the checksum: of 64 digits, a SHA-256; of 40, git's SHA-1 of a blob. */
sl_status sl_blob_verify(const sl_remote *remote, const sl_model_file *file, const char *checksum,
                         sl_error *error);
/* Gives the open file at `from` its lasting name, once it is on the disk. */
sl_status sl_blob_keep(int descriptor, const char *from, const char *path, sl_error *error);
/* Appends what the open file lacks. A cut transfer goes on for as long as it gains ground, and ends after
 * `attempts` that do not. */
sl_status sl_blob_transfer(sl_remote *remote, const sl_remote_file *file, int descriptor, int attempts,
                           sl_error *error);
/* Does nothing if the blob's path exists. What a failure leaves is resumed the next time. */
sl_status sl_blob_download(sl_remote *remote, const sl_remote_file *file, const sl_blob *blob,
                           sl_error *error);

#endif
