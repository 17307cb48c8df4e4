/* A worker's threads and scratch memory. Only its worker touches it. */
#ifndef SL_NEURAL_NN_WORKSPACE_H
#define SL_NEURAL_NN_WORKSPACE_H

#include "neural/nn/team.h"
#include "searchlight/types.h"

/* Memory that is reused from step to step and grows only when a batch is the largest yet. */
typedef struct {
    void *bytes;
    size_t size;
} sl_scratch;

typedef struct sl_workspace {
    sl_team *team;
    sl_scratch activations;                /* the architecture's */
    sl_scratch quantised, picks, screened; /* for linear.c, pick.c and screen.c */
    bool met_flat_rows;                    /* screen.c's guess at its next rows, which changes no result */
} sl_workspace;

sl_workspace *sl_workspace_create(int threads);
void sl_workspace_free(sl_workspace *workspace);

/* At least `size` bytes on a cache line, holding anything; NULL when memory runs out. */
void *sl_scratch_get(sl_scratch *scratch, size_t size);

/* Lays arrays out in one scratch block. Run the same takes twice: with no `bytes` to learn the size,
 * then with the block. */
typedef struct {
    char *bytes;
    size_t size;
} sl_layout;

static inline void *sl_layout_take(sl_layout *layout, size_t count, size_t size) {
    void *start = layout->bytes ? layout->bytes + layout->size : NULL;
    layout->size += (count * size + 63) / 64 * 64;
    return start;
}

/* Goes from the first run to the second. False when memory runs out. */
static inline bool sl_layout_place(sl_layout *layout, sl_scratch *scratch) {
    *layout = (sl_layout){.bytes = sl_scratch_get(scratch, layout->size)};
    return layout->bytes != NULL;
}

#endif
