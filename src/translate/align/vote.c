#include "translate/align/vote.h"

#include "translate/align/vectors.h"

#include <math.h>
#include <string.h>

enum {
    ROUNDS = 2 /* the second is weighed against a mix that the first has mended */
};
static const float SURE = 0.2f; /* the least strength of a pair by which heads are judged */
static const float TINY = 1e-6f;

/* Turns each head's agreement into its part, and returns the highest. */
static float share_out(float *parts, int heads) {
    float most = TINY, total = TINY;
    for (int head = 0; head < heads; head++)
        most = fmaxf(most, parts[head]);
    for (int head = 0; head < heads; head++) {
        float agreement = parts[head] / most;
        total += parts[head] = agreement * agreement * agreement;
    }
    for (int head = 0; head < heads; head++)
        parts[head] /= total;
    return most;
}

static void weigh(sl_vote *vote, const sl_evidence *evidence, float *scratch /* [2 * views] */) {
    int count = vote->views.count;
    memset(vote->parts, 0, sizeof(float) * (size_t)count);
    for (int row = 0, cell = 0; row < evidence->rows; row++)
        for (int column = 0; column < evidence->columns; column++, cell++) {
            float strength = evidence->strength[cell];
            if (!(strength >= SURE))
                continue;
            sl_views_read(&vote->views, row, column, scratch, scratch + count);
            sl_add_scaled(vote->parts, scratch + count, strength * strength, count);
        }
    float best[] = {share_out(vote->parts, count / 2), share_out(vote->parts + count / 2, count / 2)};
    for (int shift = 0; shift < 2; shift++) /* none at a third of the other's agreement, and all at a half */
        vote->trust[shift] = fminf(fmaxf(6 * best[shift] / best[!shift] - 2, 0), 1);
}

static void write_mixture(const sl_vote *vote, float *mixture) {
    for (int view = 0, heads = vote->views.heads.count; view < 2 * heads; view++) {
        int shift = view >= heads;
        mixture[view] = vote->parts[view] * (vote->trust[shift] + 1 - vote->trust[!shift]) / 2;
    }
}

bool sl_vote_take(const sl_grid *grid, sl_all_heads heads, sl_evidence *evidence, sl_arena *arena,
                  sl_vote *vote) {
    int cells = evidence->rows * evidence->columns;
    float *scratch = SL_NEW(arena, float, 4 * heads.count), *voted = SL_NEW(arena, float, cells);
    vote->parts = SL_NEW(arena, float, 2 * heads.count);
    if (!scratch || !voted || !vote->parts || !sl_views_create(grid, heads, arena, &vote->views))
        return false;
    for (int round = 0; round < ROUNDS; round++) {
        weigh(vote, evidence, scratch);
        write_mixture(vote, scratch);
        if (!sl_views_mix(&vote->views, scratch, arena, voted))
            return false;
        for (int cell = 0; cell < cells; cell++)
            evidence->attention[cell] = (evidence->attention[cell] + voted[cell]) / 2;
        sl_evidence_update(evidence);
    }
    return true;
}
