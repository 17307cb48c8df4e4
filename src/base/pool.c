#include "base/pool.h"

#include "base/status.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct sl_pool {
    pthread_mutex_t lock;
    pthread_cond_t wake;
    STAILQ_HEAD(, sl_pool_task) tasks;
    bool closing;
    int count;
    pthread_t threads[];
};

static sl_pool_task *next_task(sl_pool *pool) {
    pthread_mutex_lock(&pool->lock);
    while (STAILQ_EMPTY(&pool->tasks) && !pool->closing)
        pthread_cond_wait(&pool->wake, &pool->lock);
    sl_pool_task *task = STAILQ_FIRST(&pool->tasks);
    if (task)
        STAILQ_REMOVE_HEAD(&pool->tasks, link);
    pthread_mutex_unlock(&pool->lock);
    return task;
}

static void *run(void *pool) {
    for (sl_pool_task *task; (task = next_task(pool));)
        task->run(task->user);
    return NULL;
}

sl_status sl_pool_create(int threads, const char *name, sl_pool **out, sl_error *error) {
    sl_pool *pool = malloc(sizeof *pool + (size_t)threads * sizeof(pthread_t));
    if (!pool)
        return sl_no_memory(error);
    *pool = (sl_pool){.lock = PTHREAD_MUTEX_INITIALIZER, .wake = PTHREAD_COND_INITIALIZER};
    STAILQ_INIT(&pool->tasks);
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
    STAILQ_INSERT_TAIL(&pool->tasks, task, link);
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_signal(&pool->wake);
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
