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
    int reserved;                       /* the target word that no sibling may take; -1: none */
    int first_child, next_sibling;      /* 0: none */
} node;

typedef struct {
    const sl_markup *markup;
    sl_span sentence;
    sl_piece_range extent;
    sl_affinity affinity;
    node *nodes; /* parents first; the first is the sentence */
    int node_count;
    bool *taken;    /* [target words]: by a child of the node whose children are being placed */
    bool *replaced; /* [target bytes] */
    int searches;
    int32_t searched; /* of the target, by the searches that are not thorough */
    sl_placement *placement;
} planner;

enum {
    THOROUGH_SEARCHES = 256
};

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
        if ((pieces[i].partner >= core.first && pieces[i].partner <= core.last) ||
            pieces[i].role == SL_ROLE_ACCELERATOR)
            extent.first = i;
    for (int i = core.last + 1; stands_at(markup, i, sentence.end); i++)
        if ((pieces[i].partner >= core.first && pieces[i].partner <= core.last) ||
            pieces[i].role == SL_ROLE_ACCELERATOR)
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

/* Whether the source had white space at that end of a piece. */
static bool is_spaced(const sl_markup *markup, int index, bool at_end) {
    if (index < 0 || index >= markup->piece_count)
        return false;
    const sl_markup_piece *piece = &markup->pieces[index];
    if (piece->kind != SL_PIECE_TEXT)
        return piece->kind == SL_PIECE_SPACE;
    return sl_is_space(at_end ? sl_char_before(markup->text, piece->plain.end)
                              : sl_char_at(markup->text, piece->plain.start));
}

/* It keeps the spaces that stood beside it, and with `is_word` it touches no word. */
static void add_point(planner *p, int parent, sl_piece_range pieces, bool is_word) {
    node *point = add_node(p, parent, WHOLE, pieces.first, -1);
    point->source.end = point->source.start;
    point->opening.pieces = pieces;
    if (p->markup->pieces[pieces.first].role != SL_ROLE_ACCELERATOR)
        point->opening.padding = (sl_padding){is_word || is_spaced(p->markup, pieces.first - 1, true),
                                              is_word || is_spaced(p->markup, pieces.last + 1, false)};
}

static void add_replacement(planner *p, sl_piece_range pieces, sl_span at, int32_t source) {
    memset(p->replaced + at.start, true, (size_t)(at.end - at.start));
    p->placement->replacements[p->placement->replacement_count++] =
        (sl_mark){.pieces = pieces, .at = at, .source = source};
}

static bool is_free(const planner *p, sl_span at) {
    return !memchr(p->replaced + at.start, true, (size_t)(at.end - at.start));
}

/* "3" is not found in "30" or in "3.5". */
static bool is_whole_number(sl_text text, sl_span at) {
    int32_t before = at.start - sl_is_one_of(sl_char_before(text, at.start), ".,");
    int32_t after = at.end + sl_is_one_of(sl_char_at(text, at.end), ".,");
    return !sl_is_digit(sl_char_before(text, before)) && !sl_is_digit(sl_char_at(text, after));
}

static bool splits_word(sl_text text, int32_t at) {
    return sl_is_wordy(sl_char_before(text, at)) && sl_is_wordy(sl_char_at(text, at));
}

/* Of the free places where the target spells `text`: one that is whole words, then the nearest. In a
 * sentence with very many to find, the first after the last one found, which keeps the time linear. */
static int32_t find_copy(planner *p, sl_text text, int32_t expected, bool is_number) {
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
        sl_span copy = {at, at + length};
        if (cost < least && is_free(p, copy) && (!is_number || is_whole_number(target, copy)))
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

/* The word that a number became, as "1" may become "un". */
static sl_span find_spelled_number(const planner *p, sl_span sources) {
    if (sources.start == sources.end)
        return SL_NO_SPAN;
    int word = p->affinity.best[sources.start];
    sl_span found = p->affinity.target.spans[word];
    bool is_sure = p->affinity.alignment && p->affinity.target.count > 1 &&
                   sl_affinity_score(&p->affinity, word, sources) > 0;
    return is_sure && is_free(p, found) && sl_is_in_word(sl_char_at(p->affinity.target_text, found.start))
               ? found
               : SL_NO_SPAN;
}

static bool replace_copy(planner *p, sl_piece_range pieces, sl_span kept) {
    if (!has_words(p))
        return false;
    sl_text text = sl_slice(p->markup->text, kept);
    sl_span source = {in_sentence(p, kept.start), in_sentence(p, kept.end)};
    sl_span sources = sl_words_touched(p->affinity.source, source);
    bool is_sample = p->markup->pieces[pieces.first].role == SL_ROLE_SAMPLE;
    int32_t at = find_copy(p, text, carry_to_next_word(p, source.start), is_sample);
    sl_span copy = at >= 0     ? (sl_span){at, at + (int32_t)text.length}
                   : is_sample ? find_spelled_number(p, sources)
                               : SL_NO_SPAN;
    if (copy.start < 0)
        return false;
    add_replacement(p, pieces, copy, at >= 0 ? kept.start : -1);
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
        add_point(p, parent, pieces, false);
    else if (!replace_copy(p, pieces, markup->kept[kept]))
        add_point(p, parent, pieces, true);
    return true;
}

static bool replace_space(planner *p, int piece, int32_t at) {
    sl_text target = p->affinity.target_text;
    while (at < (int32_t)target.length &&
           sl_is_one_of(target.bytes[at], ",.;:!?")) /* they stay with the word */
        at++;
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
    add_point(p, parent, (sl_piece_range){piece, piece}, false);
}

static void add_leaf(planner *p, int parent, int index) {
    const sl_markup_piece *piece = &p->markup->pieces[index];
    if (piece->kind == SL_PIECE_POINT || piece->kind == SL_PIECE_HIDDEN)
        add_point(p, parent, (sl_piece_range){index, index}, false);
    else if (piece->kind == SL_PIECE_REFERENCE && piece->plain.start < piece->plain.end &&
             sl_is_space(sl_char_at(p->markup->text, piece->plain.start)))
        add_special_space(p, parent, index);
}

/* An element without text moves as one. */
static bool add_empty(planner *p, int parent, int opener) {
    const sl_markup_piece *pieces = p->markup->pieces;
    int closer = pieces[opener].partner;
    if (closer > p->extent.last || pieces[closer].plain.start > pieces[opener].plain.end + 1 ||
        (pieces[closer].plain.start > pieces[opener].plain.end &&
         p->markup->text.bytes[pieces[opener].plain.end] != ' '))
        return false;
    add_point(p, parent, (sl_piece_range){opener, closer}, false);
    return true;
}

static void build_tree(planner *p) {
    const sl_markup_piece *pieces = p->markup->pieces;
    int current = add_node(p, 0, WHOLE, -1, -1)->index;
    for (int i = p->extent.last; i >= p->extent.first; i--)
        if (sl_piece_closes(&pieces[i]) && pieces[i].partner < p->extent.first)
            current = add_node(p, current, OPENED_EARLIER, -1, i)->index;
    for (int i = p->extent.first; i <= p->extent.last; i++) {
        int partner = pieces[i].partner;
        if (pieces[i].kind == SL_PIECE_OPEN &&
            (pieces[i].frozen ? add_frozen(p, current, i) : add_empty(p, current, i)))
            i = partner;
        else if (pieces[i].kind == SL_PIECE_OPEN && partner > p->extent.last)
            current = add_node(p, current, CLOSED_LATER, i, -1)->index;
        else if (pieces[i].kind == SL_PIECE_OPEN)
            current = add_node(p, current, WHOLE, i, partner)->index;
        else if (sl_piece_closes(&pieces[i]))
            current = p->nodes[current].parent;
        else
            add_leaf(p, current, i);
    }
}

static bool same_span(sl_span a, sl_span b) {
    return a.start == b.start && a.end == b.end;
}

static bool has_wordy(sl_text text, sl_span span) {
    while (span.start < span.end)
        if (sl_is_wordy(sl_char_next(text, &span.start)))
            return true;
    return false;
}

static sl_span bytes_of(const planner *p, sl_span run) {
    return (sl_span){p->affinity.target.spans[run.start].start, p->affinity.target.spans[run.end - 1].end};
}

/* Punctuation will not do for an element that had words. */
static bool will_do(const planner *p, const node *element, sl_span run) {
    return run.start < run.end && (has_wordy(p->affinity.target_text, bytes_of(p, run)) ||
                                   !has_wordy(p->affinity.source_text, element->source));
}

/* An element that reaches out of the sentence can have only the free words at that end. */
static sl_span room_for(const planner *p, const node *element) {
    sl_span all = p->nodes[element->parent].target_words, room = all;
    if (element->reach == OPENED_EARLIER)
        for (room.end = all.start; room.end < all.end && !p->taken[room.end];)
            room.end++;
    if (element->reach == CLOSED_LATER)
        for (room.start = all.end; room.start > all.start && !p->taken[room.start - 1];)
            room.start--;
    return room;
}

/* Emphasis cannot end between a mark and a letter, as in "l'eau", or start there. It gives up the mark's word
 * if it has another, and else takes the next as well. */
static sl_span fit_emphasis(const planner *p, sl_span run, sl_span room) {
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

static bool take_words(planner *p, node *element) {
    if (element->reserved >= 0)
        p->taken[element->reserved] = false;
    sl_span room = room_for(p, element);
    sl_span run = sl_affinity_run(&p->affinity, element->source_words, room, p->taken);
    if (!will_do(p, element, run) && element->reserved >= 0)
        run = (sl_span){element->reserved, element->reserved + 1};
    else if (!will_do(p, element, run))
        return false;
    if (element->reach == WHOLE && p->markup->pieces[element->closer].role == SL_ROLE_EMPHASIS)
        run = fit_emphasis(p, run, room);
    run.start = element->reach == OPENED_EARLIER ? room.start : run.start;
    run.end = element->reach == CLOSED_LATER ? room.end : run.end;
    memset(p->taken + run.start, true, (size_t)(run.end - run.start));
    element->target_words = run;
    element->target = bytes_of(p, run);
    return true;
}

/* Sets aside the one free word that suits it best. */
static void reserve_word(planner *p, node *element) {
    sl_span all = p->nodes[element->parent].target_words;
    float most = -INFINITY;
    for (int word = all.start; word < all.end; word++) {
        float score = element->reach == WHOLE ? sl_affinity_score(&p->affinity, word, element->source_words)
                                              : (float)(element->reach == CLOSED_LATER ? word : -word);
        bool fits = element->reach != WHOLE || will_do(p, element, (sl_span){word, word + 1});
        if (score > most && !p->taken[word] && fits)
            element->reserved = word, most = score;
    }
    if (element->reserved >= 0)
        p->taken[element->reserved] = true;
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
    if (empty &&
        carried == 0) /* at the start of a line, a comment or a footnote's mark means something else */
        carried = p->affinity.target.spans[0].end;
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

static void place_by_offsets(planner *p, node *element) {
    const node *parent = &p->nodes[element->parent];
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
static bool place(planner *p, node *element) {
    const node *parent = &p->nodes[element->parent];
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

static node *next_child(planner *p, const node *parent, const node *child) {
    int index = child ? child->next_sibling : parent->first_child;
    return index ? &p->nodes[index] : NULL;
}

/* If the first to choose leave nothing for another, they choose again after each has had one word. */
static void place_children(planner *p, const node *parent) {
    sl_span words = parent->target_words;
    for (int round = 0, placed = false; round < 2 && !placed; round++) {
        memset(p->taken + words.start, false, (size_t)(words.end - words.start));
        for (int reaching = 1; round > 0 && reaching >= 0; reaching--)
            for (node *child = NULL; (child = next_child(p, parent, child));)
                if ((child->reach != WHOLE) == reaching && covers_a_word(p, child))
                    reserve_word(p, child);
        placed = true;
        for (node *child = NULL; (child = next_child(p, parent, child));)
            placed &= place(p, child);
    }
}

static void place_all(planner *p) {
    for (node *element = p->nodes + p->node_count - 1; element > p->nodes; element--) {
        element->source_words = sl_words_touched(p->affinity.source, element->source);
        element->reserved = -1;
        element->next_sibling = p->nodes[element->parent].first_child;
        p->nodes[element->parent].first_child = element->index;
    }
    for (node *element = p->nodes; element < p->nodes + p->node_count; element++) {
        if (element->first_child)
            place_children(p, element);
        element->first_child = 0;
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
        node *visited = &p->nodes[index];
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
    planner p = {markup, sentence, sl_placement_extent(markup, sentence), .placement = placement};
    SL_TRY(
        sl_affinity_create(sl_slice(markup->text, sentence), target, alignment, arena, &p.affinity, error));
    int pieces = p.extent.last - p.extent.first + 1;
    *placement = (sl_placement){.marks = SL_NEW(arena, sl_mark, pieces),
                                .replacements = SL_NEW(arena, sl_mark, pieces)};
    p.nodes = SL_NEW(arena, node, pieces + 1);
    p.taken = SL_NEW(arena, bool, p.affinity.target.count);
    p.replaced = SL_NEW(arena, bool, target.length);
    node **sorted = SL_NEW(arena, node *, pieces);
    if (!placement->marks || !placement->replacements || !p.nodes || !p.taken || !p.replaced || !sorted)
        return sl_no_memory(error);
    build_tree(&p);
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
