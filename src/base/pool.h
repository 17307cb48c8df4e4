/* A few threads that run tasks in order of arrival, in two lanes. Heavy tasks get at most half of the
 * threads, and always one, so neither lane can hold up the other. */
#ifndef SL_BASE_POOL_H
#define SL_BASE_POOL_H

#include "searchlight/types.h"

#include <sys/queue.h>

typedef struct sl_pool sl_pool;

/* The caller's own memory; the pool does not touch it once `run` is called. */
typedef struct sl_pool_task {
    void (*run)(void *user);
    void *user;
    bool heavy;
    STAILQ_ENTRY(sl_pool_task) link;
} sl_pool_task;

sl_status sl_pool_create(int threads, const char *name, sl_pool **pool, sl_error *error);
void sl_pool_add(sl_pool *pool, sl_pool_task *task);
/* Runs what is left first. */
void sl_pool_free(sl_pool *pool);

#endif
