#include "allocator.h"

#include <dirent.h>
#include <errno.h>
#include <stdatomic.h>
#include <stddef.h>
#include <sys/mman.h>

#define WRAP(type, name, ...)                                                                                \
    type real_##name(__VA_ARGS__) __asm__("__real_" #name);                                                  \
    type wrap_##name(__VA_ARGS__) __asm__("__wrap_" #name);                                                  \
    type wrap_##name(__VA_ARGS__)

typedef int entry_filter(const struct dirent *);
typedef int entry_order(const struct dirent **, const struct dirent **);

_Noreturn void throw_bad_alloc(void) __asm__("_ZSt17__throw_bad_allocv");

static atomic_long countdown, live;

void sl_allocator_arm(long nth) {
    countdown = nth;
}

bool sl_allocator_disarm(void) {
    return atomic_exchange(&countdown, 0) <= 0;
}

long sl_allocator_live(void) {
    return live;
}

static bool fails(void) {
    if (--countdown != 0)
        return false;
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
