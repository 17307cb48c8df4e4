/* An accepted request: its documents, the sentences still to run, and what has been published.
 * The scheduler's fields are guarded by its lock, and the documents and progress by the job's own. */
#ifndef SL_ENGINE_JOB_H
#define SL_ENGINE_JOB_H

#include "engine/inspect/record.h"
#include "searchlight/engine.h"

#include <pthread.h>

typedef struct {
    sl_result result;
    sl_document *document;
    sl_edits edits;
    sl_record record;
    int published; /* sentences */
    atomic_bool failed;
} sl_job_item;

/* A sentence that waits to run. */
typedef struct {
    int item, sentence;
    sl_sequence_plan plan;
    sl_search_options search;
    int positions; /* how many to reserve memory for at the start */
} sl_ticket;

/* A job's part in one worker, which alone touches it. */
typedef struct {
    int rows;                   /* of its running sequences */
    int step_rows, step_tokens; /* stepped and encoded in this turn */
    int allowance;              /* the rows that it may have in this turn */
} sl_share;

struct sl_job {
    sl_request request;
    sl_policy policy;
    sl_budget budget; /* a part of the engine's */
    sl_arena arena;
    sl_job_item *items;
    sl_job_callback *callback;
    void *user;

    struct sl_scheduler *scheduler;
    sl_job *next;
    sl_ticket *tickets; /* those from next_ticket on are waiting */
    int ticket_count, next_ticket;
    int running;
    bool started;
    sl_share *shares; /* [worker] */
    uint64_t number;  /* in the order of arrival */
    double deadline;
    double blocked_since; /* when memory first kept it waiting; 0: it is not */

    pthread_mutex_t lock;
    pthread_cond_t ended;
    sl_progress progress;
    sl_error error;
    atomic_bool stopped;     /* `error` is set */
    _Atomic int64_t numbers; /* in its reply so far */
};

/* What a job is made from. All of it outlives the job. */
typedef struct {
    const sl_model *model;
    const sl_profile *profile;
    const sl_limits *limits;
    sl_budget *budget;
    int workers;
} sl_job_setting;

/* Checks, splits and tokenises. */
sl_status sl_job_create(const sl_request *request, const sl_job_setting *setting, sl_job **job,
                        sl_error *error);

/* Reads a sentence's plan afresh. One call at a time for a job. */
sl_status sl_job_ticket(const sl_job *job, int item, int sentence, sl_ticket *ticket, sl_error *error);
/* Makes final what can be in an item. One call at a time for a job. */
sl_status sl_job_publish(sl_job *job, int item, sl_error *error);
/* Counts `added` numbers against the limit on a reply. */
sl_status sl_job_count_numbers(sl_job *job, int64_t added, sl_error *error);

/* Fails the whole job, unless it has failed or ended already. */
void sl_job_stop(sl_job *job, const sl_error *error);
/* Fails the item alone when it is itself the cause, and else the job. */
void sl_job_fail_item(sl_job *job, int item, const sl_error *error);
void sl_job_fail_item_locked(sl_job *job, int item, const sl_error *error);
/* Tells the caller, who may free the job at once. */
void sl_job_end(sl_job *job);

#endif
