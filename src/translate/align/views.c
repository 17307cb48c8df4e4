#include "translate/align/views.h"

#include "base/numbers.h"
#include "translate/align/vectors.h"

#include <math.h>
#include <string.h>

static void add_squares(float *restrict sums, const uint8_t *restrict roots, float scale, int count) {
    scale *= 1.0f / (SL_HEAD_ROOT_SCALE * SL_HEAD_ROOT_SCALE);
    for (int i = 0; i < count; i++)
        sums[i] += scale * (float)(roots[i] * roots[i]);
}

static const uint8_t *roots_at(const sl_views *views, int step, int token) {
    return views->heads.roots +
           ((size_t)step * views->grid->source.spelled.count + token) * views->heads.count;
}

static int shifted(const sl_axis *target, int step) {
    return SL_MIN(step + 1, target->spelled.count - 1);
}

/* The part that each of a target word's tokens has in its mean. */
static float token_part(const sl_axis *target, int word) {
    int used = 0;
    for (int token = target->tokens[word].start; token < target->tokens[word].end; token++)
        used += target->shares[token] > 0;
    return 1.0f / (float)SL_MAX(used, 1);
}

void sl_views_pool(const sl_views *views, int row, int column, float *attention) {
    const sl_axis *source = &views->grid->source, *target = &views->grid->target;
    int heads = views->heads.count;
    float part = token_part(target, row);
    memset(attention, 0, sizeof(float) * (size_t)views->count);
    for (int step = target->tokens[row].start; step < target->tokens[row].end; step++)
        for (int token = source->tokens[column].start;
             target->shares[step] > 0 && token < source->tokens[column].end; token++) {
            float scale = part * source->shares[token];
            add_squares(attention, roots_at(views, step, token), scale, heads);
            add_squares(attention + heads, roots_at(views, shifted(target, step), token), scale, heads);
        }
}

void sl_views_read(const sl_views *views, int row, int column, float *restrict attention,
                   float *restrict shares) {
    const float floor = 0.01f; /* so that a word that a head passes over has no large share */
    const float *restrict across = views->row_totals + (size_t)row * views->count;
    const float *restrict down = views->column_totals + (size_t)column * views->count;
    sl_views_pool(views, row, column, attention);
    for (int view = 0; view < views->count; view++)
        shares[view] = attention[view] / sqrtf((across[view] + floor) * (down[view] + floor));
}

bool sl_views_mix(const sl_views *views, const float *mixture, sl_arena *arena, float *words) {
    const sl_axis *source = &views->grid->source, *target = &views->grid->target;
    int heads = views->heads.count, steps = target->spelled.count, length = source->spelled.count;
    float *matrix = SL_NEW(arena, float, (size_t)steps *length), *weights = SL_NEW(arena, float, heads);
    if (!matrix || !weights)
        return false;
    for (int step = 0; step < steps; step++)
        for (int token = 0; token < length; token++) {
            if (source->shares[token] == 0)
                continue;
            memset(weights, 0, sizeof(float) * (size_t)heads);
            add_squares(weights, roots_at(views, step, token), 1, heads);
            float *cell = matrix + (size_t)step * length + token,
                  later = sl_sum_products(weights, mixture + heads, heads);
            *cell += sl_sum_products(weights, mixture, heads) + (step + 1 == steps ? later : 0);
            if (step > 0)
                cell[-length] += later;
        }
    sl_grid_pool(views->grid, matrix, words);
    return true;
}

/* Totals are linear in the tokens' attention, so one pass over the tokens gives them all. */
typedef struct {
    float *parts;    /* [step][2]: how much a step counts in all target words, as it is and shifted */
    float *by_step;  /* [step][heads] */
    float *by_token; /* [source token][views] */
} token_totals;

static void total_tokens(const sl_views *views, const token_totals *totals) {
    const sl_axis *source = &views->grid->source, *target = &views->grid->target;
    int heads = views->heads.count;
    for (int row = 0; row < target->words.count; row++) {
        float part = token_part(target, row);
        for (int step = target->tokens[row].start; step < target->tokens[row].end; step++)
            if (target->shares[step] > 0)
                totals->parts[2 * step] += part, totals->parts[2 * shifted(target, step) + 1] += part;
    }
    for (int step = 0; step < target->spelled.count; step++)
        for (int token = 0; token < source->spelled.count; token++) {
            if (source->shares[token] == 0)
                continue;
            const uint8_t *roots = roots_at(views, step, token);
            float *by_token = totals->by_token + (size_t)token * views->count;
            add_squares(totals->by_step + (size_t)step * heads, roots, 1, heads);
            add_squares(by_token, roots, totals->parts[2 * step], heads);
            add_squares(by_token + heads, roots, totals->parts[2 * step + 1], heads);
        }
}

static void total_words(sl_views *views, const token_totals *totals) {
    const sl_axis *source = &views->grid->source, *target = &views->grid->target;
    int heads = views->heads.count;
    for (int row = 0; row < target->words.count; row++) {
        float *total = views->row_totals + (size_t)row * views->count, part = token_part(target, row);
        for (int step = target->tokens[row].start; step < target->tokens[row].end; step++) {
            float scale = target->shares[step] > 0 ? part : 0;
            sl_add_scaled(total, totals->by_step + (size_t)step * heads, scale, heads);
            sl_add_scaled(total + heads, totals->by_step + (size_t)shifted(target, step) * heads, scale,
                          heads);
        }
    }
    for (int column = 0; column < source->words.count; column++)
        for (int token = source->tokens[column].start; token < source->tokens[column].end; token++)
            sl_add_scaled(views->column_totals + (size_t)column * views->count,
                          totals->by_token + (size_t)token * views->count, source->shares[token],
                          views->count);
}

bool sl_views_create(const sl_grid *grid, sl_all_heads heads, sl_arena *arena, sl_views *views) {
    size_t count = 2 * (size_t)heads.count, steps = (size_t)grid->target.spelled.count;
    *views = (sl_views){grid, heads, (int)count, SL_NEW(arena, float, count * grid->target.words.count),
                        SL_NEW(arena, float, count * grid->source.words.count)};
    token_totals totals = {SL_NEW(arena, float, 2 * steps), SL_NEW(arena, float, steps *heads.count),
                           SL_NEW(arena, float, count * grid->source.spelled.count)};
    if (!views->row_totals || !views->column_totals || !totals.parts || !totals.by_step || !totals.by_token)
        return false;
    total_tokens(views, &totals);
    total_words(views, &totals);
    return true;
}
