/* ICU finds the boundaries, in a copy of the text where each mark that it would misjudge has been
 * overwritten with one that it reads rightly. The copy has the same length, so offsets carry over. */
#include "text/sentences.h"

#include "base/numbers.h"
#include "text/breaks.h"
#include "text/languages/lexicon/cache.h"
#include "text/languages/word_lists.h"
#include "text/lists.h"
#include "text/stops.h"
#include "text/unicode.h"

typedef struct {
    sl_text text; /* the copy, read */
    char *bytes;  /* and written, only behind the reading */
    sl_text given;
    const sl_lexicon *lexicon;
    int32_t start;  /* of the present sentence, as near as is known */
    int ordinal;    /* of the line's last list item; 0: it has none */
    bool in_quotes; /* after an odd number of straight ones in the line */
} draft;

static void overwrite(draft *d, sl_span span, char with) {
    memset(d->bytes + span.start, with, (size_t)(span.end - span.start));
}

static int32_t begin_item(draft *d, int32_t at) {
    at = sl_skip(d->text, at, sl_is_space);
    sl_list_marker marker = sl_list_marker_at(d->text, at);
    overwrite(d, (sl_span){at, marker.end}, 'X');
    d->ordinal = marker.ordinal;
    d->in_quotes = false;
    d->start = marker.end;
    return marker.end;
}

/* "1) eggs 2) milk". With a bare "2." it takes a sentence's end before it: "1. Go to step 2. Wait." */
static bool continues_list(const draft *d, int32_t space) {
    sl_list_marker marker = sl_list_marker_at(d->text, space + 1);
    return marker.ordinal == d->ordinal + 1 &&
           (marker.bulleted || (marker.bracketed && sl_is_upper(sl_char_at(d->text, marker.end))) ||
            sl_is_one_of(sl_char_before(d->given, space), ".!?"));
}

static bool is_closing(UChar32 c) {
    return U_GET_GC_MASK(c) & (U_GC_PE_MASK | U_GC_PF_MASK);
}

/* Marks that no space follows, as in Chinese and Japanese. ICU would give the sentence every quote and
 * bracket after them, even one that opens the next, and would end it before the verb that a quotation belongs
 * to. */
static int32_t settle_unspaced(draft *d, sl_span marks) {
    int32_t end = marks.end;
    for (int32_t next = end; next < (int32_t)d->text.length; end = next) {
        UChar32 c = sl_char_next(d->text, &next);
        if (c == '"' ? !d->in_quotes : !is_closing(c) && c != '\'')
            break;
        d->in_quotes &= c != '"';
    }
    sl_span opener = {end, end};
    UChar32 c = end < (int32_t)d->text.length ? sl_char_next(d->text, &opener.end) : ' ';
    if (end > marks.end && sl_starts_with_particle(sl_slice(d->text, opener))) {
        overwrite(d, marks, '_');
        return end;
    }
    d->start = end;
    if (c != '"' && !(U_GET_GC_MASK(c) & (U_GC_PS_MASK | U_GC_PI_MASK)))
        return end;
    d->in_quotes |= c == '"';
    overwrite(d, opener, 'X');
    return opener.end;
}

static bool is_wide_stop(UChar32 c) {
    return c >= 0x3000 && u_hasBinaryProperty(c, UCHAR_S_TERM);
}

static int32_t settle_marks(draft *d, int32_t at) {
    sl_span marks = {at, sl_skip_set(d->text, at, ".!?")};
    while (sl_starts_with(d->text, marks.end, " .") && !sl_is_wordy(sl_char_at(d->text, marks.end + 2)))
        marks.end += 2;
    if (d->bytes[at] != '.' && sl_char_before(d->given, at) >= 0x3000 &&
        sl_is_unspaced(sl_char_before(d->given, at)))
        return settle_unspaced(d, marks);
    sl_stop stop = sl_judge_stop(d->given, d->start, marks, d->lexicon);
    if (stop == SL_STOP_GOES_ON) {
        overwrite(d, marks, '_');
        return marks.end;
    }
    overwrite(d, (sl_span){marks.start, marks.end - 1}, '_');
    if (stop == SL_STOP_ENDS)
        d->bytes[marks.end - 1] = '!';
    sl_span closers = {marks.end, sl_skip_closers(d->given, marks.end)};
    for (int32_t i = closers.start; i < closers.end; i++)
        d->in_quotes ^= d->bytes[i] == '"';
    overwrite(d, closers, ')');
    marks.end = closers.end;
    d->start = sl_skip(d->text, marks.end, sl_is_space);
    return marks.end;
}

/* A tab parts the cells of a table, unless the sentence plainly goes on. */
static bool parts_cells(const draft *d, int32_t at) {
    return d->bytes[at] == '\t' && sl_char_at(d->text, at + 1) != '\t' &&
           !sl_is_lower(sl_char_at(d->text, at + 1));
}

static void annotate(draft *d) {
    for (int32_t at = begin_item(d, 0); at < (int32_t)d->text.length;) {
        sl_span here = {at, at};
        UChar32 c = sl_char_next(d->text, &here.end);
        if (sl_is_line_end(c) || parts_cells(d, at) || (c == ' ' && d->ordinal && continues_list(d, at))) {
            if (c < 0x80) /* ICU knows the others, which are several bytes */
                d->bytes[at] = '\n';
            at = begin_item(d, here.end);
        } else if (is_wide_stop(c)) {
            at = settle_unspaced(d, (sl_span){at, sl_skip(d->text, at, is_wide_stop)});
        } else {
            d->in_quotes ^= c == '"';
            if ((c == ';' || c == ':') && sl_is_script_stop(sl_char_before(d->given, at), c))
                d->bytes[at] = '?';
            at = sl_is_one_of(c, ".!?") ? settle_marks(d, at) : here.end;
        }
    }
}

/* Those of `list` that overlap `span`; they are borrowed. */
static sl_spans overlapping(sl_spans list, sl_span span) {
    int first = sl_spans_after(list.spans, list.count, span.start), last = first;
    while (last < list.count && list.spans[last].start < span.end)
        last++;
    return (sl_spans){last - first, last > first ? list.spans + first : NULL};
}

static void hide_whole(const sl_splitter *splitter, sl_span block, char *bytes) {
    sl_spans whole = overlapping(splitter->whole, block), escapes = overlapping(splitter->escapes, block);
    for (int i = 0; i < whole.count; i++) {
        int32_t start = SL_MAX(whole.spans[i].start, block.start);
        memset(bytes + start - block.start, 'X', (size_t)(SL_MIN(whole.spans[i].end, block.end) - start));
    }
    for (int i = 0; i < escapes.count; i++) {
        int32_t end = SL_MIN(escapes.spans[i].end, block.end);
        if (sl_is_upper(sl_char_at(splitter->text, end)))
            bytes[end - 1 - block.start] = '\n'; /* a program's line end closes a sentence too */
    }
}

/* Most texts of unknown language are English. */
static const sl_lexicon *lexicon_of(const char *language) {
    return sl_lexicon_of(language ? language : "en");
}

static bool is_conjunction(const sl_lexicon *lexicon, sl_text text, int32_t at) {
    const sl_meaning *known = lexicon ? sl_trie_find(&lexicon->prose, text, at).meanings : NULL;
    return known && known->kind == SL_CONJUNCTION;
}

bool sl_is_conjunction(const char *language, sl_text text, int32_t at) {
    return is_conjunction(lexicon_of(language), text, at);
}

bool sl_split_sentences(const sl_splitter *splitter, sl_span block, int most, sl_arena *arena,
                        sl_spans *sentences) {
    size_t length = (size_t)(block.end - block.start);
    sl_arena scratch = {.budget = arena->budget};
    const sl_lexicon *lexicon = lexicon_of(splitter->language);
    char *given = lexicon ? SL_NEW(&scratch, char, 2 * length) : NULL;
    if (!given)
        return false;
    memcpy(given, splitter->text.bytes + block.start, length);
    hide_whole(splitter, block, given);
    char *copy = memcpy(given + length, given, length);
    draft d = {{copy, length}, copy, {given, length}, lexicon, 0, 0, false};
    annotate(&d);
    UBreakIterator *breaks = sl_breaks_open(UBRK_SENTENCE, d.text);
    bool ok = breaks;
    for (int32_t start = 0, end; ok && sentences->count < most && (end = ubrk_next(breaks)) != UBRK_DONE;
         start = end) {
        sl_span sentence = sl_trim(splitter->text, (sl_span){block.start + start, block.start + end});
        ok = sentence.start == sentence.end || sl_spans_add(sentences, arena, sentence);
    }
    ubrk_close(breaks);
    sl_arena_free(&scratch);
    return ok;
}

static bool is_clause_mark(UChar32 c) {
    return c >= 0 && (u_hasBinaryProperty(c, UCHAR_TERMINAL_PUNCTUATION) || c == 0x2013 || c == 0x2014);
}

static bool is_joined(UChar32 before, UChar32 after) {
    int kind = u_getIntPropertyValue(after, UCHAR_GRAPHEME_CLUSTER_BREAK);
    return before == 0x200d || kind == U_GCB_EXTEND || kind == U_GCB_ZWJ || kind == U_GCB_SPACING_MARK;
}

/* How good a place `at` is for a cut; 0 is inside a character. */
static int rank_cut(sl_text text, int32_t at, const sl_lexicon *lexicon) {
    UChar32 before = sl_char_before(text, at), after = sl_char_at(text, at);
    if (is_joined(before, after))
        return 0;
    bool spaced = sl_is_space(after);
    if (is_clause_mark(before) && (spaced || before >= 0x3000))
        return sl_is_one_of(before, ".!?;:") ? 6 : 5;
    if (!spaced)
        return sl_is_in_word(before) && sl_is_in_word(after) ? 1 : 2;
    sl_text near = {text.bytes, SL_MIN(text.length, (size_t)at + 12)};
    int32_t next = at + U8_LENGTH(after);
    sl_text word = sl_slice(text, (sl_span){next, sl_skip(near, next, sl_is_letter)});
    return is_conjunction(lexicon, text, next) || sl_is_in_list(word, SL_CONJUNCTIONS) ? 4 : 3;
}

int32_t sl_split_clause(const sl_splitter *splitter, sl_span sentence, int32_t length) {
    int32_t best = sentence.end, at = sentence.start;
    int best_rank = -1;
    const sl_lexicon *lexicon = lexicon_of(splitter->language); /* which splitting has built already */
    for (int32_t seen = 0; seen < length || best_rank < 0; seen++) {
        int32_t from = at;
        sl_spans whole = overlapping(splitter->whole, (sl_span){at, at + 1});
        if (whole.spans)
            at = whole.spans[0].end;
        else
            sl_char_next(splitter->text, &at);
        if (at >= sentence.end)
            break;
        seen += SL_MIN(at - from, 8) - 1; /* a carried stretch costs the model little */
        int rank = rank_cut(splitter->text, at, lexicon);
        rank = seen < length / 4 ? SL_MIN(rank, 3) : rank;
        if (rank >= best_rank) {
            best = at;
            best_rank = rank;
        }
    }
    return best;
}
