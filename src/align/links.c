#include "align/links.h"

#include "align/grid.h"
#include "base/status.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static sl_word *list_words(const sl_axis *axis, sl_arena *arena) {
    sl_word *words = SL_NEW(arena, sl_word, axis->words.count);
    for (int i = 0; words && i < axis->words.count; i++) {
        sl_span span = axis->words.spans[i];
        words[i] = (sl_word){{axis->spelled.text.bytes + span.start, (size_t)(span.end - span.start)}, span};
    }
    return words;
}

static bool link_copy(sl_arena *arena, sl_alignment *alignment) {
    int count = alignment->source_word_count < alignment->target_word_count ? alignment->source_word_count
                                                                            : alignment->target_word_count;
    alignment->links = SL_NEW(arena, sl_link, count);
    if (!alignment->links)
        return false;
    for (int word = 0; word < count; word++)
        alignment->links[word] = (sl_link){word, word, 1};
    alignment->link_count = count;
    return true;
}

/* `chances` is [target words][source words]. Links come in the order of their source words. */
static bool keep_likely(const float *chances, sl_arena *arena, sl_alignment *alignment) {
    int rows = alignment->target_word_count, columns = alignment->source_word_count, count = 0;
    for (size_t cell = 0; cell < (size_t)rows * columns; cell++)
        count += chances[cell] > 0.5f;
    alignment->links = SL_NEW(arena, sl_link, count);
    for (int column = 0; alignment->links && column < columns; column++)
        for (int row = 0; row < rows; row++) {
            float chance = chances[(size_t)row * columns + column];
            if (chance > 0.5f)
                alignment->links[alignment->link_count++] = (sl_link){column, row, chance};
        }
    return alignment->links;
}

static bool link_by_attention(const sl_profile *profile, const sl_grid *grid, const float *matrix,
                              sl_arena *arena, sl_alignment *alignment) {
    (void)profile;
    int rows = grid->target.words.count, columns = grid->source.words.count;
    float *words = SL_NEW(arena, float, (size_t)rows *columns);
    float *chances = SL_NEW(arena, float, (size_t)rows *columns);
    float *sums = SL_NEW(arena, float, rows + columns);
    if (!words || !chances || !sums)
        return false;
    sl_grid_pool(grid, matrix, words);
    for (int cell = 0; cell < rows * columns; cell++) {
        chances[cell] = words[cell] * words[cell] + 1e-12f;
        sums[cell / columns] += chances[cell];
        sums[rows + cell % columns] += chances[cell];
    }
    for (int cell = 0; cell < rows * columns; cell++)
        chances[cell] /= sqrtf(sums[cell / columns] * sums[rows + cell % columns]);
    alignment->matrix =
        (sl_tensor){(float *)matrix, 2, {grid->target.spelled.count, grid->source.spelled.count}};
    alignment->word_matrix = (sl_tensor){words, 2, {rows, columns}};
    return keep_likely(chances, arena, alignment);
}

static int compare_links(const void *left, const void *right) {
    const sl_link *a = left, *b = right;
    return a->source != b->source ? a->source - b->source : a->target - b->target;
}

static const char *write_pharaoh(const sl_grid *grid, const sl_alignment *alignment, sl_arena *arena) {
    int count = alignment->link_count;
    sl_link *pairs = SL_NEW(arena, sl_link, count);
    if (!pairs)
        return NULL;
    for (int i = 0; i < count; i++)
        pairs[i] = (sl_link){grid->source.chunks[alignment->links[i].source],
                             grid->target.chunks[alignment->links[i].target], 1};
    qsort(pairs, (size_t)count, sizeof *pairs, compare_links);
    char *text = SL_NEW(arena, char, (size_t)count * sizeof "2147483647-2147483647" + 1), *end = text;
    for (int i = 0; text && i < count; i++)
        if (i == 0 || compare_links(&pairs[i - 1], &pairs[i]) != 0)
            end += sprintf(end, "%s%d-%d", i ? " " : "", pairs[i].source, pairs[i].target);
    return text;
}

sl_status sl_align_words(const sl_profile *profile, const float *matrix, sl_spelled source, sl_spelled target,
                         sl_arena *arena, sl_alignment *alignment, sl_error *error) {
    sl_grid grid;
    SL_TRY(sl_grid_create(source, target, arena, &grid, error));
    *alignment = (sl_alignment){.method = profile->method,
                                .source_words = list_words(&grid.source, arena),
                                .target_words = list_words(&grid.target, arena),
                                .source_word_count = grid.source.words.count,
                                .target_word_count = grid.target.words.count};
    if (!alignment->source_words || !alignment->target_words)
        return sl_no_memory(error);
    if (!(matrix ? link_by_attention(profile, &grid, matrix, arena, alignment) : link_copy(arena, alignment)))
        return sl_no_memory(error);
    alignment->pharaoh = write_pharaoh(&grid, alignment, arena);
    return alignment->pharaoh ? SL_OK : sl_no_memory(error);
}
