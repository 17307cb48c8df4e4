/* A step is hundreds of short phases, so members spin between them; when none comes they sleep. */
#include "neural/nn/team.h"

#include "base/clock.h"
#include "base/numbers.h"

#include <pthread.h>
#include <sched.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdlib.h>

enum {
    SPINS_BETWEEN_YIELDS = 256,
    TASKS_PER_MEMBER = 4
};
static const double SECONDS_BEFORE_SLEEP = 500e-6;

typedef struct {
    sl_team *team;
    pthread_t thread;
    int index;
} member;

struct sl_team {
    /* The leader changes the work only while no task is unfinished. */
    alignas(64) atomic_int unclaimed;
    sl_team_task *task;
    void *context;
    int count;
    alignas(64) atomic_int unfinished;

    alignas(64) atomic_int sleepers;
    atomic_bool stopping;
    pthread_mutex_t lock;
    pthread_cond_t wake;
    int size;
    bool excused;
    member members[];
};

/* With more threads than cores, the one that is awaited may need this core. Says whether it yielded. */
static bool relax(unsigned *spins) {
    if (++*spins % SPINS_BETWEEN_YIELDS == 0)
        return sched_yield() == 0;
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
    return false;
}

static bool run_unclaimed(sl_team *team, int index) {
    bool ran = false;
    int left = atomic_load_explicit(&team->unclaimed, memory_order_relaxed);
    while (left > 0) {
        if (!atomic_compare_exchange_weak(&team->unclaimed, &left, left - 1))
            continue;
        team->task(team->context, team->count - left, index);
        atomic_fetch_sub(&team->unfinished, 1);
        left = atomic_load_explicit(&team->unclaimed, memory_order_relaxed);
        ran = true;
    }
    return ran;
}

static void sleep_until_needed(sl_team *team) {
    pthread_mutex_lock(&team->lock);
    atomic_fetch_add(&team->sleepers, 1);
    if (atomic_load(&team->unclaimed) == 0 && !atomic_load(&team->stopping))
        pthread_cond_wait(&team->wake, &team->lock);
    atomic_fetch_sub(&team->sleepers, 1);
    pthread_mutex_unlock(&team->lock);
}

static void wake_members(sl_team *team) {
    pthread_mutex_lock(&team->lock);
    pthread_cond_broadcast(&team->wake);
    pthread_mutex_unlock(&team->lock);
}

static void *serve(void *argument) {
    member *self = argument;
    sl_team *team = self->team;
    unsigned spins = 0;
    double idle_since = 0;
    while (!atomic_load_explicit(&team->stopping, memory_order_relaxed)) {
        if (run_unclaimed(team, self->index)) {
            spins = 0;
        } else if (relax(&spins)) {
            if (spins == SPINS_BETWEEN_YIELDS) {
                idle_since = sl_now();
            } else if (sl_now() - idle_since > SECONDS_BEFORE_SLEEP) {
                sleep_until_needed(team);
                spins = 0;
            }
        }
    }
    return NULL;
}

sl_team *sl_team_create(int size) {
    sl_team *team = aligned_alloc(64, SL_ROUND_UP(sizeof *team + (size_t)size * sizeof(member), 64));
    if (!team)
        return NULL;
    *team = (sl_team){.lock = PTHREAD_MUTEX_INITIALIZER, .wake = PTHREAD_COND_INITIALIZER, .size = 1};
    for (; team->size < size; team->size++) {
        member *next = &team->members[team->size];
        *next = (member){.team = team, .index = team->size};
        if (pthread_create(&next->thread, NULL, serve, next) != 0) {
            sl_team_free(team);
            return NULL;
        }
    }
    return team;
}

void sl_team_free(sl_team *team) {
    if (!team)
        return;
    atomic_store(&team->stopping, true);
    wake_members(team);
    for (int i = 1; i < team->size; i++)
        pthread_join(team->members[i].thread, NULL);
    free(team);
}

int sl_team_size(const sl_team *team) {
    return team->excused ? 1 : team->size;
}

void sl_team_excuse(sl_team *team, bool excused) {
    team->excused = excused;
}

void sl_team_run(sl_team *team, sl_team_task *task, void *context, int count) {
    if (count <= 1 || sl_team_size(team) == 1) {
        for (int i = 0; i < count; i++)
            task(context, i, 0);
        return;
    }
    team->task = task;
    team->context = context;
    team->count = count;
    atomic_store_explicit(&team->unfinished, count - 1, memory_order_relaxed);
    atomic_store(&team->unclaimed, count - 1);
    if (atomic_load(&team->sleepers))
        wake_members(team);
    task(context, 0, 0);
    run_unclaimed(team, 0);
    for (unsigned spins = 0; atomic_load_explicit(&team->unfinished, memory_order_acquire);)
        relax(&spins);
}

typedef struct {
    sl_team_range *range;
    void *context;
    int count, tasks;
} split;

static void run_range(void *context, int task, int index) {
    const split *work = context;
    long count = work->count;
    work->range(work->context, (int)(count * task / work->tasks), (int)(count * (task + 1) / work->tasks),
                index);
}

void sl_team_split(sl_team *team, sl_team_range *range, void *context, int count, int least) {
    int size = sl_team_size(team);
    int tasks = SL_MIN(count / least, size == 1 ? 1 : TASKS_PER_MEMBER * size);
    if (tasks > size)
        tasks -= tasks % size;
    split work = {range, context, count, SL_MAX(tasks, 1)};
    sl_team_run(team, run_range, &work, work.tasks);
}
