/* The hub's side of a download: HTTP requests for one repository's files. */
#ifndef SL_NEURAL_CHECKPOINT_REMOTE_H
#define SL_NEURAL_CHECKPOINT_REMOTE_H

#include "neural/checkpoint/files.h"
#include "searchlight/model.h"

#include <curl/curl.h>

typedef struct {
    const char *repository;
    sl_path endpoint;
    char token[512]; /* goes to the endpoint's own scheme, host and port only; may be empty */
    sl_download_progress *progress;
    void *user;
    CURL *curl; /* made at the first request */
} sl_remote;

/* The commit and the checksum have been checked to be hex, so they can stand in a path. */
typedef struct {
    const char *name;
    bool exists;
    char commit[41]; /* may be empty when the file does not exist */
    char checksum[65];
    int64_t size; /* -1: not told */
} sl_remote_file;

bool sl_is_hex(const char *text, size_t length);

/* False when the caller wants to stop. A total of 0 only asks. */
bool sl_remote_tell(const sl_remote *remote, const char *file, int64_t done, int64_t total);
/* SL_UNAVAILABLE when the hub cannot be reached or is failing. */
sl_status sl_remote_ask(sl_remote *remote, const char *revision, const char *name, sl_remote_file *file,
                        sl_error *error);
/* Appends what the open file still lacks. SL_UNAVAILABLE when the transfer was cut. */
sl_status sl_remote_get(sl_remote *remote, const sl_remote_file *file, int descriptor, sl_error *error);
void sl_remote_close(sl_remote *remote);

#endif
