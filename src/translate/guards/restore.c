#include "translate/guards/restore.h"

#include "base/numbers.h"
#include "text/languages/letters.h"
#include "text/languages/word_lists.h"
#include "text/lists.h"
#include "text/spans.h"
#include "text/unicode.h"
#include "translate/guards/place.h"

#include <stdlib.h>
#include <unicode/uscript.h>

/* One change to the written text. */
typedef struct {
    sl_span span;
    const sl_stand_in *stand_in; /* whose original goes there; or NULL */
    UChar32 letter;              /* that goes there; with neither, the span is taken out */
    int serial;
    bool tight; /* it is put in with no space around it */
} change;

typedef struct {
    const sl_written *written;
    sl_arena *arena;
    change *changes;
    int count, serial;
    bool *taken; /* [written->text.length] */
    int endings; /* taken off stand-ins */
    bool failed;
} restorer;

static bool is_free(const restorer *r, sl_span span) {
    return !memchr(r->taken + span.start, true, (size_t)(span.end - span.start));
}

static void add_change(restorer *r, sl_span span, const sl_stand_in *stand_in) {
    change *changes = sl_grow(r->arena, r->changes, r->count, sizeof *changes);
    r->failed |= !changes;
    if (!changes)
        return;
    changes[r->count] = (change){.span = span, .stand_in = stand_in, .serial = r->serial++};
    r->changes = changes;
    r->count++;
    memset(r->taken + span.start, true, (size_t)(span.end - span.start));
}

static sl_span find_free(const restorer *r, const sl_stand_in *stand_in) {
    sl_span found = {0, 0};
    do
        found = sl_stand_in_find(stand_in->text, r->written->text, found.end);
    while (found.start >= 0 && !is_free(r, found));
    return found;
}

/* A Korean particle joins a name, but the English word for it does not. */
static bool are_alike(UChar32 glued, UChar32 written) {
    UErrorCode status = U_ZERO_ERROR;
    return glued && written > 0 &&
           (sl_is_digit(glued) || uscript_getScript(glued, &status) == uscript_getScript(written, &status));
}

/* The model never saw the spaces around a stand-in that was part of a word. */
static sl_span with_glue(const restorer *r, const sl_stand_in *stand_in, sl_span span) {
    sl_text text = r->written->text;
    if (sl_char_before(text, span.start) == ' ' && !r->taken[span.start - 1] &&
        are_alike(stand_in->glued[0], sl_char_before(text, span.start - 1)))
        span.start--;
    if (sl_char_at(text, span.end) == ' ' && !r->taken[span.end] &&
        are_alike(stand_in->glued[1], sl_char_at(text, span.end + 1)))
        span.end++;
    return span;
}

static bool claim(restorer *r, const sl_stand_in *stand_in) {
    sl_span found = find_free(r, stand_in);
    if (found.start < 0)
        return false;
    sl_text text = r->written->text;
    bool inflected = !stand_in->glued[1] && found.end >= r->written->forced &&
                     sl_is_one_of(sl_char_at(text, found.end), "es") && !r->taken[found.end] &&
                     !sl_is_wordy(sl_char_at(text, found.end + 1));
    found.end += inflected; /* "X1e" must not change the word that is carried */
    r->endings += inflected;
    add_change(r, with_glue(r, stand_in, found), stand_in);
    return true;
}

/* A name may be said twice. Anything else that the model doubled is taken out. */
static int settle_doubles(restorer *r, const sl_stand_in *stand_in) {
    int count = 0;
    for (sl_span found; !r->failed && (found = find_free(r, stand_in)).start >= 0;
         count += !stand_in->folded) {
        if (!stand_in->folded && sl_char_before(r->written->text, found.start) == ' ')
            found.start -= !r->taken[found.start - 1];
        add_change(r, found, stand_in->folded ? stand_in : NULL);
    }
    return count;
}

static int32_t outside_changes(const restorer *r, int32_t at) {
    for (int i = 0; i < r->count; i++)
        if (r->changes[i].span.start < at && at < r->changes[i].span.end)
            return r->changes[i].span.end;
    return at;
}

static bool holds_insertion(const restorer *r, sl_span span) {
    for (int i = 0; i < r->count; i++)
        if (span.start < r->changes[i].span.start && r->changes[i].span.start < span.end)
            return true;
    return false;
}

static void place(restorer *r, const sl_mask *mask, const sl_stand_in *stand_in) {
    sl_span span = sl_place_lost(mask, stand_in, r->written);
    if (span.start < r->written->forced)
        span.start = span.end = r->written->forced;
    if (!is_free(r, span))
        span.start = span.end;
    int32_t outside = outside_changes(r, span.start);
    add_change(r, outside > span.start ? (sl_span){outside, outside} : span, stand_in);
}

static void apply_patch(restorer *r, const sl_mask *mask, sl_patch patch) {
    sl_stand_in *words = patch.source.start < 0 ? NULL : SL_NEW(r->arena, sl_stand_in, 1);
    r->failed |= patch.source.start >= 0 && !words;
    if (words)
        *words = (sl_stand_in){.carried.span = patch.source,
                               .original = sl_slice(mask->rewrite.origin, patch.source),
                               .optional = true};
    if (words && patch.target.start < 0) {
        int32_t at =
            outside_changes(r, SL_MAX(sl_place_between(mask, patch.source, r->written), r->written->forced));
        add_change(r, (sl_span){at, at}, words);
        return;
    }
    bool has_stop = words && sl_char_before(words->original, (int32_t)words->original.length) == '.';
    if (has_stop && sl_char_at(r->written->text, patch.target.end) == '.') /* "a.m." may end a sentence */
        patch.target.end++;
    if (!words && patch.target.start == 0)
        patch.target.end = sl_skip(r->written->text, patch.target.end, sl_is_space);
    if (patch.target.start >= 0 && is_free(r, patch.target) && !holds_insertion(r, patch.target))
        add_change(r, patch.target, words);
}

static change *change_of(const restorer *r, const sl_stand_in *stand_in) {
    for (int i = 0; i < r->count; i++)
        if (r->changes[i].stand_in == stand_in)
            return &r->changes[i];
    return NULL;
}

static void take_out(restorer *r, const sl_stand_in *tag) {
    change *copy = change_of(r, tag);
    if (copy) { /* it is given back, and taken out as a double */
        memset(r->taken + copy->span.start, false, (size_t)(copy->span.end - copy->span.start));
        *copy = r->changes[--r->count];
    }
    settle_doubles(r, tag);
}

static void put_in(restorer *r, const sl_stand_in *tag, int32_t at) {
    at = outside_changes(r, at);
    add_change(r, (sl_span){at, at}, tag);
    if (!r->failed)
        r->changes[r->count - 1].tight = true;
}

/* Puts a pair of typed tags around its words, if the model lost one, swapped them or left them empty. */
static bool mend_pair(restorer *r, const sl_stand_in *opener, const sl_stand_in *closer) {
    const change *start = change_of(r, opener), *end = change_of(r, closer);
    if (start && end && sl_skip(r->written->text, start->span.end, sl_is_space) < end->span.start)
        return false;
    sl_span inside = {opener->carried.span.end, closer->carried.span.start};
    sl_span words = sl_place_pair(r->written, inside, r->taken);
    if (words.start < 0)
        return false;
    take_out(r, opener);
    take_out(r, closer);
    put_in(r, opener, words.start);
    put_in(r, closer, words.end);
    return true;
}

static void settle_unknown(restorer *r, sl_restored *restored) {
    const sl_written *written = r->written;
    for (int i = 0; !r->failed && i < written->tokens.count; i++) {
        sl_span span = written->tokens.spans[i];
        if (written->tokens.ids[i] != written->unknown || span.start < 0)
            continue;
        UChar32 letter = sl_missing_letter(written->language, written->text, span);
        add_change(r, span, NULL);
        if (!r->failed)
            r->changes[r->count - 1].letter = letter;
        restored->spelled += letter != 0;
        restored->unknown += letter == 0;
    }
}

static int drop_debris(restorer *r, const sl_mask *mask) {
    int count = 0;
    for (int i = 0; mask->count && i < r->written->tokens.count; i++) {
        sl_span span = r->written->tokens.spans[i];
        if (span.start < 0 || !is_free(r, span) || !sl_is_debris(mask, r->written, i))
            continue;
        if (sl_char_before(r->written->text, span.start) == ' ')
            span.start -= !r->taken[span.start - 1];
        if (!holds_insertion(r, span))
            add_change(r, span, NULL);
        count++;
    }
    return count;
}

static void drop_colon(restorer *r) {
    sl_text text = r->written->text;
    int32_t end = (int32_t)text.length;
    if (sl_char_before(text, end) != ':')
        return;
    sl_span colon = {sl_skip_back(text, end - 1, sl_is_space), end};
    if (is_free(r, colon))
        add_change(r, colon, NULL);
}

/* Past a section number such as "2.1.3" before a capital, or 0. "1.000" and "10.30" may be translations. */
static int32_t section_number_end(sl_text text, int fewest_levels) {
    int32_t at = 0;
    int levels = 0;
    for (int32_t end; (end = sl_skip(text, at, sl_is_digit)) > at && end - at <= 2; levels++)
        at = end + (sl_char_at(text, end) == '.');
    bool is_number = levels >= fewest_levels && sl_char_at(text, at) == ' ';
    return is_number && sl_is_upper(sl_char_at(text, at + 1)) ? at + 1 : 0;
}

static bool has_digit(const sl_mask *mask) {
    for (int i = 0; i <= mask->count; i++)
        for (sl_span rest = sl_mask_stretch(mask, i); rest.start < rest.end;)
            if (sl_is_digit(sl_char_next(mask->rewrite.origin, &rest.start)))
                return true;
    return false;
}

/* Models that learned from lists and tables of contents begin a short line with their markers. */
static bool drop_marker(restorer *r, const sl_mask *mask) {
    sl_text read = mask->rewrite.text;
    sl_list_marker marker = sl_list_marker_at(r->written->text, 0);
    sl_span made_up = {0, marker.bulleted || marker.bracketed ? marker.end : 0};
    if (!made_up.end && !has_digit(mask))
        made_up.end = section_number_end(r->written->text, memchr(read.bytes, ' ', read.length) ? 3 : 2);
    bool is_own =
        !sl_is_letter(sl_char_at(read, 0)) || (marker.ordinal && memchr(read.bytes, ')', read.length));
    if (!made_up.end || is_own || !sl_is_wordy(sl_char_at(r->written->text, made_up.end)) ||
        !is_free(r, made_up))
        return false;
    add_change(r, made_up, NULL);
    return true;
}

static int count_marks(sl_text text, const char *marks) {
    int count = 0;
    for (int32_t at = 0; at < (int32_t)text.length;) {
        UChar32 c = sl_char_next(text, &at);
        count += sl_is_one_of(
            c == '\'' || c == 0x2019 || !u_hasBinaryProperty(c, UCHAR_QUOTATION_MARK) ? c : '"', marks);
    }
    return count;
}

/* A quotation or bracket may hold several sentences, and a model drops the mark whose partner it cannot see.
 */
static bool keep_lone_mark(restorer *r, sl_text read, bool at_end) {
    UChar32 mark = at_end ? sl_char_before(read, (int32_t)read.length) : sl_char_at(read, 0);
    const char *kind = mark == '"' ? "\"" : mark == (at_end ? ')' : '(') ? "()" : "";
    if (count_marks(read, kind) != 1 || count_marks(r->written->text, kind))
        return false;
    int32_t at = at_end ? (int32_t)r->written->text.length : 0;
    add_change(r, (sl_span){at, at}, NULL);
    if (!r->failed)
        r->changes[r->count - 1].letter = mark;
    return true;
}

static int compare_changes(const void *left, const void *right) {
    const change *a = left, *b = right;
    if (a->span.start != b->span.start)
        return a->span.start - b->span.start;
    return a->span.end != b->span.end ? a->span.end - b->span.end : a->serial - b->serial;
}

static bool is_reordered(const restorer *r, const sl_mask *mask) {
    const sl_stand_in *expected = mask->stand_ins, *end = expected + mask->count;
    for (int i = 0; i < r->count; i++) {
        const sl_stand_in *found = r->changes[i].stand_in;
        if (!found || !found->carried.ordered || found->optional)
            continue;
        while (expected < end && !expected->carried.ordered)
            expected++;
        if (expected == end || expected++ != found)
            return true;
    }
    return false;
}

static void write_letter(sl_rewriter *writer, const change *c, bool upper) {
    char bytes[U8_MAX_LENGTH];
    int32_t length = 0;
    UChar32 letter = upper ? u_toupper(c->letter) : c->letter;
    if (letter)
        U8_APPEND_UNSAFE(bytes, length, letter);
    sl_rewriter_replace(writer, c->span, (sl_text){bytes, (size_t)length});
}

/* Returns where the original now stands. */
static sl_span write_original(sl_rewriter *writer, const change *c) {
    const sl_stand_in *stand_in = c->stand_in;
    bool inserted = c->span.start == c->span.end && !c->tight;
    UChar32 before = sl_char_before(writer->origin, c->span.start),
            after = sl_char_at(writer->origin, c->span.end);
    if (inserted && before >= 0 && !sl_is_unspaced(before) && !are_alike(stand_in->glued[0], before))
        sl_rewriter_replace(writer, c->span, SL_TEXT(" "));
    sl_rewriter_replace(writer, c->span, stand_in->original);
    int32_t end = (int32_t)writer->text.length;
    if (inserted && before < 0 && after >= 0 && !sl_is_unspaced(after) &&
        !are_alike(stand_in->glued[1], after))
        sl_rewriter_extend(writer, SL_TEXT(" "));
    return (sl_span){end - (int32_t)stand_in->original.length, end};
}

static void write_change(sl_rewriter *writer, const change *c, const sl_mask *mask, sl_span *places) {
    if (!c->stand_in) {
        write_letter(writer, c, mask->casing == SL_CASE_FROM_CAPITALS);
        return;
    }
    sl_span span = write_original(writer, c);
    if (!c->stand_in->optional && places[c->stand_in - mask->stand_ins].start < 0)
        places[c->stand_in - mask->stand_ins] = span;
}

/* A label keeps its source's case. A longer fragment may begin with a noun that needs its capital. */
static bool keeps_capital(const restorer *r, const sl_mask *mask) {
    return sl_capitalises_nouns(r->written->language) &&
           memchr(mask->rewrite.text.bytes, ' ', mask->rewrite.text.length);
}

static bool write_translation(const restorer *r, const sl_mask *mask, sl_restored *restored) {
    sl_text text = r->written->text;
    sl_rewriter writer = sl_rewriter_start(text, r->arena->budget);
    int32_t end = (int32_t)text.length;
    if (mask->lead.length)
        sl_rewriter_replace(&writer, (sl_span){0, 0}, mask->lead);
    for (int i = 0; i <= r->count; i++) {
        sl_span between = {writer.done, i < r->count ? r->changes[i].span.start : end};
        if (mask->casing == SL_CASE_FROM_CAPITALS)
            sl_recase(&writer, between, true);
        else if (mask->casing == SL_CASE_FROM_SMALL && i == 0 && between.end > 0 && !keeps_capital(r, mask))
            sl_recase(&writer, (sl_span){0, 1}, false);
        if (i < r->count)
            write_change(&writer, &r->changes[i], mask, restored->places);
    }
    if (mask->tail.length)
        sl_rewriter_replace(&writer, (sl_span){end, end}, mask->tail);
    return sl_rewriter_finish(&writer, r->arena, &restored->rewrite);
}

static bool blank_changes(const restorer *r, sl_restored *restored) {
    sl_text text = r->written->text;
    char *own = sl_arena_copy(r->arena, text.bytes, text.length);
    for (size_t at = 0; own && at < text.length; at++)
        if (r->taken[at])
            own[at] = '_';
    restored->own = own;
    return own;
}

bool sl_restore(const sl_mask *mask, const sl_mask *prefix, const sl_written *written, sl_arena *arena,
                sl_restored *restored) {
    restorer r = {.written = written, .arena = arena, .taken = SL_NEW(arena, bool, written->text.length)};
    bool *found = SL_NEW(arena, bool, mask->count);
    *restored = (sl_restored){.was_copied = found, .places = SL_NEW(arena, sl_span, mask->count)};
    if (!r.taken || !found || !restored->places)
        return false;
    for (int i = 0; i < mask->count; i++)
        restored->places[i] = SL_NO_SPAN;
    settle_unknown(&r, restored);
    for (int i = 0; prefix && i < prefix->count; i++)
        if (prefix->stand_ins[i].optional)
            claim(&r, &prefix->stand_ins[i]);
    for (int i = 0; i < mask->count; i++)
        found[i] = claim(&r, &mask->stand_ins[i]);
    for (int i = 0; i < mask->count; i++)
        restored->doubled += settle_doubles(&r, &mask->stand_ins[i]);
    restored->doubled += r.endings;
    if (mask->as_heading)
        drop_colon(&r);
    restored->marker = written->mends_edges && drop_marker(&r, mask);
    bool keeps_marks = written->mends_edges && written->complete;
    restored->mark = keeps_marks && keep_lone_mark(&r, mask->rewrite.text, false);
    for (int i = 0; written->complete && i < mask->count; i++) {
        int opener = sl_find_start_tag(mask, i);
        if (opener >= 0 && mend_pair(&r, &mask->stand_ins[opener], &mask->stand_ins[i])) {
            found[opener] = found[i] = true;
            restored->lost++;
        }
    }
    for (int i = 0; written->complete && i < mask->count; i++)
        if (!found[i]) {
            place(&r, mask, &mask->stand_ins[i]);
            restored->lost++;
        }
    if (written->complete)
        restored->doubled += drop_debris(&r, mask);
    for (int i = 0; i < written->patch_count; i++)
        apply_patch(&r, mask, written->patches[i]);
    restored->mark |= keeps_marks && keep_lone_mark(&r, mask->rewrite.text, true);
    if (r.failed)
        return false;
    if (r.count)
        qsort(r.changes, (size_t)r.count, sizeof *r.changes, compare_changes);
    restored->reordered = written->complete && is_reordered(&r, mask);
    return blank_changes(&r, restored) && write_translation(&r, mask, restored);
}
