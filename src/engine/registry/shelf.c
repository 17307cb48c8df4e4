#include "engine/registry/shelf.h"

/* Until this holds, keeping requests from those models would bring the load no nearer. */
static bool can_make_room_without_elders(const sl_shelf *shelf) {
    size_t room = shelf->limit - shelf->used;
    for (const sl_shelf_entry *entry = shelf->entries; entry < shelf->entries + shelf->count; entry++)
        room += entry->resident && !entry->elders ? entry->bytes : 0;
    return room >= shelf->drain_bytes;
}

bool sl_shelf_grant(sl_shelf *shelf, sl_lease *lease) {
    sl_shelf_entry *entry = &shelf->entries[lease->model];
    if (!entry->resident ||
        (shelf->drain_start && entry->bytes && !entry->elders && can_make_room_without_elders(shelf)))
        return false;
    entry->leases++;
    entry->resident->references++;
    lease->resident = entry->resident;
    lease->number = ++shelf->clock;
    return true;
}

void sl_shelf_release(sl_shelf *shelf, sl_lease *lease) {
    sl_shelf_entry *entry = &shelf->entries[lease->model];
    entry->leases--;
    entry->elders -= lease->number < shelf->drain_start;
    entry->last_use = ++shelf->clock;
    lease->number = 0;
}

static void end_wait(sl_shelf *shelf, sl_lease *lease, sl_leases *over) {
    TAILQ_REMOVE(&shelf->waiting, lease, link);
    TAILQ_INSERT_TAIL(over, lease, link);
}

void sl_shelf_settle(sl_shelf *shelf, double now, sl_leases *over) {
    for (sl_lease *lease = TAILQ_FIRST(&shelf->waiting), *next; lease; lease = next) {
        next = TAILQ_NEXT(lease, link);
        if (*lease->unwanted || now > lease->deadline || sl_shelf_grant(shelf, lease))
            end_wait(shelf, lease, over);
    }
}

void sl_shelf_refuse(sl_shelf *shelf, int model, const sl_error *error, sl_leases *over) {
    for (sl_lease *lease = TAILQ_FIRST(&shelf->waiting), *next; lease; lease = next) {
        next = TAILQ_NEXT(lease, link);
        if (lease->model != model)
            continue;
        lease->error = *error;
        end_wait(shelf, lease, over);
    }
}

int sl_shelf_wanted(const sl_shelf *shelf) {
    const sl_lease *lease;
    TAILQ_FOREACH(lease, &shelf->waiting, link) {
        if (!shelf->entries[lease->model].resident)
            return lease->model;
    }
    return -1;
}

sl_resident *sl_shelf_evict(sl_shelf *shelf, size_t bytes) {
    sl_shelf_entry *oldest = NULL;
    size_t room = shelf->limit - shelf->used;
    for (sl_shelf_entry *entry = shelf->entries; entry < shelf->entries + shelf->count; entry++) {
        if (!entry->resident || !entry->bytes || entry->leases)
            continue;
        room += entry->bytes;
        if (!oldest || entry->last_use < oldest->last_use)
            oldest = entry;
    }
    if (!oldest || room < bytes)
        return NULL;
    sl_resident *resident = oldest->resident;
    oldest->resident = NULL;
    shelf->used -= oldest->bytes;
    return resident;
}

void sl_shelf_drain(sl_shelf *shelf, size_t bytes) {
    shelf->drain_bytes = bytes;
    if (shelf->drain_start)
        return;
    shelf->drain_start = ++shelf->clock;
    for (int at = 0; at < shelf->count; at++)
        shelf->entries[at].elders = shelf->entries[at].leases;
}
