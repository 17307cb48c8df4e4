/* A folder whose files live in memory, behind links, so that a fuzzer can rewrite them fast. */
#ifndef SL_TESTS_MODEL_FOLDER_H
#define SL_TESTS_MODEL_FOLDER_H

#include "neural/checkpoint/files.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static char folder[] = "/tmp/searchlight-fuzz-XXXXXX";
static const char *file_names[2];
static int file_count;

static void remove_folder(void) {
    for (int i = 0; i < file_count; i++)
        unlink(sl_path_of("%s/%s", folder, file_names[i]).text);
    rmdir(folder);
}

/* Gives its descriptor. */
static int add_file(const char *name) {
    int descriptor = memfd_create(name, 0);
    if (descriptor < 0 || (!file_count && (!mkdtemp(folder) || atexit(remove_folder) != 0)) ||
        symlink(sl_path_of("/proc/self/fd/%d", descriptor).text, sl_path_of("%s/%s", folder, name).text) != 0)
        abort();
    file_names[file_count++] = name;
    return descriptor;
}

static void rewrite_file(int descriptor, const void *data, size_t size) {
    if (ftruncate(descriptor, 0) != 0 || pwrite(descriptor, data, size, 0) != (ssize_t)size)
        abort();
}

#endif
