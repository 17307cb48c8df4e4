#include "calibrate/example.h"

#include "base/status.h"
#include "text/unicode.h"
#include "translate/align/vectors.h"
#include "translate/align/views.h"

#include <stdlib.h>

int sl_gold_compare(const void *left, const void *right) {
    const sl_gold_link *a = left, *b = right;
    return a->source != b->source ? a->source - b->source : a->target - b->target;
}

static const sl_gold_link *find_gold(const sl_example *example, int row, int column) {
    sl_gold_link key = {example->grid.source.chunks[column], example->grid.target.chunks[row], false};
    return bsearch(&key, example->gold.links, (size_t)example->gold.count, sizeof key, sl_gold_compare);
}

static bool shares_chunk(const sl_axis *axis, int word, int other) {
    return other >= 0 && other < axis->words.count && axis->chunks[other] == axis->chunks[word];
}

bool sl_is_attached_mark(const sl_axis *axis, int word) {
    return (shares_chunk(axis, word, word - 1) || shares_chunk(axis, word, word + 1)) &&
           !sl_is_wordy(sl_char_at(axis->spelled.text, axis->words.spans[word].start));
}

static void label_by_gold(sl_example *example) {
    const sl_grid *grid = &example->grid;
    for (int row = 0, cell = 0; row < grid->target.words.count; row++)
        for (int column = 0; column < grid->source.words.count; column++, cell++) {
            const sl_gold_link *link = find_gold(example, row, column);
            if (link &&
                (sl_is_attached_mark(&grid->source, column) || sl_is_attached_mark(&grid->target, row)))
                example->labels[cell] = SL_UNSURE;
            else if (link)
                example->labels[cell] = link->sure ? SL_LINKED : SL_POSSIBLE;
        }
}

sl_status sl_example_create(sl_spelled source, sl_spelled target, sl_observed observed, sl_gold gold,
                            sl_arena *arena, sl_example *example, sl_error *error) {
    *example = (sl_example){.gold = gold, .observed = observed};
    SL_TRY(sl_grid_create(source, target, arena, &example->grid, error));
    SL_TRY(sl_check_word_pairs(example->grid.source.words.count, example->grid.target.words.count, error));
    example->cells = example->grid.source.words.count * example->grid.target.words.count;
    example->labels = SL_NEW(arena, uint8_t, example->cells);
    example->chances = SL_NEW(arena, float, example->cells);
    example->derivatives = SL_NEW(arena, float, example->cells);
    if (!example->labels || !example->chances || !example->derivatives ||
        !sl_evidence_create(&example->grid, arena, &example->evidence))
        return sl_no_memory(error);
    if (gold.links)
        label_by_gold(example);
    return SL_OK;
}

bool sl_example_pool(sl_example *example, sl_arena *arena) {
    sl_views views;
    if (!sl_views_create(&example->grid, example->observed.heads, arena, &views))
        return false;
    float *attention = SL_NEW(arena, float, views.count);
    example->views = SL_NEW(arena, float, (size_t)views.count * example->cells);
    if (!attention || !example->views)
        return false;
    for (int cell = 0, columns = example->evidence.columns; cell < example->cells; cell++) {
        sl_views_pool(&views, cell / columns, cell % columns, attention);
        for (int view = 0; view < views.count; view++)
            example->views[(size_t)view * example->cells + cell] = attention[view];
    }
    return true;
}

void sl_spread_heads(const sl_alignment_method *method, int layers, int heads, float *mixture) {
    memset(mixture, 0, sizeof(float) * 2 * (size_t)layers * (size_t)heads);
    for (const sl_alignment_head *head = method->heads; head < method->heads + method->head_count; head++)
        mixture[(head->shift * layers + head->layer) * heads + head->head] += head->weight;
}

void sl_example_mix(sl_example *example, const float *mixture) {
    float *attention = example->evidence.attention;
    memset(attention, 0, sizeof(float) * (size_t)example->cells);
    for (int view = 0; view < 2 * example->observed.heads.count; view++)
        if (mixture[view] > 0)
            sl_add_scaled(attention, example->views + (size_t)view * example->cells, mixture[view],
                          example->cells);
    sl_evidence_update(&example->evidence);
}

static int chunk_end(const sl_axis *axis, int word) {
    int end = word + 1;
    while (shares_chunk(axis, word, end))
        end++;
    return end;
}

static bool links_chunks(const sl_example *example, int first_row, int first_column) {
    for (int row = first_row; row < chunk_end(&example->grid.target, first_row); row++)
        for (int column = first_column; column < chunk_end(&example->grid.source, first_column); column++)
            if (example->chances[row * example->evidence.columns + column] > SL_LINK_THRESHOLD)
                return true;
    return false;
}

void sl_example_tally(const sl_example *example, sl_link_tally *tally) {
    const sl_axis *source = &example->grid.source, *target = &example->grid.target;
    for (int i = 0; i < example->gold.count; i++)
        tally->total += example->gold.links[i].sure;
    for (int row = 0; row < target->words.count; row = chunk_end(target, row))
        for (int column = 0; column < source->words.count; column = chunk_end(source, column))
            if (links_chunks(example, row, column)) {
                const sl_gold_link *link = find_gold(example, row, column);
                tally->total++;
                tally->matched += link ? 1 + link->sure : 0;
            }
}

double sl_error_rate(sl_link_tally tally) {
    return tally.total ? 1 - (double)tally.matched / tally.total : 0;
}
