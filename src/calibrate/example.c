#include "calibrate/example.h"

#include "base/status.h"
#include "text/unicode.h"
#include "translate/align/vectors.h"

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

/* Such as the stop of "Mr.": a gold link of the whole says nothing about it. */
static bool is_attached_mark(const sl_axis *axis, int word) {
    return (shares_chunk(axis, word, word - 1) || shares_chunk(axis, word, word + 1)) &&
           !sl_is_wordy(sl_char_at(axis->spelled.text, axis->words.spans[word].start));
}

static void label_by_gold(sl_example *example) {
    const sl_grid *grid = &example->grid;
    for (int row = 0, cell = 0; row < grid->target.words.count; row++)
        for (int column = 0; column < grid->source.words.count; column++, cell++) {
            const sl_gold_link *link = find_gold(example, row, column);
            if (link)
                example->labels[cell] = link->sure && !is_attached_mark(&grid->source, column) &&
                                                !is_attached_mark(&grid->target, row)
                                            ? SL_LINKED
                                            : SL_UNSURE;
        }
}

static bool copy_side(const sl_side *side, sl_text text, sl_arena *arena, sl_spelled *spelled) {
    sl_span *spans = SL_NEW(arena, sl_span, side->count);
    *spelled = (sl_spelled){
        {sl_arena_copy(arena, text.bytes, text.length), text.length}, spans, side->count, NULL, 0};
    if (spans && side->count)
        memcpy(spans, side->spans, sizeof *spans * (size_t)side->count);
    return spans && spelled->text.bytes;
}

static bool pool_views(const sl_sentence *sentence, int views, sl_example *example) {
    size_t steps = (size_t)sentence->best.target.count, length = (size_t)sentence->source.count;
    float *matrix = malloc(sizeof(float) * (steps * length + 1));
    if (!matrix)
        return false;
    for (int view = 0; view < views; view++) {
        for (size_t row = 0; row < steps; row++) {
            const sl_step *step = sentence->steps[view % 2 && row + 1 < steps ? row + 1 : row];
            memcpy(matrix + row * length, step->tensors[SL_WEIGHTS].values + view / 2 * length,
                   sizeof(float) * length);
        }
        sl_grid_pool(&example->grid, matrix, example->views + (size_t)view * example->cells);
    }
    free(matrix);
    return true;
}

sl_status sl_example_create(const sl_sentence *sentence, sl_text source, sl_text target, sl_gold gold,
                            sl_arena *arena, sl_example *example, sl_error *error) {
    *example = (sl_example){.gold = gold};
    sl_spelled from, to;
    if (!copy_side(&sentence->source, source, arena, &from) ||
        !copy_side(&sentence->best.target, target, arena, &to))
        return sl_no_memory(error);
    SL_TRY(sl_grid_create(from, to, arena, &example->grid, error));
    SL_TRY(sl_check_word_pairs(example->grid.source.words.count, example->grid.target.words.count, error));
    int views = 2 * sentence->layers.count * sentence->heads.count;
    example->cells = example->grid.source.words.count * example->grid.target.words.count;
    example->views = SL_NEW(arena, float, (size_t)views * example->cells);
    example->labels = SL_NEW(arena, uint8_t, example->cells);
    example->derivatives = SL_NEW(arena, float, example->cells);
    if (!example->views || !example->labels || !example->derivatives ||
        !sl_evidence_create(&example->grid, arena, &example->evidence) ||
        !pool_views(sentence, views, example))
        return sl_no_memory(error);
    if (gold.links)
        label_by_gold(example);
    return SL_OK;
}

void sl_example_mix(sl_example *example, const float *mixture, int views) {
    float *attention = example->evidence.attention;
    memset(attention, 0, sizeof(float) * (size_t)example->cells);
    for (int view = 0; view < views; view++)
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

static bool links_chunks(const sl_example *example, const float *link_weights, int first_row,
                         int first_column) {
    for (int row = first_row; row < chunk_end(&example->grid.target, first_row); row++)
        for (int column = first_column; column < chunk_end(&example->grid.source, first_column); column++)
            if (sl_evidence_chance(&example->evidence, link_weights, row, column) > 0.5f)
                return true;
    return false;
}

void sl_example_tally(const sl_example *example, const float *link_weights, sl_tally *tally) {
    const sl_axis *source = &example->grid.source, *target = &example->grid.target;
    for (int i = 0; i < example->gold.count; i++)
        tally->total += example->gold.links[i].sure;
    for (int row = 0; row < target->words.count; row = chunk_end(target, row))
        for (int column = 0; column < source->words.count; column = chunk_end(source, column))
            if (links_chunks(example, link_weights, row, column)) {
                const sl_gold_link *link = find_gold(example, row, column);
                tally->total++;
                tally->matched += link ? 1 + link->sure : 0;
            }
}

double sl_error_rate(sl_tally tally) {
    return tally.total ? 1 - (double)tally.matched / tally.total : 0;
}
