/* The registry's state, and the rules for who may run a model and which model gives way. The caller holds the
 * lock. */
#ifndef SL_ENGINE_REGISTRY_SHELF_H
#define SL_ENGINE_REGISTRY_SHELF_H

#include "engine/registry/lease.h"

typedef TAILQ_HEAD(, sl_lease) sl_leases;

typedef struct {
    sl_resident *resident; /* NULL: not loaded */
    size_t bytes;          /* what it takes of the shelf when loaded; 0 for a model that is the caller's */
    int leases;
    int elders; /* while the shelf drains: its leases from before that began */
    uint64_t last_use;
    sl_model_info known;
    char revision[48]; /* for `known`, where only the weights tell it */
} sl_shelf_entry;

typedef struct {
    sl_shelf_entry *entries;
    int count;
    size_t used, limit;
    sl_leases waiting;
    uint64_t clock;       /* counts grants and releases */
    uint64_t drain_start; /* by that clock; 0: it is not draining */
    size_t drain_bytes;   /* the room that it drains for */
} sl_shelf;

/* False when the lease must wait. */
bool sl_shelf_grant(sl_shelf *shelf, sl_lease *lease);
void sl_shelf_release(sl_shelf *shelf, sl_lease *lease);

/* Moves to `over` the waiting leases that can now be granted, and those that have given up. */
void sl_shelf_settle(sl_shelf *shelf, double now, sl_leases *over);
/* Moves to `over` all that wait for that model, with the reason. */
void sl_shelf_refuse(sl_shelf *shelf, int model, const sl_error *error, sl_leases *over);

/* The model to load for the lease that has waited longest; -1: none. */
int sl_shelf_wanted(const sl_shelf *shelf);
/* Takes off the model that has been idle longest, if the idle ones together can make room for `bytes`. */
sl_resident *sl_shelf_evict(sl_shelf *shelf, size_t bytes);

/* Steady traffic could keep every model in use for ever. While the shelf drains, a model grants no more
 * leases once those that it had at the start are over, so that one soon falls idle; but a model that a long
 * document holds anyway goes on serving short requests, and so do all while the room that
 * `bytes` need cannot be had without such a model. */
void sl_shelf_drain(sl_shelf *shelf, size_t bytes);

#endif
