/* A temporary folder for a test that writes or changes a model's files. Any failure fails the test. */
#ifndef SL_TESTS_SCRATCH_H
#define SL_TESTS_SCRATCH_H

#include "base/buffer.h"

/* An empty folder, in place of the last one. It is removed at exit. */
const char *sl_scratch_create(void);
/* The same, holding the files of a folder under tests/fixtures. */
const char *sl_scratch_copy(const char *fixture);

void sl_scratch_write(const char *name, const void *bytes, size_t length);
void sl_scratch_remove(const char *name);
/* Sets `fields`, a JSON object written with single quotes, in a JSON file that may be new. */
void sl_scratch_patch(const char *name, const char *fields);

/* The caller frees the buffer. */
sl_buffer sl_test_read(const char *path);

#endif
