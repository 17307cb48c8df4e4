/* The public face of the engine: the models, the limits and the workers. */
#include "searchlight/engine.h"

#include "base/machine.h"
#include "base/numbers.h"
#include "base/status.h"
#include "engine/route/route.h"
#include "engine/schedule/worker.h"
#include "engine/turns.h"

#include <stdlib.h>
#include <string.h>

enum {
    LARGEST_TEAM = 8, /* past this, a step is too small to share */
    MOST_THREADS = 4096,
    MOST_BEAM = 4096,
};

struct sl_engine {
    sl_limits limits;
    sl_budget budget;
    sl_scheduler scheduler;
    sl_job_context context;
    sl_worker **workers;
    int worker_count, threads;
    sl_arena arena;
};

static sl_status settle_limits(sl_limits given, sl_limits *limits, sl_error *error) {
    int64_t values[sizeof given / sizeof(int64_t)], defaults[sizeof given / sizeof(int64_t)];
    memcpy(values, &given, sizeof values);
    memcpy(defaults, &SL_DEFAULT_LIMITS, sizeof defaults);
    for (int at = 0; at < SL_COUNT(values); at++) {
        if (values[at] < 0)
            return sl_fail(error, SL_INVALID,
                           "a limit is negative; give a positive number, or 0 for the default");
        values[at] = values[at] ? values[at] : defaults[at];
    }
    memcpy(limits, values, sizeof values);
    limits->beam = SL_MIN(limits->beam, MOST_BEAM);
    if (!limits->memory)
        limits->memory = sl_machine_memory_left() / 2;
    if (!limits->memory)
        return sl_fail(error, SL_IO, "cannot tell how much memory is left; set the memory limit");
    return SL_OK;
}

static sl_status start_workers(sl_engine *engine, int crew_count, sl_error *error) {
    sl_crew *crews = SL_NEW(&engine->arena, sl_crew, crew_count);
    if (!crews || !(engine->workers = SL_NEW(&engine->arena, sl_worker *, engine->threads)))
        return sl_no_memory(error);
    for (int at = 0; at < crew_count; at++) {
        crews[at].threads = (engine->threads + at) / crew_count;
        for (int member = 0; member < crews[at].threads; member++, engine->worker_count++)
            SL_TRY(sl_worker_start(&engine->scheduler, engine->worker_count, &crews[at], member == 0,
                                   &engine->workers[engine->worker_count], error));
    }
    return SL_OK;
}

static sl_status set_up(sl_engine *engine, sl_model *const *models, int model_count,
                        const sl_engine_options *options, sl_error *error) {
    SL_TRY(settle_limits(options->limits, &engine->limits, error));
    engine->budget.limit = (size_t)engine->limits.memory;
    engine->threads = options->threads ? options->threads : sl_machine_cores();
    int crews = SL_DIVIDE_UP(engine->threads, LARGEST_TEAM);
    engine->context = (sl_job_context){.limits = &engine->limits,
                                       .budget = &engine->budget,
                                       .scheduler = &engine->scheduler,
                                       .workers = engine->threads,
                                       .crews = crews};
    SL_TRY(sl_registry_create(models, model_count, options, &engine->context.registry, error));
    SL_TRY(sl_pool_create(SL_MAX(engine->threads, 2), "text", &engine->context.text_pool, error));
    return start_workers(engine, crews, error);
}

sl_status sl_engine_create(sl_model *const *models, int model_count, const sl_engine_options *options,
                           sl_engine **created, sl_error *error) {
    *created = NULL;
    sl_engine_options settings = options ? *options : (sl_engine_options){0};
    if (model_count < 1)
        return sl_fail(error, SL_INVALID, "there is no model to serve; load at least one");
    if (settings.threads < 0 || settings.threads > MOST_THREADS)
        return sl_fail(error, SL_INVALID, "threads is %d; give 1 to %d, or 0 for all cores", settings.threads,
                       MOST_THREADS);
    sl_engine *engine = calloc(1, sizeof *engine);
    if (!engine)
        return sl_no_memory(error);
    sl_scheduler_init(&engine->scheduler, &engine->limits, &engine->budget);
    sl_status status = set_up(engine, models, model_count, &settings, error);
    if (status == SL_OK)
        *created = engine;
    else
        sl_engine_free(engine);
    return status;
}

void sl_engine_free(sl_engine *engine) {
    if (!engine)
        return;
    sl_scheduler_close(&engine->scheduler);
    for (int at = 0; at < engine->worker_count; at++)
        sl_worker_free(engine->workers[at]);
    sl_registry_free(engine->context.registry);
    sl_pool_free(engine->context.text_pool);
    sl_scheduler_destroy(&engine->scheduler);
    sl_arena_free(&engine->arena);
    free(engine);
}

bool sl_engine_describe(sl_engine *engine, int index, sl_model_info *info) {
    return sl_registry_describe(engine->context.registry, index, info);
}

static sl_status create_job(sl_engine *engine, const sl_request *request, sl_job_callback *callback,
                            void *user, sl_job **job, sl_error *error) {
    *job = NULL;
    SL_TRY(sl_job_create(&engine->context, request, NULL, job, error));
    (*job)->callback = callback;
    (*job)->user = user;
    (*job)->first = (sl_action){.perform = sl_job_route, .item = SL_WHOLE_JOB};
    return SL_OK;
}

sl_status sl_engine_start(sl_engine *engine, const sl_request *request, sl_job_callback *callback, void *user,
                          sl_job **job, sl_error *error) {
    SL_TRY(create_job(engine, request, callback, user, job, error));
    sl_job_begin(*job);
    return SL_OK;
}

sl_status sl_engine_submit(sl_engine *engine, const sl_request *request, sl_job_callback *callback,
                           void *user, sl_job **job, sl_error *error) {
    SL_TRY(create_job(engine, request, callback, user, job, error));
    sl_status status = sl_job_prepare_here(*job, error);
    if (status != SL_OK) {
        sl_job_free(*job);
        *job = NULL;
    }
    return status;
}

sl_status sl_engine_run(sl_engine *engine, const sl_request *request, sl_job **finished, sl_error *error) {
    SL_TRY(sl_engine_submit(engine, request, NULL, NULL, finished, error));
    sl_job *job = *finished;
    pthread_mutex_lock(&job->lock);
    while (!job->progress.done)
        pthread_cond_wait(&job->changed, &job->lock);
    pthread_mutex_unlock(&job->lock);
    if (job->error.status == SL_OK)
        return SL_OK;
    *error = job->error;
    *finished = NULL;
    sl_job_free(job);
    return error->status;
}

bool sl_engine_reserve(sl_engine *engine, size_t bytes) {
    return sl_budget_take(&engine->budget, bytes);
}

void sl_engine_release(sl_engine *engine, size_t bytes) {
    sl_budget_give(&engine->budget, bytes);
}

sl_engine_counters sl_engine_count(sl_engine *engine) {
    sl_engine_counters counters = sl_scheduler_count(&engine->scheduler);
    counters.threads = engine->threads;
    counters.kernels = sl_kernels_get()->name;
    counters.memory_used = (int64_t)engine->budget.used;
    counters.memory_limit = engine->limits.memory;
    sl_registry_count(engine->context.registry, &counters);
    return counters;
}
