#include "text/languages/lexicon/trie.h"

#include "text/unicode.h"

#include <stdlib.h>
#include <unicode/unorm2.h>

enum {
    GAP = ' ',
    IGNORED = 0,
    LONGEST_PHRASE = 64,
    SHORTEST_INFLECTED = 3,
    LONGEST_ENDING = 4,
    FIRST_CAPACITY = 256
};

/* It is also the node that it leads to. The root is node 0. */
typedef struct sl_trie_edge {
    uint32_t from, to;
    UChar32 c;
    sl_meaning *meanings;
} edge;

bool sl_runs_on(int32_t c) {
    return (c >= 0xac00 && c <= 0xd7a3) || sl_is_unspaced(c);
}

static bool is_optional_mark(UChar32 c) {
    return (c >= 0x591 && c <= 0x5bd) || c == 0x640 || (c >= 0x64b && c <= 0x652) || c == 0x93c ||
           u_charType(c) == U_FORMAT_CHAR;
}

static const UNormalizer2 *normaliser(void) {
    return unorm2_getNFCInstance(&(UErrorCode){U_ZERO_ERROR});
}

static UChar32 fold(UChar32 c) {
    if (c < 0x80)
        return c >= 'A' && c <= 'Z' ? c + 32 : c == '-' || c == '.' || c == '\'' || c <= ' ' ? GAP : c;
    if (sl_is_space(c) || c == 0x2010 || c == 0x2011 || c == 0x2019 || c == 0x30fb)
        return GAP;
    if (is_optional_mark(c))
        return IGNORED;
    if (c >= 0xff01 && c <= 0xff5e) /* full width */
        return fold(c - 0xff01 + '!');
    c = u_foldCase(c, U_FOLD_CASE_DEFAULT);
    UChar parts[4];
    if (c >= 0x370 && c < 0x980 && normaliser() &&
        unorm2_getDecomposition(normaliser(), c, parts, 4, &(UErrorCode){U_ZERO_ERROR}) > 0)
        return parts[0];
    static const UChar32 alike[][2] = {{u'ş', u'ș'}, {u'ţ', u'ț'}, {u'²', '2'},
                                       {u'³', '3'},  {u'º', u'°'}, {0x901, 0x902}};
    for (size_t i = 0; i < sizeof alike / sizeof *alike; i++)
        if (c == alike[i][0])
            return alike[i][1];
    return c;
}

/* The next character as the trie holds it, with an accent that is written apart. */
static UChar32 next_folded(sl_text text, int32_t *at) {
    UChar32 c = sl_char_next(text, at);
    bool accent_follows = *at < (int32_t)text.length && (uint8_t)text.bytes[*at] == 0xcc;
    UChar32 composed =
        accent_follows && normaliser() ? unorm2_composePair(normaliser(), c, sl_char_at(text, *at)) : -1;
    if (composed >= 0)
        sl_char_next(text, at);
    return fold(composed >= 0 ? composed : c);
}

/* The edge, or the free slot where it belongs. */
static edge *slot(const sl_trie *trie, uint32_t from, UChar32 c) {
    uint32_t hash = (from * 0x9e3779b1u + (uint32_t)c) * 0x85ebca6bu;
    for (hash ^= hash >> 15;; hash++) {
        edge *e = &trie->edges[hash & (trie->capacity - 1)];
        if (!e->to || (e->from == from && e->c == c))
            return e;
    }
}

static bool make_room(sl_trie *trie) {
    if (3 * (trie->count + LONGEST_PHRASE) < 2 * trie->capacity)
        return true;
    uint32_t capacity = trie->capacity ? 2 * trie->capacity : FIRST_CAPACITY;
    sl_trie larger = {calloc(capacity, sizeof(edge)), capacity, trie->count};
    if (!larger.edges)
        return false;
    for (uint32_t i = 0; i < trie->capacity; i++)
        if (trie->edges[i].to)
            *slot(&larger, trie->edges[i].from, trie->edges[i].c) = trie->edges[i];
    free(trie->edges);
    *trie = larger;
    return true;
}

static bool attach(edge *e, sl_arena *arena, sl_meaning meaning) {
    sl_meaning **place = &e->meanings;
    for (; *place && (meaning.is_stem || !(*place)->is_stem); place = &(*place)->next)
        if ((*place)->kind == meaning.kind && (*place)->bits == meaning.bits &&
            (*place)->leads == meaning.leads)
            return true;
    sl_meaning *added = SL_NEW(arena, sl_meaning, 1);
    if (!added)
        return false;
    *added = meaning;
    added->next = *place;
    *place = added;
    return true;
}

bool sl_trie_add(sl_trie *trie, sl_arena *arena, sl_text phrase, sl_meaning meaning) {
    UChar32 key[LONGEST_PHRASE];
    int length = 0;
    for (int32_t at = 0; at < (int32_t)phrase.length;) {
        if (length == LONGEST_PHRASE)
            return true;
        UChar32 c = next_folded(phrase, &at);
        if (c != IGNORED && (c != GAP || (length && key[length - 1] != GAP)))
            key[length++] = c;
    }
    length -= length && key[length - 1] == GAP;
    if (!length || sl_is_digit(key[0]))
        return true;
    if (!make_room(trie))
        return false;
    edge *e = NULL, *stem = NULL;
    for (int i = 0; i < length; i++) {
        uint32_t from = e ? e->to : 0;
        stem = e;
        e = slot(trie, from, key[i]);
        if (!e->to)
            *e = (edge){from, ++trie->count, key[i], NULL};
    }
    bool inflects = length > SHORTEST_INFLECTED && !meaning.is_short && sl_is_wordy(key[length - 2]) &&
                    sl_is_wordy(key[length - 1]) && !sl_runs_on(key[length - 1]);
    if (!attach(e, arena, meaning))
        return false;
    meaning.is_stem = true;
    return !inflects || attach(stem, arena, meaning);
}

void sl_trie_free(sl_trie *trie) {
    free(trie->edges);
    *trie = (sl_trie){0};
}

static void measure_ending(sl_lexeme *phrase, sl_text text, UChar32 last) {
    phrase->word_end = phrase->span.end;
    /* Thai marks off its abbreviations, though not its words. */
    bool is_thai_symbol = phrase->meanings->is_short && phrase->letters <= 2 &&
                          u_getIntPropertyValue(last, UCHAR_LINE_BREAK) == U_LB_COMPLEX_CONTEXT;
    phrase->ending = is_thai_symbol && sl_is_wordy(sl_char_at(text, phrase->span.end));
    if (!sl_is_wordy(last) || sl_runs_on(last))
        return;
    for (int32_t at = phrase->word_end; at < (int32_t)text.length && phrase->ending < LONGEST_PHRASE;) {
        UChar32 c = sl_char_next(text, &at);
        if (!sl_is_wordy(c) || sl_is_digit(c) || sl_runs_on(c))
            break;
        phrase->ending += fold(c) != IGNORED;
        phrase->word_end = at;
    }
}

static bool is_word(const sl_lexeme *phrase) {
    if (!phrase->ending)
        return !phrase->meanings->is_stem || phrase->letters > SHORTEST_INFLECTED;
    return phrase->ending <= LONGEST_ENDING && phrase->ending < phrase->letters &&
           phrase->letters >= SHORTEST_INFLECTED && !phrase->meanings->is_short;
}

typedef enum {
    WORD,
    START,
    PART
} extent;

static bool is_part(const sl_meaning *meaning) {
    return !meaning->is_stem && !meaning->is_short &&
           (meaning->kind == SL_CARDINAL || meaning->kind == SL_MULTIPLIER || meaning->kind == SL_CONNECTOR);
}

static bool improves(sl_lexeme phrase, sl_lexeme found, UChar32 last, extent wanted) {
    if (wanted != START)
        return wanted == WORD ? is_word(&phrase) : is_part(phrase.meanings);
    if (phrase.meanings->is_stem && found.meanings && !found.ending)
        return false;
    /* A few Latin letters start all kinds of words. */
    return !phrase.ending || last >= 0x80 || phrase.letters >= SHORTEST_INFLECTED + phrase.meanings->is_stem;
}

static sl_lexeme find(const sl_trie *trie, sl_text text, int32_t start, extent wanted) {
    sl_lexeme found = {.span = {start, start}, .word_end = start};
    uint32_t node = 0;
    UChar32 previous = IGNORED;
    int letters = 0, passed_over = 0;
    for (int32_t at = start; trie->count && at < (int32_t)text.length;) {
        UChar32 c = next_folded(text, &at);
        if (c == IGNORED || (c == GAP && previous == GAP)) {
            if (!node || ++passed_over > LONGEST_PHRASE)
                break;
            continue;
        }
        const edge *e = slot(trie, node, c);
        if (!e->to && node && c != GAP && (e = slot(trie, node, GAP))->to) /* two words written as one */
            e = slot(trie, e->to, c);
        if (!e->to)
            break;
        node = e->to;
        previous = c;
        letters++;
        if (!e->meanings)
            continue;
        sl_lexeme phrase = {.meanings = e->meanings, .span = {start, at}, .letters = letters};
        measure_ending(&phrase, text, c);
        if (improves(phrase, found, c, wanted))
            found = phrase;
    }
    return found;
}

sl_lexeme sl_trie_find_start(const sl_trie *trie, sl_text text, int32_t at) {
    return find(trie, text, at, START);
}

sl_lexeme sl_trie_find(const sl_trie *trie, sl_text text, int32_t at) {
    return find(trie, text, at, WORD);
}

sl_lexeme sl_trie_find_part(const sl_trie *trie, sl_text text, int32_t at) {
    return find(trie, text, at, PART);
}
