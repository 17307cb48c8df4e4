#include "translate/format/tree.h"

#include "base/numbers.h"
#include "text/spans.h"
#include "text/unicode.h"

#include <stdlib.h>

enum {
    THOROUGH_SEARCHES = 256
};

static int32_t in_sentence(const sl_planner *p, int32_t plain) {
    return SL_MIN(SL_MAX(plain, p->sentence.start), p->sentence.end) - p->sentence.start;
}

static sl_tag_node *add_node(sl_planner *p, int parent, sl_reach how_far, int opener, int closer) {
    const sl_markup_piece *pieces = p->markup->pieces;
    sl_tag_node *added = &p->nodes[p->node_count];
    *added = (sl_tag_node){.index = p->node_count++, .parent = parent, .reach = how_far, .closer = closer};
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
static void add_point(sl_planner *p, int parent, sl_piece_range pieces, bool is_word) {
    sl_tag_node *point = add_node(p, parent, SL_WITHIN, pieces.first, -1);
    point->source.end = point->source.start;
    point->opening.pieces = pieces;
    if (p->markup->pieces[pieces.first].role != SL_ROLE_ACCELERATOR)
        point->opening.padding = (sl_padding){is_word || is_spaced(p->markup, pieces.first - 1, true),
                                              is_word || is_spaced(p->markup, pieces.last + 1, false)};
}

static void add_replacement(sl_planner *p, sl_piece_range pieces, sl_span at, int32_t source) {
    memset(p->replaced + at.start, true, (size_t)(at.end - at.start));
    p->placement->replacements[p->placement->replacement_count++] =
        (sl_mark){.pieces = pieces, .at = at, .source = source};
}

static bool is_free(const sl_planner *p, sl_span at) {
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
static int32_t find_copy(sl_planner *p, sl_text text, int32_t expected, bool is_number) {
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

static int32_t carry_to_next_word(const sl_planner *p, int32_t at) {
    sl_words words = p->affinity.source;
    return sl_affinity_carry(&p->affinity,
                             SL_MIN(sl_spans_after(words.spans, words.count, at), words.count - 1), at);
}

/* The word that a number became, as "1" may become "un". */
static sl_span find_spelled_number(const sl_planner *p, sl_span sources) {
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

static bool replace_copy(sl_planner *p, sl_piece_range pieces, sl_span kept) {
    if (!sl_planner_has_words(p))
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
static bool add_frozen(sl_planner *p, int parent, int opener) {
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

static bool replace_space(sl_planner *p, int piece, int32_t at) {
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
static void add_special_space(sl_planner *p, int parent, int piece) {
    const sl_affinity *affinity = &p->affinity;
    int next = sl_spans_after(affinity->source.spans, affinity->source.count,
                              in_sentence(p, p->markup->pieces[piece].plain.start));
    if (sl_planner_has_words(p) && next > 0 && next < affinity->source.count) {
        int left = SL_MIN(affinity->best[next - 1], affinity->best[next]);
        if (replace_space(p, piece, affinity->target.spans[left].end))
            return;
    }
    add_point(p, parent, (sl_piece_range){piece, piece}, false);
}

static void add_leaf(sl_planner *p, int parent, int index) {
    const sl_markup_piece *piece = &p->markup->pieces[index];
    if (piece->kind == SL_PIECE_POINT || piece->kind == SL_PIECE_HIDDEN)
        add_point(p, parent, (sl_piece_range){index, index}, false);
    else if (piece->kind == SL_PIECE_REFERENCE && piece->plain.start < piece->plain.end &&
             sl_is_space(sl_char_at(p->markup->text, piece->plain.start)))
        add_special_space(p, parent, index);
}

/* An element without text moves as one. */
static bool add_empty(sl_planner *p, int parent, int opener) {
    const sl_markup_piece *pieces = p->markup->pieces;
    int closer = pieces[opener].partner;
    if (closer > p->extent.last || pieces[closer].plain.start > pieces[opener].plain.end + 1 ||
        (pieces[closer].plain.start > pieces[opener].plain.end &&
         p->markup->text.bytes[pieces[opener].plain.end] != ' '))
        return false;
    add_point(p, parent, (sl_piece_range){opener, closer}, false);
    return true;
}

void sl_planner_build_tree(sl_planner *p) {
    const sl_markup_piece *pieces = p->markup->pieces;
    int current = add_node(p, 0, SL_WITHIN, -1, -1)->index;
    for (int i = p->extent.last; i >= p->extent.first; i--)
        if (sl_piece_closes(&pieces[i]) && pieces[i].partner < p->extent.first)
            current = add_node(p, current, SL_OPENED_EARLIER, -1, i)->index;
    for (int i = p->extent.first; i <= p->extent.last; i++) {
        int partner = pieces[i].partner;
        if (pieces[i].kind == SL_PIECE_OPEN &&
            (pieces[i].frozen ? add_frozen(p, current, i) : add_empty(p, current, i)))
            i = partner;
        else if (pieces[i].kind == SL_PIECE_OPEN && partner > p->extent.last)
            current = add_node(p, current, SL_CLOSED_LATER, i, -1)->index;
        else if (pieces[i].kind == SL_PIECE_OPEN)
            current = add_node(p, current, SL_WITHIN, i, partner)->index;
        else if (sl_piece_closes(&pieces[i]))
            current = p->nodes[current].parent;
        else
            add_leaf(p, current, i);
    }
}
