#include "neural/nn/store.h"

#include "base/numbers.h"

#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

enum {
    HUGE_PAGE = 2 << 20,
    REGION = 64 << 20
};

/* Pages that are never touched cost nothing, so a region's unused end is free. */
typedef struct region {
    struct region *next;
    void *mapping;
    size_t mapped;
    char *room, *end;
} region;

struct sl_store {
    region *regions;
    size_t bytes;
};

sl_store *sl_store_create(void) {
    return calloc(1, sizeof(sl_store));
}

void sl_store_free(sl_store *store) {
    while (store && store->regions) {
        region *next = store->regions->next;
        munmap(store->regions->mapping, store->regions->mapped);
        free(store->regions);
        store->regions = next;
    }
    free(store);
}

size_t sl_store_bytes(const sl_store *store) {
    return store->bytes;
}

static region *add_region(sl_store *store, size_t bytes) {
    size_t size = SL_ROUND_UP(SL_MAX(bytes, (size_t)REGION), HUGE_PAGE), mapped = size + HUGE_PAGE;
    region *added = malloc(sizeof *added);
    char *mapping =
        added ? mmap(NULL, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) : MAP_FAILED;
    if (mapping == MAP_FAILED) {
        free(added);
        return NULL;
    }
    char *start = mapping + (-(uintptr_t)mapping & (HUGE_PAGE - 1));
    madvise(start, size, MADV_HUGEPAGE);
    *added = (region){store->regions, mapping, mapped, start, start + size};
    return store->regions = added;
}

void *sl_store_alloc(sl_store *store, size_t bytes) {
    bytes = SL_ROUND_UP(bytes, 64);
    region *from = store->regions;
    if (!from || (size_t)(from->end - from->room) < bytes)
        from = add_region(store, bytes);
    if (!from)
        return NULL;
    store->bytes += bytes;
    from->room += bytes;
    return from->room - bytes;
}
