/* Bytes that grow at the end. A zeroed buffer is empty. A failure sticks, so that a writer may
 * append many times and look at `failed` once. */
#ifndef SL_BASE_BUFFER_H
#define SL_BASE_BUFFER_H

#include "base/budget.h"
#include "searchlight/types.h"

typedef struct {
    char *bytes; /* NULL until something is appended; then a NUL follows `length` */
    size_t length, capacity;
    size_t ceiling; /* the most it may hold; 0: 1 GiB */
    bool failed;
    sl_budget *budget; /* charged with its capacity; may be NULL */
} sl_buffer;

/* Room for `bytes` more, or NULL. Write there, then say with sl_buffer_commit how much was used. */
char *sl_buffer_reserve(sl_buffer *buffer, size_t bytes);
void sl_buffer_commit(sl_buffer *buffer, size_t bytes);

bool sl_buffer_append(sl_buffer *buffer, const void *bytes, size_t length);
bool sl_buffer_puts(sl_buffer *buffer, const char *text);
bool sl_buffer_printf(sl_buffer *buffer, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Leaves it empty and usable. */
void sl_buffer_free(sl_buffer *buffer);

#endif
