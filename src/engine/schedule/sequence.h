/* One run of a model over one source: ids in, hypotheses out.
 * A sequence never waits while it holds memory. One that cannot grow gives everything back and starts
 * again later with a larger reservation, which changes no bit of its result.
 * One thread owns it at a time: its maker, then a worker, then its maker again. */
#ifndef SL_ENGINE_SCHEDULE_SEQUENCE_H
#define SL_ENGINE_SCHEDULE_SEQUENCE_H

#include "base/budget.h"
#include "neural/search/search.h"

#include <sys/queue.h>

typedef struct sl_sequence sl_sequence;

/* Whom sequences belong to. Both calls come on a worker, and must be brief. */
typedef struct sl_owner {
    sl_budget *budget; /* closing it stops all of the owner's sequences */
    /* `sequence` is NULL when the cause is no single one. It may come under the scheduler's lock. */
    void (*fail)(struct sl_owner *owner, sl_sequence *sequence, const sl_error *error);
    /* Once for each sequence, finished or not, under no lock. A finished one still holds its search. */
    void (*hand_back)(struct sl_owner *owner, sl_sequence *sequence);
} sl_owner;

typedef enum {
    SL_SEQUENCE_RUNNING,
    SL_SEQUENCE_FINISHED,
    SL_SEQUENCE_DROPPED, /* it failed, or is no longer wanted */
    SL_SEQUENCE_AGAIN,   /* it is to wait for a larger reservation */
} sl_sequence_state;

struct sl_sequence {
    const sl_model *model;
    sl_ints ids; /* borrowed */
    const float
        *encoded; /* borrowed, or NULL: the data of a source like this, for a probe that keeps none of it */
    sl_search_options options;
    sl_probe probe;
    /* Either may be NULL. What the owner will make of that many positions, which is reserved with them;
     * and a look at the numbers after each step, on the worker. */
    size_t (*result_bytes)(const sl_sequence *sequence, int positions);
    sl_status (*stepped)(sl_sequence *sequence, sl_workspace *workspace, sl_error *error);

    /* Set by sl_sequence_init and the scheduler. */
    sl_owner *owner;
    const atomic_bool *unwanted;
    sl_sequence_state state;
    int positions; /* how many to reserve memory for at the start */
    size_t reserved;
    sl_source *source; /* NULL until it starts */
    sl_search *search;
    STAILQ_ENTRY(sl_sequence) link;
};

typedef STAILQ_HEAD(sl_sequences, sl_sequence) sl_sequences;

/* Readies one whose first fields are filled. It is dropped once `*unwanted` is true. */
void sl_sequence_init(sl_sequence *sequence, sl_owner *owner, const atomic_bool *unwanted);
/* How many tokens it is likely to write. */
int sl_sequence_expected_steps(const sl_sequence *sequence);
bool sl_sequence_is_wanted(const sl_sequence *sequence);
/* What must be reserved to start it. */
size_t sl_sequence_bytes(const sl_sequence *sequence);

/* Each of these may leave SL_SEQUENCE_RUNNING. */

/* Makes the source, not yet encoded unless it came so, and the search. */
void sl_sequence_start(sl_sequence *sequence);
/* Fills the rows of its next step, as many as sl_search_row_count gave. */
void sl_sequence_prepare(sl_sequence *sequence, sl_row *rows, int count);
/* Reads the step. */
void sl_sequence_advance(sl_sequence *sequence, sl_workspace *workspace);
void sl_sequence_fail(sl_sequence *sequence, const sl_error *error);
void sl_sequence_run_out_of_memory(sl_sequence *sequence);

/* What a finished one that keeps its positions holds of its best result. False when memory runs out. */
bool sl_sequence_trace(const sl_sequence *sequence, sl_arena *arena, sl_trace *trace);
/* Gives back all but what the caches hold, for the owner to allocate. */
void sl_sequence_trim(sl_sequence *sequence);
/* Frees all that it holds, and gives back its reservation. Harmless when it holds nothing. */
void sl_sequence_release(sl_sequence *sequence);

#endif
