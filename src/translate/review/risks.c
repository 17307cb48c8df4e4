#include "translate/review/risks.h"

#include "base/status.h"
#include "text/unicode.h"
#include "translate/align/traits.h"
#include "translate/guards/carried.h"
#include "translate/review/signs.h"

#include <math.h>

/* Not fitted: what a rule finds is nearly always so, but a name is rightly copied and a number may be
 * reworded. */
static const float FOUND_BY_RULE = 0.9f;

static const float FAULT_WEIGHTS[] = {
#include "translate/review/fault_network.inc"
};
static const float EDIT_WEIGHTS[] = {
#include "translate/review/edit_network.inc"
};

/* The fault network learned on pairs of which most were damaged, so it counts here only when it is sure. */
float sl_word_risk_of(float edited, float invented) {
    return sl_either_risk(edited, invented * invented * invented * invented);
}

static sl_word_risk *list_words(const sl_axis *axis, float risk, sl_arena *arena) {
    sl_word_risk *words = SL_NEW(arena, sl_word_risk, axis->words.count);
    for (int i = 0; words && i < axis->words.count; i++)
        words[i] = (sl_word_risk){axis->words.spans[i], risk};
    return words;
}

static bool set_all(const sl_grid *grid, float risk, sl_arena *arena, sl_review *review) {
    review->risk = review->omitted = review->invented = risk;
    review->source_words = list_words(&grid->source, risk, arena);
    review->target_words = list_words(&grid->target, risk, arena);
    review->source_word_count = grid->source.words.count;
    review->target_word_count = grid->target.words.count;
    return review->source_words && review->target_words;
}

static bool ask_networks(const sl_linking *linking, sl_arena *scratch, sl_review *review) {
    sl_graph graph;
    if (!sl_signs_create(linking, scratch, &graph))
        return false;
    const float *faults = sl_network_chances(&(sl_network){sl_signs_shape(), FAULT_WEIGHTS}, &graph, scratch);
    const float *edits = sl_network_chances(&(sl_network){sl_signs_shape(), EDIT_WEIGHTS}, &graph, scratch);
    if (!faults || !edits)
        return false;
    review->omitted = faults[SL_OMITTED_NODE];
    review->invented = faults[SL_INVENTED_NODE];
    review->risk = fmaxf(faults[SL_RISK_NODE], fmaxf(review->omitted, review->invented));
    int node = SL_SENTENCE_NODES;
    for (int word = 0; word < review->source_word_count; word++, node++)
        review->source_words[word].risk = linking->source_copies[word] ? 0 : faults[node];
    for (int word = 0; word < review->target_word_count; word++, node++)
        review->target_words[word].risk =
            linking->target_copies[word] ? 0 : sl_word_risk_of(edits[node], faults[node]);
    return true;
}

static int next_with_letters(const sl_axis *axis, int word) {
    while (word < axis->words.count && !sl_has_letter(sl_slice(axis->spelled.text, axis->words.spans[word])))
        word++;
    return word;
}

/* Case, spaces, numbers and punctuation aside. */
static bool has_same_words(const sl_grid *grid, const sl_traits *sources, const sl_traits *targets) {
    int source = next_with_letters(&grid->source, 0), target = next_with_letters(&grid->target, 0);
    while (source < grid->source.words.count && target < grid->target.words.count &&
           sources[source].hash == targets[target].hash) {
        source = next_with_letters(&grid->source, source + 1);
        target = next_with_letters(&grid->target, target + 1);
    }
    return source == grid->source.words.count && target == grid->target.words.count;
}

/* Links, placeholders and numbers are meant to be copied. `*any` says whether there is a word that is not. */
static bool mark_untranslated(const sl_axis *axis, sl_word_risk *words, sl_arena *scratch, bool *any) {
    sl_carried_list carried = {0};
    if (!sl_carried_add_patterns(&carried, scratch, axis->spelled.text))
        return false;
    sl_carried_sort(&carried);
    for (int word = 0, at = 0; word < axis->words.count; word++) {
        sl_span span = axis->words.spans[word];
        while (at < carried.count && carried.items[at].span.end <= span.start)
            at++;
        bool is_carried = at < carried.count && carried.items[at].span.start < span.end;
        bool is_untranslated = !is_carried && sl_has_letter(sl_slice(axis->spelled.text, span));
        words[word].risk = is_untranslated ? fmaxf(words[word].risk, FOUND_BY_RULE) : words[word].risk;
        *any |= is_untranslated;
    }
    return true;
}

static bool judge_copy(const sl_grid *grid, sl_arena *scratch, sl_review *review) {
    bool any = false;
    if (!mark_untranslated(&grid->source, review->source_words, scratch, &any) ||
        !mark_untranslated(&grid->target, review->target_words, scratch, &any))
        return false;
    review->risk = any ? fmaxf(review->risk, FOUND_BY_RULE) : review->risk;
    return true;
}

static bool estimate(const sl_linking *linking, bool is_copy, sl_arena *arena, sl_arena *scratch,
                     sl_review *review) {
    const sl_grid *grid = &linking->grid;
    if (!grid->source.words.count || !grid->target.words.count) {
        bool ok = set_all(grid, 1, arena, review);
        review->omitted = grid->source.words.count > 0;
        review->invented = grid->target.words.count > 0;
        return ok;
    }
    if (is_copy || sl_text_equal(grid->source.spelled.text, grid->target.spelled.text))
        return set_all(grid, 0, arena, review) && judge_copy(grid, scratch, review);
    const sl_traits *sources = sl_traits_of(&grid->source, scratch),
                    *targets = sl_traits_of(&grid->target, scratch);
    return sources && targets && set_all(grid, NAN, arena, review) &&
           (!linking->observed.matrix || ask_networks(linking, scratch, review)) &&
           (!has_same_words(grid, sources, targets) || judge_copy(grid, scratch, review));
}

bool sl_risks_estimate(const sl_linking *linking, bool is_copy, sl_arena *arena, sl_review *review) {
    sl_arena scratch = {.budget = arena->budget};
    bool ok = estimate(linking, is_copy, arena, &scratch, review);
    sl_arena_free(&scratch);
    return ok;
}

sl_status sl_risks_of_copy(sl_text text, sl_arena *arena, sl_review *review, sl_error *error) {
    sl_arena scratch = {.budget = arena->budget};
    sl_grid grid;
    sl_status status =
        sl_grid_create((sl_spelled){.text = text}, (sl_spelled){.text = text}, &scratch, &grid, error);
    if (status == SL_OK && !(set_all(&grid, 0, arena, review) && judge_copy(&grid, &scratch, review)))
        status = sl_no_memory(error);
    sl_arena_free(&scratch);
    return status;
}

static void raise_words(sl_word_risk *words, int count, sl_span span) {
    for (sl_word_risk *word = words; word < words + count && word->span.start < span.end; word++)
        if (word->span.end > span.start)
            word->risk = fmaxf(word->risk, FOUND_BY_RULE);
}

void sl_risks_add_findings(sl_review *review) {
    if (review->finding_count)
        review->risk = isnan(review->risk) ? FOUND_BY_RULE : sl_either_risk(review->risk, FOUND_BY_RULE);
    for (int i = 0; i < review->finding_count; i++) {
        const sl_finding *finding = &review->findings[i];
        if (!strcmp(finding->code, "length") || !strcmp(finding->code, "language"))
            continue; /* they are about no word in particular */
        raise_words(review->source_words, review->source_word_count, finding->source);
        raise_words(review->target_words, review->target_word_count, finding->target);
    }
}
