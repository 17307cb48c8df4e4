/* One sentence while it runs: its source, its search, and the memory reserved for them.
 * A sequence never waits while it holds memory. One that cannot grow gives everything back and starts
 * again later with a larger reservation, which changes no bit of its result. One worker owns it. */
#ifndef SL_ENGINE_SCHEDULE_SEQUENCE_H
#define SL_ENGINE_SCHEDULE_SEQUENCE_H

#include "engine/job.h"

typedef enum {
    SL_SEQUENCE_RUNNING,
    SL_SEQUENCE_OVER,  /* delivered, failed or abandoned */
    SL_SEQUENCE_AGAIN, /* its ticket is to be queued once more */
} sl_sequence_state;

typedef struct {
    sl_job *job;
    sl_ticket ticket;
    sl_sequence_state state;
    size_t reserved;
    sl_source *source; /* NULL until it starts */
    sl_search *search;
    int width;   /* the rows that it is counted as in its job's share */
    int written; /* tokens of the best result, once delivered */
} sl_sequence;

/* What must be reserved to start a ticket. */
size_t sl_sequence_bytes(const sl_job *job, const sl_ticket *ticket);

/* Each of these fails the item or the job, or asks to run again, by leaving SL_SEQUENCE_RUNNING. */

/* Makes the source, not yet encoded, and the search. */
void sl_sequence_start(sl_sequence *sequence);
/* Fills the rows of its next step, as many as sl_search_row_count gave. */
void sl_sequence_prepare(sl_sequence *sequence, sl_row *rows, int count);
/* Reads the step, and records and streams what has settled. */
void sl_sequence_advance(sl_sequence *sequence, sl_workspace *workspace);
/* Hands a finished search to its document. Several may do so at once. */
void sl_sequence_deliver(sl_sequence *sequence);
void sl_sequence_run_out_of_memory(sl_sequence *sequence);
/* Ends it if its job or its item has failed. */
void sl_sequence_heed_failure(sl_sequence *sequence);

/* Frees all that it holds, and gives back its reservation. */
void sl_sequence_release(sl_sequence *sequence);

#endif
