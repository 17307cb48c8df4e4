/* machine_limit THREADS MEGABYTES: prints, as JSON, how fast this machine multiplies with everything in
 * the nearest caches, and how fast it reads a block of that size again and again. */
#include "base/clock.h"
#include "neural/kernels/kernels.h"
#include "neural/nn/store.h"
#include "neural/nn/team.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    ROWS = 24,
    INPUTS = 512,
    REPEATS = 200,
    TRIALS = 20
};

typedef struct {
    sl_packing packing;
    const char *block;
    size_t share; /* of the block, for each thread */
} trial;

static void multiply(void *context, int task, int member) {
    (void)task, (void)member;
    static _Alignas(64) float zeros[INPUTS * SL_PANEL];
    _Alignas(64) float out[ROWS * SL_PANEL];
    const trial *work = context;
    for (int i = 0; i < REPEATS; i++)
        sl_kernels_get()->multiply[work->packing](&(sl_panel_product){.panel = zeros,
                                                                      .inputs = INPUTS,
                                                                      .rows = ROWS,
                                                                      .in = zeros,
                                                                      .groups = (void *)zeros,
                                                                      .scales = zeros,
                                                                      .out = out,
                                                                      .out_stride = SL_PANEL});
}

/* One word of each cache line brings in the whole of it. */
static void read_block(void *context, int task, int member) {
    (void)member;
    const trial *work = context;
    const volatile char *start = work->block + (size_t)task * work->share;
    for (size_t at = 0; at < work->share; at += 64)
        (void)start[at];
}

static double best_seconds(sl_team *team, sl_team_task *task, trial work) {
    double best = INFINITY;
    for (int i = 0; i < TRIALS; i++) {
        double start = sl_now();
        sl_team_run(team, task, &work, sl_team_size(team));
        best = fmin(best, sl_now() - start);
    }
    return best;
}

int main(int count, char **arguments) {
    int threads = count == 3 ? atoi(arguments[1]) : 0;
    size_t bytes = count == 3 ? (size_t)atoi(arguments[2]) * 1000000 : 0;
    sl_team *team = threads > 0 ? sl_team_create(threads) : NULL;
    sl_store *store = sl_store_create();
    char *block = team && store && bytes ? sl_store_alloc(store, bytes) : NULL;
    if (!block) {
        fputs("usage: machine_limit THREADS MEGABYTES\n", stderr);
        return EXIT_FAILURE;
    }
    memset(block, 1, bytes);
    double operations = (double)threads * REPEATS * ROWS * INPUTS * SL_PANEL;
    printf("{\"float32\": %g, \"int8\": %g, \"bytes\": %g}\n",
           operations / best_seconds(team, multiply, (trial){.packing = SL_PACK_F32}),
           operations / best_seconds(team, multiply, (trial){.packing = SL_PACK_INT8}),
           (double)bytes /
               best_seconds(team, read_block, (trial){.block = block, .share = bytes / (size_t)threads}));
    sl_store_free(store);
    sl_team_free(team);
    return EXIT_SUCCESS;
}
