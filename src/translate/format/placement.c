/* A sentence's elements form a tree. From the root down, each takes the best run of the target words that
 * its parent holds and no sibling has taken, so the tree survives whatever the alignment says. */
#include "translate/format/placement.h"

#include "base/numbers.h"
#include "base/status.h"
#include "text/spans.h"
#include "text/unicode.h"
#include "translate/align/affinity.h"

#include <math.h>
#include <stdlib.h>

/* In the order in which siblings are written. */
typedef enum {
    OPENED_EARLIER, /* in an earlier sentence */
    WHOLE,
    CLOSED_LATER,
} reach;

typedef struct {
    int index, parent;
    reach reach;
    sl_mark opening;                    /* its start tag, or all of a point */
    int closer;                         /* a piece; -1: none */
    sl_span source, target;             /* bytes of the sentence and of its translation */
    sl_span source_words, target_words; /* the latter is empty unless it holds whole words */
    int claim; /* the owner of its free words: itself, or an ancestor over the same words */
    int first_child, next_sibling; /* 0: none */
} node;

typedef struct {
    const sl_markup *markup;
    sl_span sentence;
    sl_piece_range extent;
    sl_affinity affinity;
    node *nodes; /* parents first; the first is the sentence */
    int node_count;
    int *owners;    /* [target words]: the innermost node that holds each */
    bool *replaced; /* [target bytes] */
    int searches;
    int32_t searched; /* of the target, by the searches that are not thorough */
    sl_placement *placement;
} planner;

enum {
    THOROUGH_SEARCHES = 256
};

static bool is_closer(const sl_markup_piece *piece) {
    return piece->kind == SL_PIECE_CLOSE || piece->kind == SL_PIECE_ADDED;
}

static bool stands_at(const sl_markup *markup, int index, int32_t at) {
    if (index < 0 || index >= markup->piece_count)
        return false;
    const sl_markup_piece *piece = &markup->pieces[index];
    return !piece->edge && piece->plain.start == at && piece->plain.end == at;
}

static bool holds_kept(const sl_markup *markup, sl_span sentence, int kept) {
    return kept < markup->kept_count && markup->kept[kept].start >= sentence.start &&
           markup->kept[kept].end <= sentence.end;
}

sl_piece_range sl_placement_extent(const sl_markup *markup, sl_span sentence) {
    const sl_markup_piece *pieces = markup->pieces;
    sl_piece_range core = {sl_markup_piece_at(markup, sentence.start),
                           sl_markup_piece_at(markup, sentence.end - 1)};
    for (int kept = sl_spans_after(markup->kept, markup->kept_count, sentence.start);
         holds_kept(markup, sentence, kept); kept++) {
        core.first = SL_MIN(core.first, markup->kept_openers[kept]);
        core.last = SL_MAX(core.last, pieces[markup->kept_openers[kept]].partner);
    }
    /* A tag at the edge moves with the sentence when its partner is inside. */
    sl_piece_range extent = core;
    for (int i = core.first - 1; stands_at(markup, i, sentence.start); i--)
        if (pieces[i].partner >= core.first && pieces[i].partner <= core.last)
            extent.first = i;
    for (int i = core.last + 1; stands_at(markup, i, sentence.end); i++)
        if (pieces[i].partner >= core.first && pieces[i].partner <= core.last)
            extent.last = i;
    return extent;
}

static int32_t in_sentence(const planner *p, int32_t plain) {
    return SL_MIN(SL_MAX(plain, p->sentence.start), p->sentence.end) - p->sentence.start;
}

static node *add_node(planner *p, int parent, reach how_far, int opener, int closer) {
    const sl_markup_piece *pieces = p->markup->pieces;
    node *added = &p->nodes[p->node_count];
    *added = (node){.index = p->node_count++, .parent = parent, .reach = how_far, .closer = closer};
    added->opening.pieces = (sl_piece_range){opener, opener};
    added->source.start = in_sentence(p, opener >= 0 ? pieces[opener].plain.start : 0);
    added->source.end = in_sentence(p, closer >= 0 ? pieces[closer].plain.start : p->sentence.end);
    return added;
}

static void add_point(planner *p, int parent, sl_mark_kind kind, sl_piece_range pieces) {
    node *point = add_node(p, parent, WHOLE, pieces.first, -1);
    point->source.end = point->source.start;
    point->opening = (sl_mark){.kind = kind, .pieces = pieces};
}

static void add_replacement(planner *p, sl_piece_range pieces, sl_span at, int32_t source) {
    memset(p->replaced + at.start, true, (size_t)(at.end - at.start));
    p->placement->replacements[p->placement->replacement_count++] =
        (sl_mark){SL_MARK_REPLACE, pieces, at, source};
}

static bool splits_word(sl_text text, int32_t at) {
    return sl_is_wordy(sl_char_before(text, at)) && sl_is_wordy(sl_char_at(text, at));
}

/* Of the free places where the target spells `text`: one that is whole words, then the nearest. In a
 * sentence with very many to find, the first after the last one found, which keeps the time linear. */
static int32_t find_copy(planner *p, sl_text text, int32_t expected) {
    sl_text target = p->affinity.target_text;
    bool thorough = p->searches++ < THOROUGH_SEARCHES;
    int32_t best = -1, length = (int32_t)text.length, at = thorough ? 0 : p->searched;
    for (int64_t least = INT64_MAX; (size_t)at < target.length && (thorough || best < 0); at += length) {
        const char *found = memmem(target.bytes + at, target.length - (size_t)at, text.bytes, text.length);
        if (!found)
            break;
        at = (int32_t)(found - target.bytes);
        int64_t cost = abs(at - expected) +
                       (int64_t)INT32_MAX * (splits_word(target, at) + splits_word(target, at + length));
        if (cost < least && !memchr(p->replaced + at, true, text.length))
            best = at, least = cost;
    }
    if (!thorough)
        p->searched = best < 0 ? (int32_t)target.length : at;
    return best;
}

static bool has_words(const planner *p) {
    return p->affinity.source.count > 0 && p->affinity.target.count > 0;
}

static int32_t carry_to_next_word(const planner *p, int32_t at) {
    sl_words words = p->affinity.source;
    return sl_affinity_carry(&p->affinity,
                             SL_MIN(sl_spans_after(words.spans, words.count, at), words.count - 1), at);
}

static bool replace_copy(planner *p, sl_piece_range pieces, sl_span kept) {
    sl_text text = sl_slice(p->markup->text, kept);
    sl_span source = {in_sentence(p, kept.start), in_sentence(p, kept.end)};
    int32_t at = has_words(p) ? find_copy(p, text, carry_to_next_word(p, source.start)) : -1;
    if (at < 0)
        return false;
    sl_span copy = {at, at + (int32_t)text.length};
    add_replacement(p, pieces, copy, kept.start);
    sl_span sources = sl_words_touched(p->affinity.source, source);
    sl_span targets = sl_words_touched(p->affinity.target, copy);
    if (sources.start < sources.end && targets.start < targets.end)
        sl_affinity_pin(&p->affinity, sources.start, targets);
    return true;
}

/* False when the sentence holds only part of the element, which then counts as an ordinary one. */
static bool add_frozen(planner *p, int parent, int opener) {
    const sl_markup *markup = p->markup;
    sl_piece_range pieces = {opener, markup->pieces[opener].partner};
    if (pieces.last > p->extent.last)
        return false;
    int kept = sl_spans_after(markup->kept, markup->kept_count, markup->pieces[opener].plain.end);
    if (kept == markup->kept_count || markup->kept_openers[kept] != opener)
        add_point(p, parent, SL_MARK_INSERT, pieces);
    else if (!replace_copy(p, pieces, markup->kept[kept]))
        add_point(p, parent, SL_MARK_RESTORE, pieces);
    return true;
}

static bool replace_space(planner *p, int piece, int32_t at) {
    sl_text target = p->affinity.target_text;
    if (!sl_is_space(sl_char_at(target, at)) || p->replaced[at])
        return false;
    int32_t end = at;
    sl_char_next(target, &end);
    add_replacement(p, (sl_piece_range){piece, piece}, (sl_span){at, end}, -1);
    return true;
}

/* A model turns &nbsp; into a plain space; it goes back between the same two words. */
static void add_special_space(planner *p, int parent, int piece) {
    const sl_affinity *affinity = &p->affinity;
    int next = sl_spans_after(affinity->source.spans, affinity->source.count,
                              in_sentence(p, p->markup->pieces[piece].plain.start));
    if (has_words(p) && next > 0 && next < affinity->source.count) {
        int left = SL_MIN(affinity->best[next - 1], affinity->best[next]);
        if (replace_space(p, piece, affinity->target.spans[left].end))
            return;
    }
    add_point(p, parent, SL_MARK_INSERT, (sl_piece_range){piece, piece});
}

static void add_leaf(planner *p, int parent, int index) {
    const sl_markup_piece *piece = &p->markup->pieces[index];
    if (piece->kind == SL_PIECE_POINT || piece->plain.start == piece->plain.end)
        add_point(p, parent, SL_MARK_INSERT, (sl_piece_range){index, index});
    else if (piece->kind == SL_PIECE_REFERENCE &&
             sl_is_space(sl_char_at(p->markup->text, piece->plain.start)))
        add_special_space(p, parent, index);
}

static void build_tree(planner *p) {
    const sl_markup_piece *pieces = p->markup->pieces;
    int current = add_node(p, 0, WHOLE, -1, -1)->index;
    for (int i = p->extent.last; i >= p->extent.first; i--)
        if (is_closer(&pieces[i]) && pieces[i].partner < p->extent.first)
            current = add_node(p, current, OPENED_EARLIER, -1, i)->index;
    for (int i = p->extent.first; i <= p->extent.last; i++) {
        int partner = pieces[i].partner;
        if (pieces[i].frozen && add_frozen(p, current, i))
            i = partner;
        else if (pieces[i].kind == SL_PIECE_OPEN && partner > p->extent.last)
            current = add_node(p, current, CLOSED_LATER, i, -1)->index;
        else if (pieces[i].kind == SL_PIECE_OPEN)
            current = add_node(p, current, WHOLE, i, partner)->index;
        else if (is_closer(&pieces[i]))
            current = p->nodes[current].parent;
        else
            add_leaf(p, current, i);
    }
}

/* The run of free words with the highest total, which is at least one word if any is free. */
static sl_span best_run(const planner *p, const node *element) {
    const node *parent = &p->nodes[element->parent];
    sl_span best = {0, 0};
    float most = -INFINITY, total = 0;
    for (int word = parent->target_words.start, start = word; word < parent->target_words.end; word++) {
        if (total <= 0)
            start = word, total = 0;
        bool free = p->owners[word] == parent->claim;
        total = free ? total + sl_affinity_score(&p->affinity, word, element->source_words) : 0;
        if (free && total > most)
            best = (sl_span){start, word + 1}, most = total;
    }
    return best;
}

static bool same_span(sl_span a, sl_span b) {
    return a.start == b.start && a.end == b.end;
}

static bool take_words(planner *p, node *element) {
    const node *parent = &p->nodes[element->parent];
    sl_span run = best_run(p, element);
    if (run.start == run.end)
        return false;
    if (element->reach == OPENED_EARLIER)
        run.start = parent->target_words.start;
    for (int word = run.start; word < run.end; word++)
        p->owners[word] = element->index;
    element->target_words = run;
    element->claim = element->index;
    element->target =
        (sl_span){p->affinity.target.spans[run.start].start, p->affinity.target.spans[run.end - 1].end};
    return true;
}

/* A place in the source stays with the word that it touches; an empty element, at its parent's edge. */
static int32_t carry_place(const planner *p, const node *element, int32_t at) {
    const node *parent = &p->nodes[element->parent];
    bool empty = element->source_words.start == element->source_words.end;
    if (!has_words(p) || (empty && at <= parent->source.start))
        return parent->target.start;
    if (empty && at >= parent->source.end)
        return parent->target.end;
    sl_words words = p->affinity.source;
    int word = empty ? sl_spans_after(words.spans, words.count, at - 1) : element->source_words.start;
    int32_t carried = sl_affinity_carry(&p->affinity, SL_MIN(word, words.count - 1), at);
    return SL_MIN(SL_MAX(carried, parent->target.start), parent->target.end);
}

/* Most of a word, as in <a>company</a>'s, stands for all of it once it is translated. */
static bool covers_a_word(const planner *p, const node *element) {
    sl_span words = element->source_words;
    if (words.end - words.start != 1)
        return words.end > words.start;
    sl_span word = p->affinity.source.spans[words.start];
    int32_t covered = SL_MIN(element->source.end, word.end) - SL_MAX(element->source.start, word.start);
    if (covered == word.end - word.start || !has_words(p))
        return true;
    sl_span translated = p->affinity.target.spans[p->affinity.best[words.start]];
    return 2 * covered > word.end - word.start &&
           !sl_text_equal(sl_slice(p->affinity.source_text, word),
                          sl_slice(p->affinity.target_text, translated));
}

static void place(planner *p, node *element) {
    const node *parent = &p->nodes[element->parent];
    element->source_words = sl_words_touched(p->affinity.source, element->source);
    if (covers_a_word(p, element) && same_span(element->source_words, parent->source_words)) {
        element->target = parent->target;
        element->target_words = parent->target_words;
        element->claim = parent->claim;
    } else if (!covers_a_word(p, element) || !take_words(p, element)) {
        int32_t start = carry_place(p, element, element->source.start);
        int32_t end = carry_place(p, element, element->source.end);
        element->target = (sl_span){start, SL_MAX(start, end)};
    }
}

static int compare_places(const void *left, const void *right) {
    const node *a = *(const node *const *)left, *b = *(const node *const *)right;
    if (a->reach != b->reach)
        return (int)a->reach - (int)b->reach;
    if (a->target.start != b->target.start)
        return a->target.start - b->target.start;
    return a->target.end != b->target.end ? a->target.end - b->target.end : a->index - b->index;
}

static void order_siblings(planner *p, node **sorted) {
    for (int i = 1; i < p->node_count; i++)
        sorted[i - 1] = &p->nodes[i];
    qsort((void *)sorted, (size_t)p->node_count - 1, sizeof *sorted, compare_places);
    for (int i = p->node_count - 2; i >= 0; i--) {
        node *parent = &p->nodes[sorted[i]->parent];
        sorted[i]->next_sibling = parent->first_child;
        parent->first_child = sorted[i]->index;
    }
}

static void add_mark(sl_placement *placement, sl_mark mark, int32_t at) {
    mark.at = (sl_span){at, at};
    if (mark.pieces.first >= 0)
        placement->marks[placement->mark_count++] = mark;
}

static void list_marks(planner *p) {
    bool entering = true;
    for (int index = p->nodes[0].first_child; index > 0;) {
        const node *visited = &p->nodes[index];
        if (entering)
            add_mark(p->placement, visited->opening, visited->target.start);
        if (entering && visited->first_child) {
            index = visited->first_child;
            continue;
        }
        add_mark(p->placement, (sl_mark){.pieces = {visited->closer, visited->closer}}, visited->target.end);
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
    planner p = {markup, sentence, sl_placement_extent(markup, sentence), .placement = placement};
    SL_TRY(
        sl_affinity_create(sl_slice(markup->text, sentence), target, alignment, arena, &p.affinity, error));
    int pieces = p.extent.last - p.extent.first + 1;
    *placement = (sl_placement){.marks = SL_NEW(arena, sl_mark, pieces),
                                .replacements = SL_NEW(arena, sl_mark, pieces)};
    p.nodes = SL_NEW(arena, node, pieces + 1);
    p.owners = SL_NEW(arena, int, p.affinity.target.count);
    p.replaced = SL_NEW(arena, bool, target.length);
    node **sorted = SL_NEW(arena, node *, pieces);
    if (!placement->marks || !placement->replacements || !p.nodes || !p.owners || !p.replaced || !sorted)
        return sl_no_memory(error);
    build_tree(&p);
    p.nodes[0].target = sl_whole(target);
    p.nodes[0].source_words = (sl_span){0, p.affinity.source.count};
    p.nodes[0].target_words = (sl_span){0, p.affinity.target.count};
    for (int i = 1; i < p.node_count; i++)
        place(&p, &p.nodes[i]);
    order_siblings(&p, sorted);
    list_marks(&p);
    qsort(placement->replacements, (size_t)placement->replacement_count, sizeof(sl_mark),
          compare_replacements);
    return SL_OK;
}
