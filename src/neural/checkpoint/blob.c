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
#include <sys/stat.h>
#include <unistd.h>

enum {
    CHUNK_BYTES = 64 << 10,
    ATTEMPTS = 4,
    LOCK_POLL_MICROSECONDS = 100000,
};

sl_status sl_cannot_write(const char *path, sl_error *error) {
    return sl_fail(error, SL_IO, "cannot write %s: %s; HF_HUB_CACHE chooses where downloads go", path,
                   strerror(errno));
}

sl_status sl_make_parents(const char *path, sl_error *error) {
    for (const char *slash = path; *slash && (slash = strchr(slash + 1, '/'));) {
        sl_path folder = sl_path_of("%.*s", (int)(slash - path), path);
        if (access(folder.text, F_OK) != 0 && mkdir(folder.text, 0777) != 0 && errno != EEXIST)
            return sl_cannot_write(folder.text, error);
    }
    return SL_OK;
}

sl_status sl_blob_verify(const sl_remote *remote, const sl_model_file *blob, const char *checksum,
                         bool *sound, sl_error *error) {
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
                     (size_t)snprintf((char *)chunk, sizeof chunk, "blob %lld", (long long)blob->size) + 1,
                     chunk);
    for (int64_t at = 0; at < blob->size; at += CHUNK_BYTES) {
        size_t length = (size_t)SL_MIN(CHUNK_BYTES, blob->size - at);
        if (!sl_remote_tell(remote, blob->name, 0, 0))
            return sl_fail(error, SL_CANCELLED, "the download was cancelled");
        SL_TRY(sl_model_file_read(blob, at, length, chunk, error));
        hash->update(&state, length, chunk);
    }
    hash->digest(&state, hash->digest_size, chunk);
    base16_encode_update(hex, hash->digest_size, chunk);
    *sound = !strcmp(hex, checksum);
    return SL_OK;
}

/* A cut transfer goes on for as long as it gains ground. */
static sl_status transfer(sl_remote *remote, const sl_remote_file *file, int descriptor, sl_error *error) {
    int64_t most = lseek(descriptor, 0, SEEK_END);
    sl_status status = SL_UNAVAILABLE;
    for (int failures = 0; status == SL_UNAVAILABLE && failures < ATTEMPTS;) {
        usleep((useconds_t)failures * 100000);
        status = sl_remote_get(remote, file, descriptor, error);
        int64_t held = lseek(descriptor, 0, SEEK_END);
        failures = held > most ? 0 : failures + 1;
        most = SL_MAX(most, held);
    }
    return status;
}

/* The fault may lie in what an earlier run left, so a bad checksum earns one fresh start. */
static sl_status fill(sl_remote *remote, const sl_remote_file *file, const char *path, int descriptor,
                      sl_error *error) {
    for (int attempt = 0; attempt < 2; attempt++) {
        bool sound = false;
        SL_TRY(transfer(remote, file, descriptor, error));
        sl_model_file blob = {file->name, descriptor, lseek(descriptor, 0, SEEK_END)};
        SL_TRY(sl_blob_verify(remote, &blob, file->checksum, &sound, error));
        if (sound)
            return fsync(descriptor) == 0 ? SL_OK : sl_cannot_write(path, error);
        if (ftruncate(descriptor, 0) != 0)
            return sl_cannot_write(path, error);
    }
    return sl_fail(error, SL_IO, "%s arrived damaged twice: its checksum is not the hub's", file->name);
}

static sl_status download(sl_remote *remote, const sl_remote_file *file, const char *path, sl_error *error) {
    sl_path partial = sl_path_of("%s.incomplete", path);
    SL_TRY(sl_make_parents(path, error));
    int descriptor = open(partial.text, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return sl_cannot_write(partial.text, error);
    sl_status status = fill(remote, file, partial.text, descriptor, error);
    close(descriptor);
    return status == SL_OK && rename(partial.text, path) != 0 ? sl_cannot_write(path, error) : status;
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

sl_status sl_blob_download(sl_remote *remote, const sl_remote_file *file, const char *path, const char *lock,
                           sl_error *error) {
    SL_TRY(sl_make_parents(lock, error));
    int descriptor = open(lock, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return sl_cannot_write(lock, error);
    sl_status status = wait_for_lock(remote, file->name, descriptor, error);
    if (status == SL_OK && access(path, F_OK) != 0)
        status = download(remote, file, path, error);
    close(descriptor);
    return status;
}
