/* Many allocations that are freed together. A zeroed arena is empty. One thread at a time. */
#ifndef SL_BASE_ARENA_H
#define SL_BASE_ARENA_H

#include "base/budget.h"
#include "searchlight/types.h"

typedef struct {
    struct sl_arena_block *blocks;
    size_t bytes;      /* held from the system */
    sl_budget *budget; /* charged with them; may be NULL */
} sl_arena;

/* Zeroed and aligned for any type; NULL when memory or the budget runs out. A count of 0 is fine. */
void *sl_arena_alloc(sl_arena *arena, size_t count, size_t size);
#define SL_NEW(arena, type, count) ((type *)sl_arena_alloc(arena, (size_t)(count), sizeof(type)))

/* A copy with a NUL after it. */
char *sl_arena_copy(sl_arena *arena, const void *bytes, size_t length);
char *sl_arena_printf(sl_arena *arena, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Leaves it empty and usable. */
void sl_arena_free(sl_arena *arena);

#endif
