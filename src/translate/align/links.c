#include "translate/align/links.h"

#include "base/numbers.h"
#include "base/status.h"
#include "text/spans.h"
#include "translate/align/evidence.h"
#include "translate/align/pharaoh.h"

static bool link_copy(sl_arena *arena, sl_alignment *alignment) {
    int count = SL_MIN(alignment->source_word_count, alignment->target_word_count);
    alignment->links = SL_NEW(arena, sl_link, count);
    if (!alignment->links)
        return false;
    for (int word = 0; word < count; word++)
        alignment->links[word] = (sl_link){word, word, 1};
    alignment->link_count = count;
    return true;
}

/* For each word, one more than the index of its copy on the other side; 0: it was not carried. */
typedef struct {
    int *of_source, *of_target;
} copies;

static bool find_copies(const sl_grid *grid, sl_arena *arena, copies *found) {
    const sl_axis *source = &grid->source, *target = &grid->target;
    *found = (copies){SL_NEW(arena, int, source->words.count), SL_NEW(arena, int, target->words.count)};
    if (!found->of_source || !found->of_target)
        return false;
    for (int i = 0; i < SL_MIN(source->spelled.carried_count, target->spelled.carried_count); i++) {
        sl_span from = sl_words_touched(source->words, source->spelled.carried[i]);
        sl_span to = sl_words_touched(target->words, target->spelled.carried[i]);
        for (int column = from.start, row = to.start; column < from.end && row < to.end; column++, row++)
            found->of_source[column] = row + 1, found->of_target[row] = column + 1;
    }
    return true;
}

static bool link_likely(const sl_evidence *evidence, const float *weights, copies carried, sl_arena *arena,
                        sl_alignment *alignment) {
    for (int column = 0; column < evidence->columns; column++)
        for (int row = 0; row < evidence->rows; row++) {
            float chance =
                carried.of_source[column] || carried.of_target[row]
                    ? (float)(carried.of_source[column] == row + 1 || carried.of_target[row] == column + 1)
                    : sl_evidence_chance(evidence, weights, row, column);
            if (chance <= 0.5f)
                continue;
            alignment->links = sl_grow(arena, alignment->links, alignment->link_count, sizeof(sl_link));
            if (!alignment->links)
                return false;
            alignment->links[alignment->link_count++] = (sl_link){column, row, chance};
        }
    return true;
}

/* What went to added tokens is left out, so that a row of words sums to 1 as a row of tokens does. */
static void normalise_rows(const sl_evidence *evidence, float *words) {
    const float *row = evidence->attention;
    for (int i = 0; i < evidence->rows; i++, row += evidence->columns) {
        float total = 0;
        for (int column = 0; column < evidence->columns; column++)
            total += row[column];
        for (int column = 0; column < evidence->columns; column++)
            *words++ = total > 0 ? row[column] / total : 1.0f / (float)evidence->columns;
    }
}

static bool write_matrices(const sl_grid *grid, const float *matrix, const sl_evidence *evidence,
                           sl_arena *arena, sl_alignment *alignment) {
    float *words = SL_NEW(arena, float, (size_t)evidence->rows * evidence->columns);
    if (!words)
        return false;
    normalise_rows(evidence, words);
    alignment->matrix =
        (sl_tensor){(float *)matrix, 2, {grid->target.spelled.count, grid->source.spelled.count}};
    alignment->word_matrix = (sl_tensor){words, 2, {evidence->rows, evidence->columns}};
    return true;
}

static bool link_by_attention(const sl_profile *profile, const sl_grid *grid, const float *matrix,
                              bool with_matrices, sl_arena *arena, sl_arena *scratch,
                              sl_alignment *alignment) {
    sl_evidence evidence;
    copies carried;
    if (!sl_evidence_create(grid, scratch, &evidence) || !find_copies(grid, scratch, &carried))
        return false;
    sl_grid_pool(grid, matrix, evidence.attention);
    sl_evidence_update(&evidence);
    return (!with_matrices || write_matrices(grid, matrix, &evidence, arena, alignment)) &&
           link_likely(&evidence, profile->link_weights, carried, arena, alignment);
}

static sl_status align(const sl_profile *profile, const float *matrix, const sl_grid *grid,
                       bool with_matrices, sl_arena *arena, sl_arena *scratch, sl_alignment *alignment,
                       sl_error *error) {
    int rows = grid->target.words.count, columns = grid->source.words.count;
    if (matrix)
        SL_TRY(sl_check_word_pairs(columns, rows, error));
    *alignment = (sl_alignment){.method = profile->method,
                                .source_words = sl_axis_words(&grid->source, arena),
                                .target_words = sl_axis_words(&grid->target, arena),
                                .source_word_count = columns,
                                .target_word_count = rows};
    if (!alignment->source_words || !alignment->target_words)
        return sl_no_memory(error);
    if (!(matrix ? link_by_attention(profile, grid, matrix, with_matrices, arena, scratch, alignment)
                 : link_copy(arena, alignment)))
        return sl_no_memory(error);
    alignment->pharaoh = sl_pharaoh(alignment, arena, scratch);
    return alignment->pharaoh ? SL_OK : sl_no_memory(error);
}

sl_status sl_align_words(const sl_profile *profile, const float *matrix, sl_spelled source, sl_spelled target,
                         bool with_matrices, sl_arena *arena, sl_alignment *alignment, sl_error *error) {
    sl_arena scratch = {.budget = arena->budget};
    sl_grid grid;
    sl_status status = sl_grid_create(source, target, &scratch, &grid, error);
    if (status == SL_OK)
        status = align(profile, matrix, &grid, with_matrices, arena, &scratch, alignment, error);
    sl_arena_free(&scratch);
    return status;
}
