/* A sentence's elements form a tree. From the root down, each takes the best run of the target words that
 * its parent holds and no sibling has taken, so the tree survives whatever the alignment says. */
#include "translate/format/placement.h"

#include "base/numbers.h"
#include "base/status.h"
#include "text/spans.h"
#include "text/unicode.h"
#include "translate/format/extent.h"
#include "translate/format/tree.h"

#include <math.h>
#include <stdlib.h>

static bool same_span(sl_span a, sl_span b) {
    return a.start == b.start && a.end == b.end;
}

static bool has_wordy(sl_text text, sl_span span) {
    while (span.start < span.end)
        if (sl_is_wordy(sl_char_next(text, &span.start)))
            return true;
    return false;
}

static sl_span bytes_of(const sl_planner *p, sl_span run) {
    return (sl_span){p->affinity.target.spans[run.start].start, p->affinity.target.spans[run.end - 1].end};
}

/* Punctuation will not do for an element that had words. */
static bool will_do(const sl_planner *p, const sl_tag_node *element, sl_span run) {
    return run.start < run.end && (has_wordy(p->affinity.target_text, bytes_of(p, run)) ||
                                   !has_wordy(p->affinity.source_text, element->source));
}

/* An element that reaches out of the sentence can have only the free words at that end. */
static sl_span room_for(const sl_planner *p, const sl_tag_node *element) {
    sl_span all = p->nodes[element->parent].target_words, room = all;
    if (element->reach == SL_OPENED_EARLIER)
        for (room.end = all.start; room.end < all.end && !p->taken[room.end];)
            room.end++;
    if (element->reach == SL_CLOSED_LATER)
        for (room.start = all.end; room.start > all.start && !p->taken[room.start - 1];)
            room.start--;
    return room;
}

/* Emphasis cannot end between a mark and a letter, as in "l'eau", or start there. It gives up the mark's word
 * if it has another, and else takes the next as well. */
static sl_span fit_emphasis(const sl_planner *p, sl_span run, sl_span room) {
    sl_text text = p->affinity.target_text;
    sl_span bytes = bytes_of(p, run);
    if (!sl_is_wordy(sl_char_before(text, bytes.end)) && sl_is_wordy(sl_char_at(text, bytes.end))) {
        if (run.end - run.start > 1)
            run.end--;
        else if (run.end < room.end && !p->taken[run.end])
            run.end++;
    }
    bool starts_badly =
        !sl_is_wordy(sl_char_at(text, bytes.start)) && sl_is_wordy(sl_char_before(text, bytes.start));
    return (sl_span){run.start + (starts_badly && run.end - run.start > 1), run.end};
}

static bool take_words(sl_planner *p, sl_tag_node *element) {
    if (element->reserved >= 0)
        p->taken[element->reserved] = false;
    sl_span room = room_for(p, element);
    sl_span run = sl_affinity_run(&p->affinity, element->source_words, room, p->taken);
    if (!will_do(p, element, run) && element->reserved >= 0)
        run = (sl_span){element->reserved, element->reserved + 1};
    else if (!will_do(p, element, run))
        return false;
    if (element->reach == SL_WITHIN && p->markup->pieces[element->closer].role == SL_ROLE_EMPHASIS)
        run = fit_emphasis(p, run, room);
    run.start = element->reach == SL_OPENED_EARLIER ? room.start : run.start;
    run.end = element->reach == SL_CLOSED_LATER ? room.end : run.end;
    memset(p->taken + run.start, true, (size_t)(run.end - run.start));
    element->target_words = run;
    element->target = bytes_of(p, run);
    return true;
}

/* Sets aside the one free word that suits it best. */
static void reserve_word(sl_planner *p, sl_tag_node *element) {
    sl_span all = p->nodes[element->parent].target_words;
    float most = -INFINITY;
    for (int word = all.start; word < all.end; word++) {
        float score = element->reach == SL_WITHIN
                          ? sl_affinity_score(&p->affinity, word, element->source_words)
                          : (float)(element->reach == SL_CLOSED_LATER ? word : -word);
        bool fits = element->reach != SL_WITHIN || will_do(p, element, (sl_span){word, word + 1});
        if (score > most && !p->taken[word] && fits)
            element->reserved = word, most = score;
    }
    if (element->reserved >= 0)
        p->taken[element->reserved] = true;
}

/* A place in the source stays with the word that it touches; an empty element, at its parent's edge. */
static int32_t carry_place(const sl_planner *p, const sl_tag_node *element, int32_t at) {
    const sl_tag_node *parent = &p->nodes[element->parent];
    bool empty = element->source_words.start == element->source_words.end;
    if (!sl_planner_has_words(p) || (empty && at <= parent->source.start))
        return parent->target.start;
    if (empty && at >= parent->source.end)
        return parent->target.end;
    sl_words words = p->affinity.source;
    int word = empty ? sl_spans_after(words.spans, words.count, at - 1) : element->source_words.start;
    int32_t carried = sl_affinity_carry(&p->affinity, SL_MIN(word, words.count - 1), at);
    if (empty &&
        carried == 0) /* at the start of a line, a comment or a footnote's mark means something else */
        carried = p->affinity.target.spans[0].end;
    return SL_MIN(SL_MAX(carried, parent->target.start), parent->target.end);
}

/* Most of a word, as in <a>company</a>'s, stands for all of it once it is translated. */
static bool covers_a_word(const sl_planner *p, const sl_tag_node *element) {
    sl_span words = element->source_words;
    if (words.end - words.start != 1)
        return words.end > words.start;
    sl_span word = p->affinity.source.spans[words.start];
    int32_t covered = SL_MIN(element->source.end, word.end) - SL_MAX(element->source.start, word.start);
    if (covered == word.end - word.start || !sl_planner_has_words(p))
        return true;
    sl_span translated = p->affinity.target.spans[p->affinity.best[words.start]];
    return 2 * covered > word.end - word.start &&
           !sl_text_equal(sl_slice(p->affinity.source_text, word),
                          sl_slice(p->affinity.target_text, translated));
}

static void place_by_offsets(sl_planner *p, sl_tag_node *element) {
    const sl_tag_node *parent = &p->nodes[element->parent];
    const sl_markup_piece *first = &p->markup->pieces[SL_MAX(element->opening.pieces.first, 0)];
    int32_t start = carry_place(p, element, element->source.start);
    int32_t end = carry_place(p, element, element->source.end);
    if (element->opening.pieces.first >= 0 && first->role == SL_ROLE_ACCELERATOR) {
        sl_text within = sl_slice(p->affinity.target_text, parent->target);
        start = end = parent->target.start + first->notation->find_accelerator(p->markup, first, within);
    }
    element->target = (sl_span){start, SL_MAX(start, end)};
}

/* False when it had words and has found none. */
static bool place(sl_planner *p, sl_tag_node *element) {
    const sl_tag_node *parent = &p->nodes[element->parent];
    element->target_words = (sl_span){0, 0};
    if (!covers_a_word(p, element)) {
        place_by_offsets(p, element);
        if (element->target.start < element->target.end ||
            element->source_words.start == element->source_words.end)
            return true;
    } else if (same_span(element->source_words, parent->source_words)) {
        element->target = parent->target;
        element->target_words = parent->target_words;
        return true;
    }
    if (take_words(p, element))
        return true;
    place_by_offsets(p, element);
    element->target.start = element->target.end;
    return false;
}

static sl_tag_node *next_child(sl_planner *p, const sl_tag_node *parent, const sl_tag_node *child) {
    int index = child ? child->next_sibling : parent->first_child;
    return index ? &p->nodes[index] : NULL;
}

/* If the first to choose leave nothing for another, they choose again after each has had one word. */
static void place_children(sl_planner *p, const sl_tag_node *parent) {
    sl_span words = parent->target_words;
    for (int round = 0, placed = false; round < 2 && !placed; round++) {
        memset(p->taken + words.start, false, (size_t)(words.end - words.start));
        for (int reaching = 1; round > 0 && reaching >= 0; reaching--)
            for (sl_tag_node *child = NULL; (child = next_child(p, parent, child));)
                if ((child->reach != SL_WITHIN) == reaching && covers_a_word(p, child))
                    reserve_word(p, child);
        placed = true;
        for (sl_tag_node *child = NULL; (child = next_child(p, parent, child));)
            placed &= place(p, child);
    }
}

static void place_all(sl_planner *p) {
    for (sl_tag_node *element = p->nodes + p->node_count - 1; element > p->nodes; element--) {
        element->source_words = sl_words_touched(p->affinity.source, element->source);
        element->reserved = -1;
        element->next_sibling = p->nodes[element->parent].first_child;
        p->nodes[element->parent].first_child = element->index;
    }
    for (sl_tag_node *element = p->nodes; element < p->nodes + p->node_count; element++) {
        if (element->first_child)
            place_children(p, element);
        element->first_child = 0;
    }
}

static int compare_places(const void *left, const void *right) {
    const sl_tag_node *a = *(const sl_tag_node *const *)left, *b = *(const sl_tag_node *const *)right;
    if (a->reach != b->reach)
        return (int)a->reach - (int)b->reach;
    if (a->target.start != b->target.start)
        return a->target.start - b->target.start;
    return a->target.end != b->target.end ? a->target.end - b->target.end : a->index - b->index;
}

static void order_siblings(sl_planner *p, sl_tag_node **sorted) {
    for (int i = 1; i < p->node_count; i++)
        sorted[i - 1] = &p->nodes[i];
    qsort((void *)sorted, (size_t)p->node_count - 1, sizeof *sorted, compare_places);
    for (int i = p->node_count - 2; i >= 0; i--) {
        sl_tag_node *parent = &p->nodes[sorted[i]->parent];
        sorted[i]->next_sibling = parent->first_child;
        parent->first_child = sorted[i]->index;
    }
}

static void add_mark(sl_placement *placement, sl_mark mark, int32_t at) {
    mark.at = (sl_span){at, at};
    if (mark.pieces.first >= 0)
        placement->marks[placement->mark_count++] = mark;
}

static void list_marks(sl_planner *p) {
    bool entering = true;
    for (int index = p->nodes[0].first_child; index > 0;) {
        sl_tag_node *visited = &p->nodes[index];
        /* It will be given its source's words, which must not run into their neighbours. */
        bool is_hollow = visited->source_words.start < visited->source_words.end &&
                         visited->target.start == visited->target.end;
        visited->opening.padding.before |= is_hollow;
        if (entering)
            add_mark(p->placement, visited->opening, visited->target.start);
        if (entering && visited->first_child) {
            index = visited->first_child;
            continue;
        }
        add_mark(p->placement,
                 (sl_mark){.pieces = {visited->closer, visited->closer}, .padding.after = is_hollow},
                 visited->target.end);
        entering = visited->next_sibling;
        index = entering ? visited->next_sibling : visited->parent;
    }
}

static int compare_replacements(const void *left, const void *right) {
    return ((const sl_mark *)left)->at.start - ((const sl_mark *)right)->at.start;
}

sl_status sl_placement_create(const sl_markup *markup, sl_span sentence, sl_text target,
                              const sl_alignment *alignment, sl_arena *arena, sl_placement *placement,
                              sl_error *error) {
    sl_planner p = {markup, sentence, sl_extent_of(markup, sentence), .placement = placement};
    SL_TRY(
        sl_affinity_create(sl_slice(markup->text, sentence), target, alignment, arena, &p.affinity, error));
    int pieces = p.extent.last - p.extent.first + 1;
    *placement = (sl_placement){.marks = SL_NEW(arena, sl_mark, pieces),
                                .replacements = SL_NEW(arena, sl_mark, pieces)};
    p.nodes = SL_NEW(arena, sl_tag_node, pieces + 1);
    p.taken = SL_NEW(arena, bool, p.affinity.target.count);
    p.replaced = SL_NEW(arena, bool, target.length);
    sl_tag_node **sorted = SL_NEW(arena, sl_tag_node *, pieces);
    if (!placement->marks || !placement->replacements || !p.nodes || !p.taken || !p.replaced || !sorted)
        return sl_no_memory(error);
    sl_planner_build_tree(&p);
    p.nodes[0].target = sl_whole(target);
    p.nodes[0].source_words = (sl_span){0, p.affinity.source.count};
    p.nodes[0].target_words = (sl_span){0, p.affinity.target.count};
    place_all(&p);
    order_siblings(&p, sorted);
    list_marks(&p);
    qsort(placement->replacements, (size_t)placement->replacement_count, sizeof(sl_mark),
          compare_replacements);
    return SL_OK;
}
