#include "engine/schedule/worker.h"

#include "base/numbers.h"
#include "base/status.h"
#include "engine/schedule/crew.h"

#include <semaphore.h>
#include <stdlib.h>
#include <string.h>

struct sl_worker {
    sl_scheduler *scheduler;
    pthread_t thread;
    sem_t ready;
    sl_workspace *workspace;
    sl_batch batch;
    /* The sequences in hand, and their sources or rows. */
    sl_sequence *chosen[SL_STEP_ROWS];
    sl_source *sources[SL_STEP_ROWS];
    sl_row *rows;
    int row_capacity;
};

static bool runs_on(const sl_sequence *sequence, const sl_model *model) {
    return sequence->state == SL_SEQUENCE_RUNNING && sequence->model == model;
}

static void fail_chosen(sl_worker *worker, int count) {
    for (int at = 0; at < count; at++)
        sl_sequence_run_out_of_memory(worker->chosen[at]);
}

static void encode(sl_worker *worker, const sl_model *model) {
    sl_batch *batch = &worker->batch;
    int count = 0;
    for (int at = 0; at < batch->count; at++) {
        sl_sequence *sequence = batch->slots[at].sequence;
        if (!runs_on(sequence, model) || sequence->source)
            continue;
        sl_sequence_start(sequence);
        if (sequence->state != SL_SEQUENCE_RUNNING || sequence->encoded)
            continue;
        batch->source_tokens += sequence->source->length;
        worker->chosen[count] = sequence;
        worker->sources[count++] = sequence->source;
    }
    if (count && !model->architecture->encode(model, worker->workspace, worker->sources, count))
        fail_chosen(worker, count);
}

/* A queue that has more rows than its allowance steps its oldest sequences, and the others pause. */
static int gather_rows(sl_worker *worker, const sl_model *model, int *row_count) {
    sl_batch *batch = &worker->batch;
    int count = 0;
    for (int at = 0; at < batch->count; at++) {
        sl_sequence *sequence = batch->slots[at].sequence;
        if (!runs_on(sequence, model))
            continue;
        sl_share *share = &batch->slots[at].queue->shares[batch->worker];
        int room = SL_MIN(share->allowance - share->step_rows, SL_STEP_ROWS - *row_count);
        int rows = sl_search_row_count(sequence->search, room);
        if ((share->step_rows && rows > room) || *row_count + rows > worker->row_capacity)
            continue;
        sl_sequence_prepare(sequence, worker->rows + *row_count, rows);
        if (sequence->state != SL_SEQUENCE_RUNNING) {
            sl_sequence_release(sequence); /* at once, so that the next one can grow */
            continue;
        }
        share->step_rows += rows;
        *row_count += rows;
        worker->chosen[count++] = sequence;
    }
    return count;
}

static void step(sl_worker *worker, const sl_model *model) {
    int row_count = 0, count = gather_rows(worker, model, &row_count);
    if (!count)
        return;
    if (!model->architecture->step(model, worker->workspace, worker->rows, row_count)) {
        fail_chosen(worker, count);
        return;
    }
    worker->batch.steps++;
    worker->batch.rows += row_count;
    worker->batch.next_load += sl_crew_load(model, row_count);
    for (int at = 0; at < count; at++) {
        sl_sequence *sequence = worker->chosen[at];
        sl_sequence_advance(sequence, worker->workspace);
        if (sequence->state == SL_SEQUENCE_FINISHED)
            worker->batch.target_tokens += sl_search_result(sequence->search, 0)->count;
    }
}

static bool is_first_of_its_model(const sl_batch *batch, int index) {
    for (int at = index - 1; at >= 0; at--)
        if (batch->slots[at].sequence->model == batch->slots[index].sequence->model)
            return false;
    return true;
}

static void drop_ended(sl_batch *batch) {
    for (int at = 0; at < batch->count; at++) {
        sl_sequence *sequence = batch->slots[at].sequence;
        if (!sl_sequence_is_wanted(sequence))
            sequence->state = SL_SEQUENCE_DROPPED;
        if (sequence->state == SL_SEQUENCE_DROPPED)
            sl_sequence_release(sequence);
    }
}

static void *work(void *context) {
    sl_worker *worker = context;
    sl_batch *batch = &worker->batch;
    sl_workspace *workspace = worker->workspace =
        sl_workspace_create(batch->leads ? batch->crew->threads : 1);
    sem_post(&worker->ready);
    while (workspace && sl_scheduler_turn(worker->scheduler, batch)) {
        sl_team_excuse(workspace->team, batch->apart);
        drop_ended(batch);
        for (int at = 0; at < batch->count; at++)
            if (is_first_of_its_model(batch, at)) {
                encode(worker, batch->slots[at].sequence->model);
                step(worker, batch->slots[at].sequence->model);
            }
        drop_ended(batch);
    }
    sl_workspace_free(workspace);
    return NULL;
}

static void free_memory(sl_worker *worker) {
    sem_destroy(&worker->ready);
    free(worker->rows);
    free(worker);
}

sl_status sl_worker_start(sl_scheduler *scheduler, int index, sl_crew *crew, bool leads, sl_worker **started,
                          sl_error *error) {
    sl_worker *worker = calloc(1, sizeof *worker);
    if (!worker)
        return sl_no_memory(error);
    sem_init(&worker->ready, 0, 0);
    worker->scheduler = scheduler;
    worker->batch.worker = index;
    worker->batch.crew = crew;
    worker->batch.leads = leads;
    worker->row_capacity = 2 * SL_STEP_ROWS + (int)scheduler->limits->beam;
    worker->rows = calloc((size_t)worker->row_capacity, sizeof *worker->rows);
    if (!worker->rows) {
        free_memory(worker);
        return sl_no_memory(error);
    }
    int refusal = pthread_create(&worker->thread, NULL, work, worker);
    if (refusal) {
        free_memory(worker);
        return sl_fail(error, SL_IO, "cannot start a thread: %s; ask for fewer threads", strerror(refusal));
    }
    while (sem_wait(&worker->ready) != 0)
        continue;
    if (!worker->workspace) {
        sl_worker_free(worker);
        return sl_fail(error, SL_NO_MEMORY, "out of memory or threads for a team of %d", crew->threads);
    }
    *started = worker;
    return SL_OK;
}

void sl_worker_free(sl_worker *worker) {
    if (!worker)
        return;
    pthread_join(worker->thread, NULL);
    free_memory(worker);
}
