/* The work on one sentence for an explanation or a report on heads. It reads the sentence's finished run a
 * little at a time, and may then replay its output under other edits. All of it is done in the job's actions.
 */
#ifndef SL_ENGINE_INSPECT_EXPLAIN_ANALYSIS_H
#define SL_ENGINE_INSPECT_EXPLAIN_ANALYSIS_H

#include "engine/job.h"

typedef struct sl_analysis sl_analysis;

/* One forced run of the sentence's output. */
typedef struct {
    bool is_edited;
    sl_edit edit;         /* beside the request's own */
    int32_t indices[2];   /* room for its lists */
    const float *encoded; /* see sl_sequence */
    sl_search_options options;
} sl_replay;

/* A method. */
typedef struct {
    sl_probe probe;
    /* Its multiply-adds, with the sentence's own run. */
    double (*cost)(const sl_analysis *analysis, int length, int steps);
    /* Refuses what it can before the run. `sequence` is NULL when there will be none. */
    sl_status (*check)(sl_analysis *analysis, const sl_sequence *sequence, sl_error *error);
    /* Makes `state`, once the run has finished. */
    sl_status (*begin)(sl_analysis *analysis, sl_error *error);
    /* A short piece of the work on `trace`, which lives until `*more` is false; or NULL. */
    sl_status (*read)(sl_analysis *analysis, bool *more, sl_error *error);
    /* For each of `replays`: changes a plain one, and reads what it gave. NULL if it never has any. */
    void (*vary)(const sl_analysis *analysis, int index, sl_replay *replay);
    void (*take)(sl_analysis *analysis, int index, const sl_search *search);
    /* Once that is all done and the sentence is published, whether or not it ran. */
    sl_status (*finish)(sl_analysis *analysis, sl_error *error);
} sl_analyser;

struct sl_analysis {
    sl_job *job;
    int item;
    const sl_analyser *analyser;
    const sl_model *model;
    sl_sentence *sentence;
    sl_arena *scratch; /* freed after `finish` */
    void *state;

    /* Of the run; empty when there was none. */
    sl_ints source, target;
    const float *logprobs; /* [target] */
    sl_trace trace;

    int replays; /* set by `begin` */
    int replays_started;
    int awaited; /* its publishing, its reading, and its replays under way */
    double charged;
};

/* Makes the item's `analysis`, charges what it is expected to cost, and has the run keep what it reads. */
sl_status sl_analysis_start(sl_job *job, int item, const sl_analyser *analyser, sl_sequence *sequence,
                            sl_error *error);
/* Call it with the finished run until `*more` is false. */
sl_status sl_analysis_read(sl_analysis *analysis, const sl_sequence *sequence, bool *more, sl_error *error);
/* One of the things that it awaits has come. */
sl_status sl_analysis_arrive(sl_analysis *analysis, sl_error *error);

/* For methods. */

/* The multiply-adds of one forced run. */
double sl_analysis_pass_cost(const sl_analysis *analysis, int length, int steps);
/* Rebuilds one row of a head's weights. An ablated head's are all zero. Gives how many there are. */
int sl_analysis_weights(const sl_analysis *analysis, sl_site site, float *weights);
/* Zeroes in the job's arena, counted against the limit on a reply. With `columns` below 0 it has one axis. */
sl_status sl_analysis_tensor(const sl_analysis *analysis, int rows, int columns, sl_tensor *tensor,
                             sl_error *error);

#endif
