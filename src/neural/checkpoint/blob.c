#include "neural/checkpoint/blob.h"

#include "base/numbers.h"

#include <errno.h>
#include <fcntl.h>
#include <nettle/base16.h>
#include <nettle/nettle-meta.h>
#include <nettle/sha1.h>
#include <nettle/sha2.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

enum {
    CHUNK_BYTES = 64 << 10,
    ATTEMPTS = 4,
    LOCK_POLL_MICROSECONDS = 100000,
};

sl_status sl_blob_verify(const sl_remote *remote, const sl_model_file *file, const char *checksum,
                         sl_error *error) {
    const struct nettle_hash *hash = strlen(checksum) == 64 ? &nettle_sha256 : &nettle_sha1;
    union {
        struct sha1_ctx sha1;
        struct sha256_ctx sha256;
    } state;
    uint8_t chunk[CHUNK_BYTES];
    char hex[65] = "";
    hash->init(&state);
    if (hash == &nettle_sha1)
        hash->update(&state,
                     (size_t)snprintf((char *)chunk, sizeof chunk, "blob %lld", (long long)file->size) + 1,
                     chunk);
    for (int64_t at = 0; at < file->size; at += CHUNK_BYTES) {
        size_t length = (size_t)SL_MIN(CHUNK_BYTES, file->size - at);
        if (!sl_remote_tell(remote, file->name, 0, 0))
            return sl_fail(error, SL_CANCELLED, "the download was cancelled");
        SL_TRY(sl_model_file_read(file, at, length, chunk, error));
        hash->update(&state, length, chunk);
    }
    hash->digest(&state, hash->digest_size, chunk);
    base16_encode_update(hex, hash->digest_size, chunk);
    return strcmp(hex, checksum) == 0
               ? SL_OK
               : sl_fail(error, SL_BAD_MODEL, "%s does not match its checksum", file->name);
}

sl_status sl_blob_keep(int descriptor, const char *from, const char *path, sl_error *error) {
    return fsync(descriptor) == 0 && rename(from, path) == 0 ? SL_OK : sl_cannot_write(path, error);
}

sl_status sl_blob_transfer(sl_remote *remote, const sl_remote_file *file, int descriptor, int attempts,
                           sl_error *error) {
    int64_t most = lseek(descriptor, 0, SEEK_END);
    sl_status status = SL_UNAVAILABLE;
    for (int failures = 0; status == SL_UNAVAILABLE && failures < attempts;) {
        usleep((useconds_t)failures * 100000);
        status = sl_remote_get(remote, file, descriptor, error);
        int64_t held = lseek(descriptor, 0, SEEK_END);
        failures = held > most ? 0 : failures + 1;
        most = SL_MAX(most, held);
    }
    return status;
}

/* The fault may lie in what an earlier run left, so a bad checksum earns one fresh start. */
static sl_status fill(sl_remote *remote, const sl_remote_file *file, const sl_blob *blob, const char *partial,
                      int descriptor, sl_error *error) {
    for (int attempt = 0; attempt < 2; attempt++) {
        sl_status status = sl_blob_transfer(remote, file, descriptor, ATTEMPTS, error);
        sl_model_file arrived = {file->name, descriptor, lseek(descriptor, 0, SEEK_END)};
        if (status == SL_OK)
            status = blob->install(blob->user, remote, &arrived, partial, blob->path.text, error);
        if (status != SL_BAD_MODEL)
            return status;
        if (ftruncate(descriptor, 0) != 0)
            return sl_cannot_write(partial, error);
    }
    return sl_fail(error, SL_IO, "%s, and a second download was no better", error->detail);
}

static sl_status download(sl_remote *remote, const sl_remote_file *file, const sl_blob *blob,
                          sl_error *error) {
    sl_path partial = sl_path_of("%s.incomplete", blob->path.text);
    SL_TRY(sl_make_parents(partial.text, error));
    int descriptor = open(partial.text, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return sl_cannot_write(partial.text, error);
    sl_status status = fill(remote, file, blob, partial.text, descriptor, error);
    close(descriptor);
    return status;
}

/* On a file system without locks the checksum is the only guard. */
static sl_status wait_for_lock(const sl_remote *remote, const char *name, int descriptor, sl_error *error) {
    while (flock(descriptor, LOCK_EX | LOCK_NB) != 0 && (errno == EWOULDBLOCK || errno == EINTR)) {
        if (!sl_remote_tell(remote, name, 0, 0))
            return sl_fail(error, SL_CANCELLED, "the download was cancelled");
        usleep(LOCK_POLL_MICROSECONDS);
    }
    return SL_OK;
}

sl_status sl_blob_download(sl_remote *remote, const sl_remote_file *file, const sl_blob *blob,
                           sl_error *error) {
    const char *lock = blob->lock.text;
    SL_TRY(sl_make_parents(lock, error));
    int descriptor = open(lock, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return sl_cannot_write(lock, error);
    sl_status status = wait_for_lock(remote, file->name, descriptor, error);
    if (status == SL_OK && access(blob->path.text, F_OK) != 0)
        status = download(remote, file, blob, error);
    close(descriptor);
    return status;
}
