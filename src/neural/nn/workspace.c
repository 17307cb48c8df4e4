#include "neural/nn/workspace.h"

#include "base/numbers.h"

#include <stdlib.h>

sl_workspace *sl_workspace_create(int threads) {
    sl_workspace *workspace = calloc(1, sizeof *workspace);
    if (!workspace)
        return NULL;
    workspace->team = sl_team_create(threads);
    if (workspace->team)
        return workspace;
    sl_workspace_free(workspace);
    return NULL;
}

void sl_workspace_free(sl_workspace *workspace) {
    if (!workspace)
        return;
    sl_team_free(workspace->team);
    free(workspace->activations.bytes);
    free(workspace->quantised.bytes);
    free(workspace->picks.bytes);
    free(workspace->screened.bytes);
    free(workspace);
}

void *sl_scratch_get(sl_scratch *scratch, size_t size) {
    if (scratch->bytes && size <= scratch->size)
        return scratch->bytes;
    free(scratch->bytes);
    scratch->size = SL_ROUND_UP(size + size / 4 + 1, 64);
    scratch->bytes = aligned_alloc(64, scratch->size);
    return scratch->bytes;
}
