/* Opening and reading the files of a model, none of which is trusted. */
#ifndef SL_NEURAL_CHECKPOINT_FILES_H
#define SL_NEURAL_CHECKPOINT_FILES_H

#include "base/status.h"

#include <jansson.h>
#include <limits.h>

typedef struct {
    char text[PATH_MAX];
} sl_path;

/* Empty, which names no file, when it would be too long. */
sl_path sl_path_of(const char *format, ...) __attribute__((format(printf, 1, 2)));

typedef struct {
    const char *name; /* borrowed; for messages */
    int descriptor;
    int64_t size;
} sl_model_file;

bool sl_folder_has(const char *folder, const char *name);
/* The caller closes the descriptor, which is -1 after a failure. */
sl_status sl_model_file_open(const char *folder, const char *name, sl_model_file *file, sl_error *error);
/* Exactly `length` bytes. */
sl_status sl_model_file_read(const sl_model_file *file, int64_t offset, size_t length, void *out,
                             sl_error *error);
/* False, with errno set, unless all was written. */
bool sl_write_all(int descriptor, const void *bytes, size_t length);
/* A JSON object, in which every number is a real: Python writes integers of any size. */
sl_status sl_model_file_object(const sl_model_file *file, json_t **root, sl_error *error);
/* The same, by name. `*root` is NULL after a failure. */
sl_status sl_model_file_json(const char *folder, const char *name, json_t **root, sl_error *error);

#endif
