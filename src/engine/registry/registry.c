#include "engine/registry/registry.h"

#include "base/clock.h"
#include "base/machine.h"
#include "base/status.h"
#include "engine/registry/shelf.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PATIENCE_SECONDS 1.0 /* that a load waits for room before the shelf drains */
#define WATCH_SECONDS 0.1    /* between looks at the deadlines of those who wait */

struct sl_registry {
    const sl_model **models;
    sl_resident_options options;
    sl_arena arena;
    pthread_t loader;
    bool has_loader;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    sl_shelf shelf;
    int64_t loads;
    bool closing;
};

static void unlock_and_tell(sl_registry *registry, sl_leases *over) {
    pthread_mutex_unlock(&registry->lock);
    for (sl_lease *first; (first = TAILQ_FIRST(over));) {
        TAILQ_REMOVE(over, first, link);
        first->settled(first);
    }
}

static void settle_and_unlock(sl_registry *registry) {
    sl_leases over = TAILQ_HEAD_INITIALIZER(over);
    sl_shelf_settle(&registry->shelf, sl_now(), &over);
    unlock_and_tell(registry, &over);
}

void sl_registry_sweep(sl_registry *registry) {
    pthread_mutex_lock(&registry->lock);
    settle_and_unlock(registry);
}

/* A load asks often whether to go on, which is when those who wait can give up. */
static bool watch_load(void *user, const char *file, int64_t done, int64_t total) {
    (void)file, (void)done, (void)total;
    sl_registry *registry = user;
    pthread_mutex_lock(&registry->lock);
    bool goes_on = !registry->closing;
    settle_and_unlock(registry);
    return goes_on;
}

/* Keeps the loaded model's numbers, with strings that outlive it. */
static void remember(sl_shelf_entry *entry, const sl_model_info *outline) {
    if (!entry->known.is_outline)
        return;
    sl_model_info *known = &entry->known;
    *known = entry->resident->model->info;
    snprintf(entry->revision, sizeof entry->revision, "%s", known->revision);
    known->revision = entry->revision;
    known->directions = outline->directions;
    known->direction_count = outline->direction_count;
    known->languages = outline->languages;
    known->language_count = outline->language_count;
}

/* These two let go of the lock while they work. */

static void load(sl_registry *registry, int model) {
    sl_shelf *shelf = &registry->shelf;
    sl_shelf_entry *entry = &shelf->entries[model];
    shelf->used += entry->bytes;
    shelf->drain_start = 0;
    settle_and_unlock(registry);
    sl_resident *resident;
    sl_error error;
    sl_status status = sl_resident_create(registry->models[model], &registry->options, &resident, &error);
    sl_leases over = TAILQ_HEAD_INITIALIZER(over);
    pthread_mutex_lock(&registry->lock);
    if (status == SL_OK) {
        entry->resident = resident;
        entry->last_use = ++shelf->clock;
        registry->loads++;
        remember(entry, &registry->models[model]->info);
        sl_shelf_settle(shelf, sl_now(), &over);
    } else {
        shelf->used -= entry->bytes;
        error.status = status == SL_NO_MEMORY ? status : SL_BAD_MODEL; /* in no case the request's fault */
        sl_shelf_refuse(shelf, model, &error, &over);
    }
    unlock_and_tell(registry, &over);
    pthread_mutex_lock(&registry->lock);
}

static void unload(sl_registry *registry, sl_resident *resident) {
    pthread_mutex_unlock(&registry->lock);
    sl_model_drop_weights(resident->owned);
    sl_resident_drop(resident);
    pthread_mutex_lock(&registry->lock);
}

static void *serve_leases(void *context) {
    sl_registry *registry = context;
    sl_shelf *shelf = &registry->shelf;
    double blocked_since = 0;
    pthread_mutex_lock(&registry->lock);
    while (!registry->closing) {
        int wanted = sl_shelf_wanted(shelf);
        size_t bytes = wanted < 0 ? 0 : shelf->entries[wanted].bytes;
        sl_resident *idle;
        if (TAILQ_EMPTY(&shelf->waiting)) {
            blocked_since = 0;
            shelf->drain_start = 0;
            pthread_cond_wait(&registry->changed, &registry->lock);
        } else if (wanted < 0) { /* whoever the shelf was draining for has gone */
            shelf->drain_start = 0;
            settle_and_unlock(registry);
            pthread_mutex_lock(&registry->lock);
        } else if (bytes <= shelf->limit - shelf->used) {
            blocked_since = 0;
            load(registry, wanted);
        } else if ((idle = sl_shelf_evict(shelf, bytes))) {
            unload(registry, idle);
        } else {
            double now = sl_now();
            blocked_since = blocked_since ? blocked_since : now;
            if (now - blocked_since > PATIENCE_SECONDS)
                sl_shelf_drain(shelf, bytes);
            sl_wait_until(&registry->changed, &registry->lock, now + WATCH_SECONDS);
            settle_and_unlock(registry);
            pthread_mutex_lock(&registry->lock);
        }
    }
    pthread_mutex_unlock(&registry->lock);
    return NULL;
}

bool sl_registry_acquire(sl_registry *registry, sl_lease *lease) {
    pthread_mutex_lock(&registry->lock);
    bool granted = sl_shelf_grant(&registry->shelf, lease);
    if (!granted) {
        TAILQ_INSERT_TAIL(&registry->shelf.waiting, lease, link);
        pthread_cond_signal(&registry->changed);
    }
    pthread_mutex_unlock(&registry->lock);
    return granted;
}

void sl_registry_release(sl_registry *registry, sl_lease *lease) {
    if (!lease->number)
        return;
    pthread_mutex_lock(&registry->lock);
    sl_shelf_release(&registry->shelf, lease);
    if (!TAILQ_EMPTY(&registry->shelf.waiting))
        pthread_cond_signal(&registry->changed);
    pthread_mutex_unlock(&registry->lock);
}

sl_models sl_registry_models(const sl_registry *registry) {
    return (sl_models){registry->models, registry->shelf.count};
}

bool sl_registry_describe(sl_registry *registry, int index, sl_model_info *info) {
    pthread_mutex_lock(&registry->lock);
    const sl_shelf_entry *entry = &registry->shelf.entries[index];
    *info = entry->known;
    bool loaded = entry->resident;
    pthread_mutex_unlock(&registry->lock);
    return loaded;
}

void sl_registry_count(sl_registry *registry, sl_engine_counters *counters) {
    const sl_shelf *shelf = &registry->shelf;
    pthread_mutex_lock(&registry->lock);
    for (int at = 0; at < shelf->count; at++)
        counters->models_loaded += shelf->entries[at].resident != NULL;
    counters->model_loads = registry->loads;
    counters->model_memory_used = (int64_t)shelf->used;
    counters->model_memory_limit = (int64_t)shelf->limit;
    pthread_mutex_unlock(&registry->lock);
}

static sl_status keep_options(sl_registry *registry, const sl_engine_options *options, sl_error *error) {
    const char **folders = SL_NEW(&registry->arena, const char *, options->profile_folder_count);
    if (!folders)
        return sl_no_memory(error);
    for (int at = 0; at < options->profile_folder_count; at++)
        if (!(folders[at] = sl_arena_printf(&registry->arena, "%s", options->profile_folders[at])))
            return sl_no_memory(error);
    registry->options = (sl_resident_options){options->load ? *options->load : (sl_load_options){0}, folders,
                                              options->profile_folder_count};
    registry->options.load.progress = watch_load;
    registry->options.load.user = registry;
    return SL_OK;
}

static sl_status shelve(sl_registry *registry, int index, sl_error *error) {
    const sl_model *model = registry->models[index];
    sl_shelf_entry *entry = &registry->shelf.entries[index];
    entry->known = model->info;
    if (!model->info.is_outline)
        return sl_resident_create(model, &registry->options, &entry->resident, error);
    entry->bytes = model->info.weight_bytes;
    if (entry->bytes > registry->shelf.limit)
        return sl_fail(error, SL_TOO_LARGE,
                       "model %.200s needs %.1f MB, and all models together may take %.1f MB "
                       "(model_memory); allow more, or leave the model out",
                       model->info.id, (double)entry->bytes / 1e6, (double)registry->shelf.limit / 1e6);
    return SL_OK;
}

sl_status sl_registry_create(sl_model *const *models, int count, const sl_engine_options *options,
                             sl_registry **created, sl_error *error) {
    sl_registry *registry = *created = malloc(sizeof *registry);
    if (!registry)
        return sl_no_memory(error);
    *registry = (sl_registry){.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    sl_shelf *shelf = &registry->shelf;
    TAILQ_INIT(&shelf->waiting);
    if (options->model_memory < 0)
        return sl_fail(error, SL_INVALID, "model_memory is negative; give a size, or 0 for the default");
    shelf->limit = (size_t)(options->model_memory ? options->model_memory : sl_machine_memory_left() / 8 * 3);
    if (!(registry->models = SL_NEW(&registry->arena, const sl_model *, count)) ||
        !(shelf->entries = SL_NEW(&registry->arena, sl_shelf_entry, count)))
        return sl_no_memory(error);
    shelf->count = count;
    SL_TRY(keep_options(registry, options, error));
    bool has_outlines = false;
    for (int at = 0; at < count; at++) {
        registry->models[at] = models[at];
        has_outlines |= models[at]->info.is_outline;
        SL_TRY(shelve(registry, at, error));
    }
    int refusal = has_outlines ? pthread_create(&registry->loader, NULL, serve_leases, registry) : 0;
    registry->has_loader = has_outlines && !refusal;
    return refusal ? sl_fail(error, SL_IO, "cannot start a thread: %s", strerror(refusal)) : SL_OK;
}

void sl_registry_free(sl_registry *registry) {
    if (!registry)
        return;
    pthread_mutex_lock(&registry->lock);
    registry->closing = true;
    pthread_cond_signal(&registry->changed);
    pthread_mutex_unlock(&registry->lock);
    if (registry->has_loader)
        pthread_join(registry->loader, NULL);
    for (int at = 0; at < registry->shelf.count; at++)
        sl_resident_drop(registry->shelf.entries[at].resident);
    pthread_cond_destroy(&registry->changed);
    pthread_mutex_destroy(&registry->lock);
    sl_arena_free(&registry->arena);
    free(registry);
}
