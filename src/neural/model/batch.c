#include "neural/model/batch.h"

#include <stdatomic.h>

enum {
    MOST_PARTS = 16,
    LEAST_ROWS = 18, /* with fewer, a member would wait for the weights, which it now reads all of */
};
static const double UNEVENNESS = 1.1; /* about what running together costs */

typedef struct {
    const sl_model *model;
    sl_workspace *workspace;
    sl_source *const *sources; /* to encode; or */
    const sl_row *rows;        /* to step */
    int count;
    int starts[MOST_PARTS + 1];
    atomic_bool failed;
} batch;

static int rows_of(const batch *work, int item) {
    return work->sources ? work->sources[item]->length : 1;
}

static bool may_cut_before(const batch *work, int item) {
    return work->sources || item == work->count || work->rows[item].source != work->rows[item - 1].source;
}

/* Cuts between sources, as near to equal shares as it can. False when that is not near enough. */
static bool divide(batch *work, int parts) {
    int total = 0;
    for (int item = 0; item < work->count; item++)
        total += rows_of(work, item);
    if (parts == 1 || parts > MOST_PARTS || total < parts * LEAST_ROWS)
        return false;
    double share = (double)total / parts;
    for (int part = 1, item = 0, taken = 0; part <= parts; part++) {
        int before = taken;
        while (item < work->count && (taken == before || taken + rows_of(work, item) / 2.0 <= part * share ||
                                      !may_cut_before(work, item)))
            taken += rows_of(work, item++);
        if (taken == before || taken - before > share * UNEVENNESS)
            return false;
        work->starts[part] = item;
    }
    return true;
}

static bool run(const batch *work, sl_workspace *workspace, int first, int end) {
    const sl_architecture *architecture = work->model->architecture;
    return work->sources ? architecture->encode(work->model, workspace, work->sources + first, end - first)
                         : architecture->step(work->model, workspace, work->rows + first, end - first);
}

static void run_part(void *context, int part, int member) {
    batch *work = context;
    if (!run(work, work->workspace->alone[member], work->starts[part], work->starts[part + 1]))
        work->failed = true;
}

static bool run_batch(batch *work) {
    sl_team *team = work->workspace->team;
    if (!divide(work, sl_team_size(team)))
        return run(work, work->workspace, 0, work->count);
    sl_team_run(team, run_part, work, sl_team_size(team));
    return !work->failed;
}

bool sl_model_encode(const sl_model *model, sl_workspace *workspace, sl_source *const *sources, int count) {
    return run_batch(&(batch){.model = model, .workspace = workspace, .sources = sources, .count = count});
}

bool sl_model_step(const sl_model *model, sl_workspace *workspace, const sl_row *rows, int count) {
    return run_batch(&(batch){.model = model, .workspace = workspace, .rows = rows, .count = count});
}
