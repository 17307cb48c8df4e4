#include "translate/align/affinity.h"

#include "base/numbers.h"
#include "base/status.h"
#include "text/unicode.h"
#include "translate/align/traits.h"

#include <math.h>

static const float PINNED = 100;
static const float BEYOND_DOUBT =
    0.95f;                          /* a small word so linked is part of a set phrase, as in "tandis que" */
static const float UNLINKED = 0.1f; /* what a word with no partner costs a run */

/* A word with no candidate follows the attention, or else keeps its place. */
static int likeliest_unlinked(const sl_affinity *affinity, int source) {
    int rows = affinity->target.count, columns = affinity->source.count, best = 0;
    const float *attention = affinity->alignment ? affinity->alignment->word_matrix.values : NULL;
    if (!attention)
        return (int)((source + 0.5) * rows / columns);
    for (int target = 1; target < rows; target++)
        if (attention[(size_t)target * columns + source] > attention[(size_t)best * columns + source])
            best = target;
    return best;
}

/* Of two words that are both beyond doubt, such as "la" and "dette" for "debt", the larger. */
static float claim_of(const sl_alignment *alignment, sl_link link) {
    return link.weight * (sl_is_small_word(alignment->target_words[link.target].plain) ? 0.8f : 1);
}

static void choose_best(sl_affinity *affinity) {
    const sl_alignment *alignment = affinity->alignment;
    for (int source = 0, at = 0, count = alignment ? alignment->candidate_count : 0;
         source < affinity->source.count; source++) {
        float most = 0;
        for (; at < count && alignment->candidates[at].source == source; at++) {
            float claim = claim_of(alignment, alignment->candidates[at]);
            if (claim > most)
                affinity->best[source] = alignment->candidates[at].target, most = claim;
        }
        if (most == 0)
            affinity->best[source] = likeliest_unlinked(affinity, source);
    }
}

static bool index_links(sl_affinity *affinity, sl_arena *arena) {
    const sl_link *candidates = affinity->alignment->candidates;
    int count = affinity->alignment->candidate_count;
    int *starts = affinity->starts = SL_NEW(arena, int, affinity->target.count + 1);
    if (!starts || !(affinity->links = SL_NEW(arena, sl_link, count)))
        return false;
    for (int at = 0; at < count; at++)
        starts[candidates[at].target]++;
    for (int target = 0; target < affinity->target.count; target++)
        starts[target + 1] += starts[target];
    for (int at = count - 1; at >= 0; at--)
        affinity->links[--starts[candidates[at].target]] = candidates[at];
    return true;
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
    *affinity = (sl_affinity){.source_text = source, .target_text = target, .alignment = alignment};
    sl_alignment given = alignment ? *alignment : (sl_alignment){0};
    SL_TRY(take_words(source, given.source_words, given.source_word_count, arena, &affinity->source, error));
    SL_TRY(take_words(target, given.target_words, given.target_word_count, arena, &affinity->target, error));
    SL_TRY(sl_check_word_pairs(affinity->source.count, affinity->target.count, error));
    affinity->best = SL_NEW(arena, int, affinity->source.count);
    affinity->pins = SL_NEW(arena, int, affinity->target.count);
    if (!affinity->best || !affinity->pins || (alignment && !index_links(affinity, arena)))
        return sl_no_memory(error);
    choose_best(affinity);
    return SL_OK;
}

void sl_affinity_pin(sl_affinity *affinity, int source, sl_span targets) {
    affinity->best[source] = targets.start;
    for (int target = targets.start; target < targets.end; target++)
        affinity->pins[target] = source + 1;
}

static bool holds(sl_span words, int word) {
    return word >= words.start && word < words.end;
}

/* A target word's likeliest links. */
typedef struct {
    float inside, outside;
    float leading; /* to a word inside that has no better partner */
    int source;    /* of `inside` */
} ties;

static ties ties_of(const sl_affinity *affinity, int target, sl_span sources) {
    ties found = {0};
    for (int at = affinity->starts[target]; at < affinity->starts[target + 1]; at++) {
        sl_link link = affinity->links[at];
        if (!holds(sources, link.source)) {
            found.outside = fmaxf(found.outside, link.weight);
            continue;
        }
        if (link.weight > found.inside)
            found.inside = link.weight, found.source = link.source;
        if (affinity->best[link.source] == target)
            found.leading = fmaxf(found.leading, link.weight);
    }
    return found;
}

/* A hyphen, or a word of a script without spaces. */
static bool joins_words(sl_text neighbour) {
    UChar32 first = sl_char_at(neighbour, 0);
    return u_charType(first) == U_DASH_PUNCTUATION || sl_is_unspaced(first);
}

/* An article, a particle or an auxiliary that the target language adds. It links to its noun or verb, but
 * whoever marks "debt" means "dette" and not "de la dette". The "e" of "e-mail" and the "km" of "20km" are
 * not such. */
static bool is_helper(const sl_alignment *alignment, int target, ties found) {
    const sl_word *word = &alignment->target_words[target];
    sl_text text = word->plain, from = alignment->source_words[found.source].plain;
    UChar32 first = sl_char_at(text, 0), last = sl_char_before(text, (int32_t)text.length);
    if (last == '\'' || last == 0x2019)
        return true;
    bool touches_last = target > 0 && word[-1].chunks.end > word->chunks.start && joins_words(word[-1].plain);
    bool touches_next = target + 1 < alignment->target_word_count &&
                        word[1].chunks.start < word->chunks.end && joins_words(word[1].plain);
    bool is_joined = touches_last || touches_next;
    bool is_copied =
        sl_is_digit(sl_char_at(from, 0)) && memmem(from.bytes, from.length, text.bytes, text.length);
    return found.inside < BEYOND_DOUBT && sl_is_small_word(text) && !sl_is_digit(first) &&
           !(target > 0 && sl_is_upper(first)) && !is_joined && !is_copied;
}

float sl_affinity_score(const sl_affinity *affinity, int target, sl_span sources) {
    const sl_alignment *alignment = affinity->alignment;
    if (!alignment) {
        float place = ((float)target + 0.5f) * (float)affinity->source.count / (float)affinity->target.count;
        return fminf(place - (float)sources.start, (float)sources.end - place);
    }
    if (affinity->pins[target])
        return holds(sources, affinity->pins[target] - 1) ? PINNED : -PINNED;
    ties found = ties_of(affinity, target, sources);
    if (found.leading > 0) {
        float size = sl_is_small_word(alignment->target_words[target].plain) ? 1 : 2;
        return size * (found.leading - found.outside / 2 - 0.25f);
    }
    float margin = found.inside - found.outside - 0.5f;
    return margin > 0 && !is_helper(alignment, target, found)
               ? margin
               : fminf(found.inside - found.outside, 0) - UNLINKED;
}

float sl_affinity_chance(const sl_affinity *affinity, int target, sl_span sources) {
    return affinity->alignment ? ties_of(affinity, target, sources).inside : 0;
}

/* For words that nothing belongs with: the likeliest partner that is free, else the least unlikely word. */
static sl_span nearest_word(const sl_affinity *affinity, sl_span sources, sl_span within, const bool *taken) {
    sl_span best = {0, 0};
    float most = -INFINITY;
    int expected = sources.start < sources.end ? affinity->best[sources.start] : -1;
    for (int word = within.start; word < within.end; word++) {
        float score = sl_affinity_score(affinity, word, sources) / PINNED +
                      sl_affinity_chance(affinity, word, sources) + (word == expected ? 0.05f : 0);
        if (!(taken && taken[word]) && score > most)
            best = (sl_span){word, word + 1}, most = score;
    }
    return best;
}

sl_span sl_affinity_run(const sl_affinity *affinity, sl_span sources, sl_span within, const bool *taken) {
    sl_span best = {0, 0};
    float most = 0, total = 0;
    for (int word = within.start, start = word; word < within.end; word++) {
        if (total <= 0)
            start = word, total = 0;
        total = taken && taken[word] ? 0 : total + sl_affinity_score(affinity, word, sources);
        if (total > most)
            best = (sl_span){start, word + 1}, most = total;
    }
    return most > 0 ? best : nearest_word(affinity, sources, within, taken);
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
