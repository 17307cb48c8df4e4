#include "translate/align/links.h"

#include "base/numbers.h"
#include "base/status.h"
#include "text/spans.h"
#include "translate/align/candidates.h"
#include "translate/align/pharaoh.h"

#include <stdlib.h>

static const float LEAST_CHANCE = 0.01f; /* of a candidate that is kept */

static bool add_candidate(sl_linking *linking, sl_link link, sl_arena *arena) {
    if (!(link.weight >= LEAST_CHANCE))
        return true;
    linking->candidates = sl_grow(arena, linking->candidates, linking->candidate_count, sizeof link);
    if (linking->candidates)
        linking->candidates[linking->candidate_count++] = link;
    return linking->candidates != NULL;
}

static bool is_carried(const sl_linking *linking, sl_link link) {
    return linking->source_copies[link.source] || linking->target_copies[link.target];
}

static void find_copies(sl_linking *linking) {
    const sl_axis *source = &linking->grid.source, *target = &linking->grid.target;
    for (int i = 0; i < SL_MIN(source->spelled.carried_count, target->spelled.carried_count); i++) {
        sl_span from = sl_words_touched(source->words, source->spelled.carried[i]);
        sl_span to = sl_words_touched(target->words, target->spelled.carried[i]);
        for (int column = from.start, row = to.start; column < from.end && row < to.end; column++, row++)
            linking->source_copies[column] = row + 1, linking->target_copies[row] = column + 1;
    }
}

static void sort_candidates(sl_linking *linking) {
    if (linking->candidate_count)
        qsort(linking->candidates, (size_t)linking->candidate_count, sizeof(sl_link), sl_link_compare);
}

/* A word that two carried strings touch has two copies. */
static bool link_copies(sl_linking *linking, sl_arena *arena) {
    bool ok = true;
    for (int column = 0; column < linking->grid.source.words.count; column++)
        if (linking->source_copies[column])
            ok =
                ok && add_candidate(linking, (sl_link){column, linking->source_copies[column] - 1, 1}, arena);
    for (int row = 0; row < linking->grid.target.words.count; row++) {
        int column = linking->target_copies[row] - 1;
        if (column >= 0 && linking->source_copies[column] != row + 1)
            ok = ok && add_candidate(linking, (sl_link){column, row, 1}, arena);
    }
    return ok;
}

static bool link_by_features(sl_linking *linking, sl_arena *arena) {
    const sl_evidence *evidence = &linking->evidence;
    for (int column = 0; column < evidence->columns; column++)
        for (int row = 0; row < evidence->rows; row++) {
            sl_link link = {column, row,
                            sl_evidence_chance(evidence, linking->profile->link_weights, row, column)};
            if (!is_carried(linking, link) && !add_candidate(linking, link, arena))
                return false;
        }
    return true;
}

static bool link_by_network(sl_linking *linking, sl_arena *arena) {
    const sl_network *network = &linking->profile->network;
    if (!sl_vote_take(&linking->grid, linking->observed.heads, &linking->evidence, arena, &linking->vote))
        return false;
    sl_arena scratch = {.budget = arena->budget};
    sl_link_candidates all;
    const float *chances = NULL;
    bool ok = sl_link_candidates_create(network->shape, &linking->evidence, &linking->vote,
                                        &linking->observed, &scratch, &all) &&
              (chances = sl_network_chances(network, &all.graph, &scratch));
    for (int node = 0; ok && node < all.graph.count; node++) {
        sl_link link = {all.pairs[node].source, all.pairs[node].target, chances[node]};
        ok = is_carried(linking, link) || add_candidate(linking, link, arena);
    }
    sl_arena_free(&scratch);
    return ok;
}

static bool link_by_attention(sl_linking *linking, sl_arena *arena) {
    if (!sl_evidence_create(&linking->grid, arena, &linking->evidence))
        return false;
    find_copies(linking);
    sl_grid_pool(&linking->grid, linking->observed.matrix, linking->evidence.attention);
    sl_evidence_update(&linking->evidence);
    return linking->profile->network.weights ? link_by_network(linking, arena)
                                             : link_by_features(linking, arena);
}

sl_status sl_linking_create(const sl_profile *profile, sl_observed observed, sl_spelled source,
                            sl_spelled target, sl_arena *arena, sl_linking *linking, sl_error *error) {
    *linking = (sl_linking){.profile = profile, .observed = observed};
    SL_TRY(sl_grid_create(source, target, arena, &linking->grid, error));
    int rows = linking->grid.target.words.count, columns = linking->grid.source.words.count;
    if (observed.matrix)
        SL_TRY(sl_check_word_pairs(columns, rows, error));
    linking->source_copies = SL_NEW(arena, int, columns);
    linking->target_copies = SL_NEW(arena, int, rows);
    if (!linking->source_copies || !linking->target_copies)
        return sl_no_memory(error);
    for (int word = 0; !observed.matrix && word < SL_MIN(rows, columns); word++)
        linking->source_copies[word] = linking->target_copies[word] = word + 1;
    if ((observed.matrix && !link_by_attention(linking, arena)) || !link_copies(linking, arena))
        return sl_no_memory(error);
    sort_candidates(linking);
    return SL_OK;
}

bool sl_linking_add_reverse(sl_linking *linking, const sl_result *result, sl_arena *arena) {
    const sl_alignment *reverse = result->sentences->best.alignment;
    if (reverse->source_word_count != linking->grid.target.words.count ||
        reverse->target_word_count != linking->grid.source.words.count)
        return true;
    sl_link *both = SL_NEW(arena, sl_link, linking->candidate_count + reverse->candidate_count);
    if (!both)
        return false;
    int count = 0;
    for (; count < linking->candidate_count; count++) {
        both[count] = linking->candidates[count];
        both[count].weight /= is_carried(linking, both[count]) ? 1 : 2;
    }
    for (int i = 0; i < reverse->candidate_count; i++) {
        sl_link turned = {reverse->candidates[i].target, reverse->candidates[i].source,
                          reverse->candidates[i].weight / 2};
        if (is_carried(linking, turned))
            continue;
        sl_link *same =
            bsearch(&turned, both, (size_t)linking->candidate_count, sizeof turned, sl_link_compare);
        if (same)
            same->weight += turned.weight;
        else
            both[count++] = turned;
    }
    linking->reverse_model = result->model->id;
    linking->candidates = both;
    linking->candidate_count = count;
    sort_candidates(linking);
    return true;
}

/* What went to added tokens is left out, so that a row of words sums to 1 as a row of tokens does. */
static void normalise_rows(float *row, int rows, int columns) {
    for (int i = 0; i < rows; i++, row += columns) {
        float total = 0;
        for (int column = 0; column < columns; column++)
            total += row[column];
        for (int column = 0; column < columns; column++)
            row[column] = total > 0 ? row[column] / total : 1.0f / (float)columns;
    }
}

static bool write_matrices(const sl_linking *linking, sl_arena *arena, sl_alignment *alignment) {
    const sl_grid *grid = &linking->grid;
    int rows = grid->target.words.count, columns = grid->source.words.count;
    int steps = grid->target.spelled.count, length = grid->source.spelled.count;
    float *words = SL_NEW(arena, float, (size_t)rows *columns);
    float *tokens = (float *)sl_arena_copy(arena, linking->observed.matrix, sizeof(float) * steps * length);
    if (!words || !tokens)
        return false;
    sl_grid_pool(grid, tokens, words);
    normalise_rows(words, rows, columns);
    alignment->matrix = (sl_tensor){tokens, 2, {steps, length}};
    alignment->word_matrix = (sl_tensor){words, 2, {rows, columns}};
    return true;
}

static bool write_links(const sl_linking *linking, sl_arena *arena, sl_alignment *alignment) {
    int count = 0;
    for (int i = 0; i < linking->candidate_count; i++)
        count += linking->candidates[i].weight > SL_LINK_THRESHOLD;
    alignment->links = SL_NEW(arena, sl_link, count);
    alignment->candidates = SL_NEW(arena, sl_link, linking->candidate_count);
    if (!alignment->links || !alignment->candidates)
        return false;
    for (int i = 0; i < linking->candidate_count; i++) {
        sl_link link = alignment->candidates[alignment->candidate_count++] = linking->candidates[i];
        if (link.weight > SL_LINK_THRESHOLD)
            alignment->links[alignment->link_count++] = link;
    }
    return true;
}

sl_status sl_linking_write(const sl_linking *linking, bool with_matrices, sl_arena *arena,
                           sl_alignment *alignment, sl_error *error) {
    const sl_grid *grid = &linking->grid;
    *alignment = (sl_alignment){.method = linking->profile->method,
                                .reverse_model = linking->reverse_model,
                                .source_words = sl_axis_words(&grid->source, arena),
                                .target_words = sl_axis_words(&grid->target, arena),
                                .source_word_count = grid->source.words.count,
                                .target_word_count = grid->target.words.count};
    if (!alignment->source_words || !alignment->target_words || !write_links(linking, arena, alignment) ||
        (with_matrices && linking->observed.matrix && !write_matrices(linking, arena, alignment)))
        return sl_no_memory(error);
    sl_arena scratch = {.budget = arena->budget};
    alignment->pharaoh = sl_pharaoh(alignment, arena, &scratch);
    sl_arena_free(&scratch);
    return alignment->pharaoh ? SL_OK : sl_no_memory(error);
}
