#include "base/pool.h"

#include "base/numbers.h"
#include "base/status.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

typedef STAILQ_HEAD(, sl_pool_task) lane;

struct sl_pool {
    pthread_mutex_t lock;
    pthread_cond_t wake;
    lane light, heavy;
    int heavy_running, most_heavy;
    bool closing;
    int count;
    pthread_t threads[];
};

/* NULL when there is nothing for this thread to do. */
static lane *next_lane(sl_pool *pool) {
    bool heavy = !STAILQ_EMPTY(&pool->heavy) && pool->heavy_running < pool->most_heavy;
    bool light = !STAILQ_EMPTY(&pool->light);
    return heavy && (!light || !pool->heavy_running) ? &pool->heavy : light ? &pool->light : NULL;
}

static void run_first(sl_pool *pool, lane *from) {
    sl_pool_task *task = STAILQ_FIRST(from);
    STAILQ_REMOVE_HEAD(from, link);
    pool->heavy_running += from == &pool->heavy;
    if (next_lane(pool))
        pthread_cond_signal(&pool->wake);
    pthread_mutex_unlock(&pool->lock);
    task->run(task->user);
    pthread_mutex_lock(&pool->lock);
    pool->heavy_running -= from == &pool->heavy;
}

static void *run(void *user) {
    sl_pool *pool = user;
    pthread_mutex_lock(&pool->lock);
    for (lane *from; (from = next_lane(pool)) || !pool->closing;)
        if (from)
            run_first(pool, from);
        else
            pthread_cond_wait(&pool->wake, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

sl_status sl_pool_create(int threads, const char *name, sl_pool **out, sl_error *error) {
    sl_pool *pool = malloc(sizeof *pool + (size_t)threads * sizeof(pthread_t));
    if (!pool)
        return sl_no_memory(error);
    *pool = (sl_pool){.lock = PTHREAD_MUTEX_INITIALIZER,
                      .wake = PTHREAD_COND_INITIALIZER,
                      .most_heavy = SL_MAX(threads / 2, 1)};
    STAILQ_INIT(&pool->light);
    STAILQ_INIT(&pool->heavy);
    for (; pool->count < threads; pool->count++) {
        int failure = pthread_create(&pool->threads[pool->count], NULL, run, pool);
        if (failure) {
            sl_pool_free(pool);
            return sl_fail(error, SL_IO, "cannot start a thread: %s", strerror(failure));
        }
        pthread_setname_np(pool->threads[pool->count], name);
    }
    *out = pool;
    return SL_OK;
}

void sl_pool_add(sl_pool *pool, sl_pool_task *task) {
    pthread_mutex_lock(&pool->lock);
    STAILQ_INSERT_TAIL(task->heavy ? &pool->heavy : &pool->light, task, link);
    pthread_cond_signal(
        &pool->wake); /* under the lock, since the task may be the last before the pool goes */
    pthread_mutex_unlock(&pool->lock);
}

void sl_pool_free(sl_pool *pool) {
    if (!pool)
        return;
    pthread_mutex_lock(&pool->lock);
    pool->closing = true;
    pthread_cond_broadcast(&pool->wake);
    pthread_mutex_unlock(&pool->lock);
    for (int i = 0; i < pool->count; i++)
        pthread_join(pool->threads[i], NULL);
    free(pool);
}
