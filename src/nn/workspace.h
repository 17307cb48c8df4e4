/* A worker's threads and scratch memory. Only its worker touches it. */
#ifndef SL_NN_WORKSPACE_H
#define SL_NN_WORKSPACE_H

#include "nn/team.h"
#include "searchlight/types.h"

/* Memory that is reused from step to step and grows only when a batch is the largest yet. */
typedef struct {
    void *bytes;
    size_t size;
} sl_scratch;

typedef struct {
    sl_team *team;
    sl_scratch activations;      /* the architecture's */
    sl_scratch quantised, picks; /* for linear.c and pick.c */
} sl_workspace;

sl_workspace *sl_workspace_create(int threads);
void sl_workspace_free(sl_workspace *workspace);

/* At least `size` bytes on a cache line, holding anything; NULL when memory runs out. */
void *sl_scratch_get(sl_scratch *scratch, size_t size);

#endif
