/* Time for deadlines and durations. */
#ifndef SL_BASE_CLOCK_H
#define SL_BASE_CLOCK_H

#include <pthread.h>
#include <time.h>

static inline double sl_seconds_on(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* Seconds on a clock that never steps. */
static inline double sl_now(void) {
    return sl_seconds_on(CLOCK_MONOTONIC);
}

/* As pthread_cond_wait, but no longer than until that time of sl_now. */
static inline void sl_wait_until(pthread_cond_t *condition, pthread_mutex_t *lock, double until) {
    time_t seconds = (time_t)until;
    pthread_cond_clockwait(condition, lock, CLOCK_MONOTONIC,
                           &(struct timespec){seconds, (long)((until - (double)seconds) * 1e9)});
}

#endif
