/* The models that an engine serves, and which of them are in memory.
 * A job runs a model under a lease. One thread loads outlines for the leases that wait, in their order of
 * arrival, and makes room by dropping the model that has been idle longest.
 * Any thread may call it. Nothing is loaded, freed or called back under its lock. */
#ifndef SL_ENGINE_REGISTRY_REGISTRY_H
#define SL_ENGINE_REGISTRY_REGISTRY_H

#include "engine/registry/lease.h"
#include "searchlight/engine.h"

typedef struct sl_registry sl_registry;

/* The models are borrowed. The caller frees `*registry`, even after a failure. */
sl_status sl_registry_create(sl_model *const *models, int count, const sl_engine_options *options,
                             sl_registry **registry, sl_error *error);
/* No lease may be held or waiting. */
void sl_registry_free(sl_registry *registry);

typedef struct {
    const sl_model *const *list;
    int count;
} sl_models;

/* As they were given, outlines included. They never change. */
sl_models sl_registry_models(const sl_registry *registry);
bool sl_registry_describe(sl_registry *registry, int index, sl_model_info *info);
void sl_registry_count(sl_registry *registry, sl_engine_counters *counters);

/* True when it is granted at once. Otherwise `settled` comes exactly once, perhaps before this returns. */
bool sl_registry_acquire(sl_registry *registry, sl_lease *lease);
/* Lets the weights go. Harmless for a lease that holds none. */
void sl_registry_release(sl_registry *registry, sl_lease *lease);
/* Settles the leases that wait and are no longer wanted. */
void sl_registry_sweep(sl_registry *registry);

#endif
