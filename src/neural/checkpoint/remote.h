/* The HTTP requests of a download: for the files of a repository on the hub, or for plain addresses. */
#ifndef SL_NEURAL_CHECKPOINT_REMOTE_H
#define SL_NEURAL_CHECKPOINT_REMOTE_H

#include "neural/checkpoint/files.h"
#include "searchlight/model.h"

#include <curl/curl.h>

typedef struct {
    const char *repository; /* NULL: each file has its own `url` */
    sl_path endpoint;
    char token[512]; /* goes to the endpoint's own scheme, host and port only; may be empty */
    sl_download_progress *progress;
    void *user;
    CURL *curl; /* made at the first request */
} sl_remote;

/* The commit and the checksum have been checked to be hex, so they can stand in a path. */
typedef struct {
    const char *name, *url;
    bool exists;
    char commit[41]; /* may be empty when the file does not exist */
    char checksum[65];
    int64_t size; /* -1: not told */
    int64_t most; /* the limit on a file at a `url` */
} sl_remote_file;

bool sl_is_hex(const char *text, size_t length);

/* The address of `path` below `base`, which may be relative to the address `origin`. */
sl_status sl_remote_join(const char *origin, const char *base, const char *path, sl_path *url,
                         sl_error *error);

/* False when the caller wants to stop. A total of 0 only asks. */
bool sl_remote_tell(const sl_remote *remote, const char *file, int64_t done, int64_t total);
/* SL_UNAVAILABLE when the hub cannot be reached or is failing. */
sl_status sl_remote_ask(sl_remote *remote, const char *revision, const char *name, sl_remote_file *file,
                        sl_error *error);
/* Appends what the open file still lacks. SL_UNAVAILABLE when the transfer was cut. */
sl_status sl_remote_get(sl_remote *remote, const sl_remote_file *file, int descriptor, sl_error *error);
void sl_remote_close(sl_remote *remote);

#endif
