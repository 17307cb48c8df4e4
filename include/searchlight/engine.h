/* The engine: a pool of workers that batches jobs over loaded models. Every call is thread-safe. */
#ifndef SEARCHLIGHT_ENGINE_H
#define SEARCHLIGHT_ENGINE_H

#include "searchlight/limits.h"
#include "searchlight/model.h"
#include "searchlight/result.h"

typedef struct sl_engine sl_engine;
typedef struct sl_job sl_job;

typedef struct {
    int threads;                        /* 0: as many as the cgroup's quota and the affinity mask allow */
    sl_limits limits;                   /* one that is 0 takes its default */
    const char *const *profile_folders; /* searched in order for alignment profiles */
    int profile_folder_count;
    /* For models that are only outlines (sl_model_outline). Each loads on first use, and the one unused
     * longest gives way. */
    int64_t model_memory;        /* the most that they may take together; 0: three eighths of what is left */
    const sl_load_options *load; /* copied, but what it points to is borrowed; may be NULL */
} sl_engine_options;

/* The models are borrowed until the engine is freed. `options` may be NULL. */
SL_API sl_status sl_engine_create(sl_model *const *models, int model_count, const sl_engine_options *options,
                                  sl_engine **engine, sl_error *error);
/* Every job must have been freed. */
SL_API void sl_engine_free(sl_engine *engine);
/* Describes the model at `index`, with all that loading it has told, and says whether it is loaded now. */
SL_API bool sl_engine_describe(sl_engine *engine, int index, sl_model_info *info);

/* Called on any thread when a streamed job has published more, and exactly once, last, with `done`.
 * It must not block, and may free the job only when `done`. It may come before submit returns. */
typedef void sl_job_callback(void *user, sl_job *job, bool done);

/* Checks, splits and tokenises on the calling thread, then queues. On failure there is no job and no
 * callback; an item that fails alone has its error in its result. `*job` is set before any callback.
 * It does not wait for a load or for a second model's part; a refusal after that is the job's error. */
SL_API sl_status sl_engine_submit(sl_engine *engine, const sl_request *request, sl_job_callback *callback,
                                  void *user, sl_job **job, sl_error *error);
/* As sl_engine_submit, but it returns within milliseconds whatever the request: the rest of the preparing
 * takes turns with other jobs, and can be cancelled. It fails only for a full queue or memory. Any other
 * refusal is the job's error, and comes before `accepted`, of which a stream's callback is told. */
SL_API sl_status sl_engine_start(sl_engine *engine, const sl_request *request, sl_job_callback *callback,
                                 void *user, sl_job **job, sl_error *error);
/* Submits and waits. The caller frees `*job`, which is NULL on failure. */
SL_API sl_status sl_engine_run(sl_engine *engine, const sl_request *request, sl_job **job, sl_error *error);

/* How much of a streamed job's one result is final and safe to read. */
typedef struct {
    bool source; /* SL_INSPECT: sentences[0].source, layers, heads and tensors */
    int steps, sentences;
    bool done;
    bool accepted; /* it is prepared, and has something to compute */
} sl_progress;

SL_API sl_progress sl_job_progress(sl_job *job);
/* The bytes of the budget that it holds now. */
SL_API size_t sl_job_memory(const sl_job *job);
/* Once done: the failure of the job as a whole (a deadline, cancellation, memory), or SL_OK. */
SL_API const sl_error *sl_job_error(const sl_job *job);
/* These two: once it is accepted or done, or submitted without such a wait. Either may be NULL for a request
 * that was refused. */
SL_API const sl_model_info *sl_job_model(const sl_job *job);
SL_API const sl_result *sl_job_result(const sl_job *job, int item);
/* It does not wait. The work is dropped within a step, and the callback fires. Harmless on a job that is
 * done. */
SL_API void sl_job_cancel(sl_job *job);
/* Only once done. */
SL_API void sl_job_free(sl_job *job);

/* Lets a server count its bodies and unsent replies against the engine's memory budget. */
SL_API bool sl_engine_reserve(sl_engine *engine, size_t bytes);
SL_API void sl_engine_release(sl_engine *engine, size_t bytes);

typedef struct {
    int threads;
    const char *kernels; /* the instruction set in use */
    int64_t jobs_waiting, jobs_running, sequences_running;
    int64_t steps, rows; /* since the start; their ratio is the mean batch size */
    int64_t source_tokens, target_tokens;
    int64_t memory_used, memory_limit;
    int64_t models_loaded, model_loads;            /* now, and outlines since the start */
    int64_t model_memory_used, model_memory_limit; /* by outlines */
} sl_engine_counters;

SL_API sl_engine_counters sl_engine_count(sl_engine *engine);

#endif
