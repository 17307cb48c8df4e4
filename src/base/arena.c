#include "base/arena.h"

#include "base/numbers.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Under AddressSanitizer each allocation has a block of its own, so that overruns are seen. */
#ifdef __SANITIZE_ADDRESS__
enum {
    FIRST_BLOCK = 0,
    LARGEST_BLOCK = 0
};
#else
enum {
    FIRST_BLOCK = 1 << 10,
    LARGEST_BLOCK = 64 << 10
};
#endif

struct sl_arena_block {
    struct sl_arena_block *next;
    size_t size, used;
    alignas(max_align_t) char bytes[];
};

static struct sl_arena_block *add_block(sl_arena *arena, size_t needed) {
    size_t usual = SL_MIN(SL_MAX(arena->bytes, (size_t)FIRST_BLOCK), (size_t)LARGEST_BLOCK);
    size_t size = SL_MAX(needed, usual), total = sizeof(struct sl_arena_block) + size;
    if (!sl_budget_take(arena->budget, total)) {
        arena->budget->refused = true;
        return NULL;
    }
    struct sl_arena_block *block = malloc(total);
    if (!block) {
        sl_budget_give(arena->budget, total);
        return NULL;
    }
    /* A block that is full at once goes second, so that the first one's room is not lost. */
    struct sl_arena_block **place = needed >= usual && arena->blocks ? &arena->blocks->next : &arena->blocks;
    *block = (struct sl_arena_block){.next = *place, .size = size};
    *place = block;
    arena->bytes += total;
    return block;
}

void *sl_arena_alloc(sl_arena *arena, size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2)
        return NULL;
    size_t needed = SL_ROUND_UP(bytes, alignof(max_align_t));
    struct sl_arena_block *block = arena->blocks;
    if (!block || block->size - block->used < needed)
        block = add_block(arena, needed);
    if (!block)
        return NULL;
    char *start = block->bytes + block->used;
    block->used += needed;
    return memset(start, 0, bytes);
}

char *sl_arena_copy(sl_arena *arena, const void *bytes, size_t length) {
    char *copy = sl_arena_alloc(arena, length + 1, 1);
    return copy && length ? memcpy(copy, bytes, length) : copy;
}

char *sl_arena_printf(sl_arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    char *text = length < 0 ? NULL : sl_arena_alloc(arena, (size_t)length + 1, 1);
    if (text) {
        va_start(arguments, format);
        vsnprintf(text, (size_t)length + 1, format, arguments);
        va_end(arguments);
    }
    return text;
}

void sl_arena_free(sl_arena *arena) {
    while (arena->blocks) {
        struct sl_arena_block *next = arena->blocks->next;
        free(arena->blocks);
        arena->blocks = next;
    }
    sl_budget_give(arena->budget, arena->bytes);
    arena->bytes = 0;
}
