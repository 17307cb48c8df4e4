#include "translate/guards/glossary.h"

#include "base/status.h"
#include "text/languages/word_lists.h"
#include "text/spans.h"
#include "text/unicode.h"

enum {
    MOST_ENTRIES = 50000,
    LONGEST_TERM = 256,
    SHORTEST_STEM = 4, /* letters; a shorter term inside a word is likely there by chance */
    LONGEST_ENDING = 2
};

static sl_status check_term(sl_text term, int entry, const char *side, sl_error *error) {
    if (term.length > LONGEST_TERM)
        return sl_fail(error, SL_TOO_LARGE,
                       "glossary: the %s term of entry %d is %zu bytes long; the limit is %d", side,
                       entry + 1, term.length, LONGEST_TERM);
    if (term.bytes && !sl_is_utf8(term))
        return sl_fail(error, SL_INVALID, "glossary: the %s term of entry %d is not valid UTF-8", side,
                       entry + 1);
    for (int32_t at = 0; term.bytes && at < (int32_t)term.length;) {
        UChar32 c = sl_char_next(term, &at);
        if (c > ' ' &&
            (c < 0x7f || (u_isgraph(c) && !u_hasBinaryProperty(c, UCHAR_DEFAULT_IGNORABLE_CODE_POINT))))
            return SL_OK;
    }
    return sl_fail(error, SL_INVALID,
                   "glossary: the %s term of entry %d is empty; give one, or leave the entry out", side,
                   entry + 1);
}

sl_status sl_glossary_create(const sl_glossary_entry *entries, int count, sl_normal_form form,
                             sl_arena *arena, sl_glossary *glossary, sl_error *error) {
    if (count > MOST_ENTRIES)
        return sl_fail(error, SL_TOO_LARGE, "glossary has %d entries; the limit is %d", count, MOST_ENTRIES);
    *glossary = (sl_glossary){entries, {SL_NEW(arena, sl_phrase, count), count}};
    if (!glossary->sources.items)
        return sl_no_memory(error);
    for (int i = 0; i < count; i++) {
        SL_TRY(check_term(entries[i].source, i, "source", error));
        SL_TRY(check_term(entries[i].target, i, "target", error));
        glossary->sources.items[i].index = i;
        if (!sl_phrase_normalise(entries[i].source, form, arena, &glossary->sources.items[i].text))
            return sl_no_memory(error);
    }
    sl_phrases_sort(&glossary->sources);
    return SL_OK;
}

typedef struct {
    sl_phrases sources;
    sl_text text, lowered; /* of one length */
    sl_carried_list carried;
} matcher;

/* Without the capital that begins a word. "US" keeps both, unless the whole text is in capitals. */
static sl_text lower_capitals(sl_text text, sl_arena *arena) {
    char *copy = sl_arena_copy(arena, text.bytes, text.length);
    bool all = !sl_has_small_letter(text);
    for (int32_t at = 0; copy && at < (int32_t)text.length;) {
        int32_t start = at;
        UChar32 c = sl_char_next(text, &at), small = u_tolower(c);
        if (small != c && U8_LENGTH(small) == at - start &&
            (all || (!sl_is_in_word(sl_char_before(text, start)) && !sl_is_upper(sl_char_at(text, at)))))
            U8_APPEND_UNSAFE(copy, start, small);
    }
    return (sl_text){copy, text.length};
}

/* "can" is no word of "can't", though "cat" is one of "cat's". */
static bool is_cut_short(sl_text text, int32_t end) {
    UChar32 next = sl_char_at(text, end);
    if (next != '\'')
        return next >= 0 && (U_GET_GC_MASK(next) & U_GC_M_MASK);
    sl_text ending = sl_slice(text, (sl_span){end + 1, sl_skip(text, end + 1, sl_is_letter)});
    return sl_is_in_list(ending, SL_CONTRACTED) && !sl_is_listed(ending, " s ");
}

static bool cuts_address(sl_carried_list carried, sl_span span) {
    sl_carried_list met = sl_carried_within(carried, span);
    return met.count &&
           (met.items[0].span.start < span.start || met.items[met.count - 1].span.end > span.end);
}

static int32_t length_of(const sl_phrase *phrase) {
    return phrase ? (int32_t)phrase->text.length : 0;
}

/* The longest that starts `room` and lies in it. One in the text's own case wins a tie. */
static const sl_phrase *longest_in(const matcher *m, sl_span room) {
    const sl_phrase *exact = sl_phrase_in(m->sources, m->text, room);
    const sl_phrase *small = sl_phrase_in(m->sources, m->lowered, room);
    const sl_phrase *found = length_of(small) > length_of(exact) ? small : exact;
    room.end = room.start + length_of(found);
    return found && !is_cut_short(m->text, room.end) && !cuts_address(m->carried, room) ? found : NULL;
}

/* A term gives way to a longer one that starts inside it. */
static const sl_phrase *winner_in(const matcher *m, sl_span room) {
    const sl_phrase *found = longest_in(m, room);
    for (int32_t at = room.start; found && (sl_char_next(m->text, &at), at < room.start + length_of(found));)
        if (length_of(longest_in(m, (sl_span){at, room.end})) > length_of(found))
            return longest_in(m, (sl_span){room.start, at});
    return found;
}

static sl_text capitalise(sl_text text, sl_arena *arena) {
    int32_t rest = 0, length = 0;
    UChar32 first = u_totitle(sl_char_next(text, &rest));
    if (sl_is_upper(sl_char_at(text, rest))) /* "iPhone" */
        return text;
    char *bytes = SL_NEW(arena, char, text.length + U8_MAX_LENGTH);
    if (bytes) {
        U8_APPEND_UNSAFE(bytes, length, first);
        memcpy(bytes + length, text.bytes + rest, text.length - (size_t)rest);
    }
    return (sl_text){bytes, text.length + (size_t)length - (size_t)rest};
}

static bool add_match(sl_matches *matches, sl_match match, sl_arena *arena) {
    sl_normal_form form = {.characters = true, .spacing = SL_SPACES_IN_ONE_LINE};
    sl_match *items = sl_grow(arena, matches->items, matches->count, sizeof match);
    if (!items || !sl_phrase_normalise(match.target, form, arena, &match.target))
        return false;
    match.capitalised = capitalise(match.target, arena);
    matches->items = items;
    items[matches->count++] = match;
    return match.capitalised.bytes;
}

bool sl_glossary_match(const sl_glossary *glossary, sl_text sentence, sl_carried_list carried,
                       sl_arena *arena, sl_matches *matches) {
    *matches = (sl_matches){0};
    if (!glossary || !glossary->sources.count)
        return true;
    matcher m = {glossary->sources, sentence, lower_capitals(sentence, arena), carried};
    for (int i = 0; m.lowered.bytes && i <= carried.count; i++) {
        sl_span room = {.start = i ? carried.items[i - 1].span.end : 0};
        while (i < carried.count && carried.items[i].is_address)
            i++;
        room.end = i < carried.count ? carried.items[i].span.start : (int32_t)sentence.length;
        while (room.start < room.end) {
            const sl_phrase *found = winner_in(&m, room);
            if (!found) {
                sl_char_next(sentence, &room.start);
                continue;
            }
            sl_match match = {.span = {room.start, room.start + length_of(found)},
                              .target = glossary->entries[found->index].target,
                              .has_capital = sl_char_at(sentence, room.start) != sl_char_at(found->text, 0),
                              .stand_in = -1};
            if (!add_match(matches, match, arena))
                return false;
            room.start = match.span.end;
        }
    }
    return m.lowered.bytes;
}

bool sl_matches_replace_words(sl_matches matches) {
    for (int i = 0; i < matches.count; i++)
        if (!matches.items[i].is_kept)
            return true;
    return false;
}

static UChar32 plain(UChar32 c) {
    return c == 0x2019 ? '\'' : sl_is_space(c) ? ' ' : c;
}

static int count_characters(sl_text text, sl_span span) {
    int count = 0;
    for (; span.start < span.end; count++)
        sl_char_next(text, &span.start);
    return count;
}

/* The end of the term if it stands at `at`, else `at`. */
static int32_t term_end(sl_text term, sl_text text, int32_t at) {
    bool is_inside = sl_is_in_word(sl_char_before(text, at));
    int32_t end = at;
    for (int32_t next = 0; next < (int32_t)term.length;) {
        bool is_first = next == 0;
        UChar32 wanted = plain(sl_char_next(term, &next)), found = plain(sl_char_at(text, end));
        UChar32 recased = is_inside ? u_tolower(wanted) : u_totitle(wanted);
        if (found != wanted && !(is_first && found == recased))
            return at;
        sl_char_next(text, &end);
    }
    return end;
}

sl_span sl_term_find(sl_text term, sl_text text, int32_t at) {
    bool is_stem = count_characters(term, sl_whole(term)) >= SHORTEST_STEM;
    for (; at < (int32_t)text.length; sl_char_next(text, &at)) {
        int32_t end = term_end(term, text, at);
        if (end == at)
            continue;
        bool starts = !sl_is_in_word(sl_char_before(text, at)) || !sl_is_in_word(sl_char_at(text, at));
        int ending = count_characters(text, (sl_span){end, sl_skip(text, end, sl_is_in_word)});
        if (is_stem || (starts && ending <= LONGEST_ENDING))
            return (sl_span){at, end};
    }
    return SL_NO_SPAN;
}
