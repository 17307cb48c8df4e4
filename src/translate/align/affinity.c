#include "translate/align/affinity.h"

#include "base/numbers.h"
#include "base/status.h"
#include "text/unicode.h"

#include <math.h>

static const float ATTENTION_WEIGHT = 0.25f; /* beside a link's, so that it decides only for unlinked words */
static const float PINNED = 100;

static float *row_of(const sl_affinity *affinity, int target) {
    return affinity->sums + (size_t)target * (affinity->source.count + 1);
}

static void choose_best(sl_affinity *affinity) {
    for (int source = 0; source < affinity->source.count; source++) {
        int best = 0;
        for (int target = 1; target < affinity->target.count; target++)
            if (row_of(affinity, target)[source + 1] > row_of(affinity, best)[source + 1])
                best = target;
        affinity->best[source] = best;
    }
}

static void sum_alignment(sl_affinity *affinity, const sl_alignment *alignment) {
    int columns = affinity->source.count;
    const float *attention = alignment->word_matrix.values;
    for (int target = 0; target < affinity->target.count; target++)
        for (int source = 0; source < columns; source++)
            row_of(affinity, target)[source + 1] = ATTENTION_WEIGHT * *attention++;
    for (int i = 0; i < alignment->link_count; i++) {
        sl_link link = alignment->links[i];
        row_of(affinity, link.target)[link.source + 1] += link.weight;
    }
    choose_best(affinity);
    for (int target = 0; target < affinity->target.count; target++)
        for (float *sum = row_of(affinity, target), *end = sum + columns; sum < end; sum++)
            sum[1] += sum[0];
}

/* The alignment's own words, in which a long carried string is one. */
static sl_status take_words(sl_text text, const sl_word *aligned, int count, sl_arena *arena, sl_words *words,
                            sl_error *error) {
    if (!aligned)
        return sl_words_find(text, arena, words, error);
    *words = (sl_words){count, SL_NEW(arena, sl_span, count)};
    for (int i = 0; words->spans && i < count; i++)
        words->spans[i] = aligned[i].span;
    return words->spans ? SL_OK : sl_no_memory(error);
}

sl_status sl_affinity_create(sl_text source, sl_text target, const sl_alignment *alignment, sl_arena *arena,
                             sl_affinity *affinity, sl_error *error) {
    *affinity = (sl_affinity){.source_text = source, .target_text = target};
    sl_alignment given = alignment ? *alignment : (sl_alignment){0};
    SL_TRY(take_words(source, given.source_words, given.source_word_count, arena, &affinity->source, error));
    SL_TRY(take_words(target, given.target_words, given.target_word_count, arena, &affinity->target, error));
    int rows = affinity->target.count, columns = affinity->source.count;
    SL_TRY(sl_check_word_pairs(columns, rows, error));
    if (!(affinity->best = SL_NEW(arena, int, columns)))
        return sl_no_memory(error);
    if (!given.word_matrix.values || rows == 0) {
        for (int word = 0; word < columns; word++)
            affinity->best[word] = (int)((word + 0.5) * rows / columns);
        return SL_OK;
    }
    if (!(affinity->sums = SL_NEW(arena, float, (size_t)rows *(columns + 1))))
        return sl_no_memory(error);
    sum_alignment(affinity, &given);
    return SL_OK;
}

void sl_affinity_pin(sl_affinity *affinity, int source, sl_span targets) {
    affinity->best[source] = targets.start;
    for (int target = targets.start; affinity->sums && target < targets.end; target++)
        for (int after = source + 1; after <= affinity->source.count; after++)
            row_of(affinity, target)[after] += PINNED;
}

float sl_affinity_score(const sl_affinity *affinity, int target, sl_span sources) {
    if (affinity->sums) {
        const float *sums = row_of(affinity, target);
        return 2 * (sums[sources.end] - sums[sources.start]) - sums[affinity->source.count];
    }
    float place = ((float)target + 0.5f) * (float)affinity->source.count / (float)affinity->target.count;
    return fminf(place - (float)sources.start, (float)sources.end - place);
}

sl_span sl_affinity_run(const sl_affinity *affinity, sl_span sources, sl_span within, const bool *taken) {
    sl_span best = {0, 0};
    float most = -INFINITY, total = 0;
    for (int word = within.start, start = word; word < within.end; word++) {
        if (total <= 0)
            start = word, total = 0;
        bool free = !taken || !taken[word];
        total = free ? total + sl_affinity_score(affinity, word, sources) : 0;
        if (free && total > most)
            best = (sl_span){start, word + 1}, most = total;
    }
    return best;
}

int32_t sl_affinity_carry(const sl_affinity *affinity, int word, int32_t at) {
    sl_span from = affinity->source.spans[word], to = affinity->target.spans[affinity->best[word]];
    if (at >= from.end)
        return to.end;
    /* The same number of bytes in, but never inside a character or before an accent. */
    int32_t carried = SL_MIN(to.start + SL_MAX(at - from.start, 0), to.end);
    while (carried > to.start && carried < to.end &&
           (U8_IS_TRAIL(affinity->target_text.bytes[carried]) ||
            U_GET_GC_MASK(sl_char_at(affinity->target_text, carried)) & U_GC_M_MASK))
        carried++;
    return carried;
}
