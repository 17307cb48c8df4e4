/* A request in the engine, from its arrival until it is freed.
 * Its text work is a series of short actions. They run one at a time and under no lock, in turns that the job
 * takes on the text pool, so whatever only actions touch needs no guard. The job's lock covers the few fields
 * that other threads see, and is never held for longer than it takes to copy them. */
#ifndef SL_ENGINE_JOB_H
#define SL_ENGINE_JOB_H

#include "base/pool.h"
#include "engine/inspect/record.h"
#include "engine/registry/registry.h"
#include "engine/schedule/scheduler.h"

/* A bounded piece of a job's work. It is passed over once the job or its item has failed, and its failure is
 * its item's. Setting `*more` has it called again, perhaps after other jobs have had a turn. */
typedef struct sl_action {
    sl_status (*perform)(sl_job *job, struct sl_action *action, bool *more, sl_error *error);
    int item;           /* or SL_WHOLE_JOB */
    struct sl_run *run; /* the one whose result it reads, or NULL */
    STAILQ_ENTRY(sl_action) link;
} sl_action;

typedef STAILQ_HEAD(, sl_action) sl_actions;

enum {
    SL_WHOLE_JOB = -1
};

/* A sequence, and the action that reads it once it has finished. After that the sequence is released and
 * `scratch` is freed. */
typedef struct sl_run {
    sl_action action;
    sl_sequence sequence;
    sl_arena scratch;
} sl_run;

#define SL_CONTAINER(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))

typedef struct {
    sl_result result;
    sl_document *document;
    const sl_result *reverse; /* its pair, aligned the other way; or NULL */
    sl_edits edits;
    sl_record record;
    struct sl_analysis *analysis; /* for SL_EXPLAIN and SL_HEADS, with its working memory */
    sl_arena scratch;
    sl_run *held; /* until the job's patches have their states */
    sl_action publishing;
    bool will_publish; /* that action is queued */
    int published;     /* sentences */
    atomic_bool failed;
} sl_job_item;

/* What all jobs of an engine share. It outlives them. */
typedef struct {
    const sl_limits *limits;
    sl_budget *budget;
    sl_scheduler *scheduler;
    sl_registry *registry;
    sl_pool *text_pool;
    int workers, crews;
} sl_job_context;

/* What counts against the limits on one request. */
typedef struct {
    int64_t sentences, tokens, reply_bytes;
} sl_job_tally;

/* Sets a job to work on a model, which is an index of the registry. */
typedef sl_status sl_job_start(sl_job *job, int model, sl_error *error);

struct sl_job {
    const sl_job_context *context;
    sl_request request;
    sl_job_callback *callback;
    void *user;
    sl_budget budget; /* a part of the engine's; closed when the job is stopped */
    sl_owner owner;
    sl_queue queue;
    _Atomic int64_t numbers; /* in its reply so far */

    /* Its actions' own. */
    sl_lease lease; /* the registry's while it waits */
    sl_policy policy;
    sl_job_tally tally;
    sl_arena arena;
    sl_job_item *items;
    struct sl_patches *patches; /* NULL: no edit is one */
    double operations;          /* that its analyses are known to take */
    int surveyed;               /* items, for SL_HEADS */
    sl_pool_task turn;
    sl_action first;            /* then, when it has waited for its model, the one that goes on */
    sl_job *parent;             /* whose work it does, or NULL */
    sl_action *sequel;          /* the parent's, for when this is done */
    sl_job_start *start;        /* how a child begins */
    sl_job *children, *sibling; /* the latest first; they are freed with it */
    sl_actions actions;
    sl_sequences outgoing; /* for the scheduler, at the end of the turn */
    int awaited;           /* actions that other threads will resume */
    int read;              /* runs that were released in this turn */
    bool prepared;         /* the request can no longer be refused */
    bool has_waited;       /* for a model or a child, and so for longer than sl_engine_submit does */
    bool announces;        /* a stream's callback comes when it is accepted */
    bool is_large;
    double spent; /* seconds of its turns */

    pthread_mutex_t lock;
    pthread_cond_t changed;
    sl_actions inbox;
    sl_job *running_child; /* it fails with this job, whose lock comes before the child's */
    bool has_turn;         /* it is running, queued on the pool, or done */
    sl_progress progress;
    sl_error error;
};

/* Takes its place among the waiting requests, and does no other work. `parent` may be NULL. */
sl_status sl_job_create(const sl_job_context *context, const sl_request *request, sl_job *parent,
                        sl_job **job, sl_error *error);

/* These are for actions. */

/* Makes `items`, unless it has them. */
sl_status sl_job_make_items(sl_job *job, sl_error *error);
/* From now on a failure is no refusal of the request. */
void sl_job_accept(sl_job *job);
sl_status sl_job_count_tokens(sl_job *job, int64_t added, sl_error *error);
/* Counts the numbers in a finished sentence's matrices. */
sl_status sl_job_count_matrices(sl_job *job, const sl_sentence *sentence, sl_error *error);

/* These are for any thread. */

/* Counts `added` numbers against the limit on a reply. */
sl_status sl_job_count_numbers(sl_job *job, int64_t added, sl_error *error);
sl_status sl_fail_reply_numbers(const sl_job *job, int64_t numbers, sl_error *error);
/* Fails the item alone when it is itself the cause, and else the job. The first failure stands. */
void sl_job_fail(sl_job *job, int item, const sl_error *error);
/* Tells a stream's reader that there is more. */
void sl_job_publish_sentences(sl_job *job, int sentences);
void sl_job_publish_steps(sl_job *job, int steps);

#endif
