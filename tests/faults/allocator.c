#include "allocator.h"

#include <dirent.h>
#include <errno.h>
#include <execinfo.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/mman.h>

#define WRAP(type, name, ...)                                                                                \
    type real_##name(__VA_ARGS__) __asm__("__real_" #name);                                                  \
    type wrap_##name(__VA_ARGS__) __asm__("__wrap_" #name);                                                  \
    type wrap_##name(__VA_ARGS__)

typedef int entry_filter(const struct dirent *);
typedef int entry_order(const struct dirent **, const struct dirent **);

_Noreturn void throw_bad_alloc(void) __asm__("_ZSt17__throw_bad_allocv");

enum {
    MOST_FRAMES = 10,
    MOST_STACKS = 1 << 17
};

static atomic_long countdown, live;
static atomic_bool by_stack;
static _Atomic uint64_t failed_stacks[MOST_STACKS];

void sl_allocator_arm(long nth) {
    countdown = by_stack ? nth > 0 : nth;
}

void sl_allocator_fail_each_stack_once(void) {
    by_stack = true;
}

/* Its place in the table, which holds 0 until it has failed. */
static _Atomic uint64_t *find_stack(uint64_t *hash) {
    void *frames[MOST_FRAMES];
    *hash = 1;
    for (int count = backtrace(frames, MOST_FRAMES); count--;)
        *hash = (*hash ^ (uintptr_t)frames[count]) * 0x9e3779b97f4a7c15U | 1;
    size_t at = (*hash >> 32) % MOST_STACKS;
    while (failed_stacks[at] && failed_stacks[at] != *hash)
        at = (at + 1) % MOST_STACKS;
    return &failed_stacks[at];
}

bool sl_allocator_disarm(void) {
    return atomic_exchange(&countdown, 0) <= 0;
}

long sl_allocator_live(void) {
    return live;
}

static bool fails(void) {
    uint64_t hash = 0;
    _Atomic uint64_t *stack = by_stack && countdown > 0 ? find_stack(&hash) : NULL;
    if ((by_stack && (!stack || *stack)) || --countdown != 0)
        return false;
    if (stack)
        *stack = hash;
    errno = ENOMEM;
    return true;
}

static void *counted(void *block) {
    live += block != NULL;
    return block;
}

WRAP(void *, malloc, size_t size) {
    return fails() ? NULL : counted(real_malloc(size));
}

WRAP(void *, calloc, size_t count, size_t size) {
    return fails() ? NULL : counted(real_calloc(count, size));
}

WRAP(void *, realloc, void *block, size_t size) {
    return fails() ? NULL : block ? real_realloc(block, size) : counted(real_realloc(NULL, size));
}

WRAP(void *, aligned_alloc, size_t alignment, size_t size) {
    return fails() ? NULL : counted(real_aligned_alloc(alignment, size));
}

WRAP(char *, strdup, const char *text) {
    return fails() ? NULL : counted(real_strdup(text));
}

WRAP(int, scandir, const char *folder, struct dirent ***entries, entry_filter *filter, entry_order *order) {
    int count = fails() ? -1 : real_scandir(folder, entries, filter, order);
    live += count > 0 ? count + 1 : 0;
    return count;
}

WRAP(void, free, void *block) {
    live -= block != NULL;
    real_free(block);
}

WRAP(void *, mmap, void *address, size_t size, int protection, int flags, int file, off_t offset) {
    void *mapping = fails() ? MAP_FAILED : real_mmap(address, size, protection, flags, file, offset);
    live += mapping != MAP_FAILED;
    return mapping;
}

WRAP(int, munmap, void *mapping, size_t size) {
    live--;
    return real_munmap(mapping, size);
}

/* operator new. Its blocks may be freed inside libstdc++, so only a sanitizer can count them. */
WRAP(void *, _Znwm, size_t size) {
    if (fails())
        throw_bad_alloc();
    return real__Znwm(size);
}
