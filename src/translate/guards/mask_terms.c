/* How the model is to read a sentence's terms: as they are, in the target language, or behind stand-ins. */
#include "base/status.h"
#include "text/spans.h"
#include "translate/guards/mask.h"

#include <stdlib.h>
#include <unicode/uscript.h>

enum {
    MOST_NAMES = 8 /* more is a list, which stand-ins keep short */
};

static bool has_elsewhere(sl_text text, sl_carried_list carried, sl_matches terms, bool (*test)(UChar32)) {
    const sl_match *term = terms.items, *end = term + terms.count;
    for (int32_t at = 0; at < (int32_t)text.length;) {
        sl_carried_list here = sl_carried_within(carried, (sl_span){at, at + 1});
        if (here.count || (term < end && term->span.start == at))
            at = here.count ? here.items->span.end : term++->span.end;
        else if (test(sl_char_next(text, &at)))
            return true;
    }
    return false;
}

static bool share_a_script(sl_text a, sl_text b) {
    UErrorCode status = U_ZERO_ERROR;
    return uscript_getScript(sl_char_at(a, 0), &status) == uscript_getScript(sl_char_at(b, 0), &status);
}

/* A term that the model cannot read or write goes behind a stand-in. So do terms that stand alone, since
 * there is then nothing to ask of the model. */
static sl_status hide_terms(const sl_masker *masker, sl_text text, sl_reading reading, sl_matches terms,
                            sl_arena *arena, sl_carried_list *list, sl_error *error) {
    sl_vocabulary reader = masker->vocabulary, writer = reader;
    reader.writer = reader.reader;
    writer.reader = writer.writer;
    bool are_alone = !has_elsewhere(text, *list, terms, sl_is_letter);
    for (int i = 0; i < terms.count; i++) {
        sl_match *term = &terms.items[i];
        bool is_read = !are_alone && !(reading.hidden_terms & sl_term_bit(i));
        if (is_read)
            SL_TRY(sl_spelling_survives(reader, sl_slice(text, term->span), &is_read, error));
        if (is_read)
            SL_TRY(sl_spelling_survives(writer, term->target, &is_read, error));
        if (is_read && reading.swapped_terms & sl_term_bit(i) && !term->is_kept &&
            share_a_script(sl_slice(text, term->span), term->target))
            SL_TRY(sl_spelling_survives(reader, term->target, &term->is_swapped, error));
        if (!is_read &&
            !sl_carried_add(
                list, arena,
                (sl_carried){.span = term->span, .kind = SL_CARRY_TERM, .is_words = term->is_kept}))
            return sl_no_memory(error);
    }
    sl_carried_sort(list);
    return SL_OK;
}

static bool is_no_capital(UChar32 c) {
    return sl_is_letter(c) && !sl_is_upper(c);
}

static int compare_matches(const void *left, const void *right) {
    return ((const sl_match *)left)->span.start - ((const sl_match *)right)->span.start;
}

/* Moves plain names to keep from `carried` to `terms`. A sentence in capitals is recased, and they must not
 * be. */
static bool read_names(const sl_masker *masker, sl_span sentence, sl_arena *arena, sl_carried_list *carried,
                       sl_matches *terms) {
    sl_text text = sl_slice(masker->normal->text, sentence);
    if (!carried->count || carried->count > MOST_NAMES ||
        !has_elsewhere(text, *carried, *terms, is_no_capital))
        return true;
    sl_carried_list rest = {0};
    for (const sl_carried *item = carried->items; item < carried->items + carried->count; item++) {
        sl_text name = sl_slice(text, item->span);
        sl_span given = sl_rewrite_back(
            masker->normal, (sl_span){sentence.start + item->span.start, sentence.start + item->span.end});
        if (!item->is_words || !sl_text_equal(name, sl_slice(masker->normal->origin, given))) {
            if (!sl_carried_add(&rest, arena, *item))
                return false;
            continue;
        }
        if (!(terms->items = sl_grow(arena, terms->items, terms->count, sizeof *terms->items)))
            return false;
        terms->items[terms->count++] = (sl_match){item->span, name, name, .stand_in = -1, .is_kept = true};
    }
    *carried = rest;
    if (terms->count)
        qsort(terms->items, (size_t)terms->count, sizeof *terms->items, compare_matches);
    return true;
}

static void drop_covered(sl_carried_list *carried, sl_matches terms) {
    int kept = 0;
    for (int i = 0, next = 0; i < carried->count; i++) {
        sl_carried item = carried->items[i];
        while (next < terms.count && terms.items[next].span.end <= item.span.start)
            next++;
        if (next == terms.count || terms.items[next].span.start >= item.span.end)
            carried->items[kept++] = item;
    }
    carried->count = kept;
}

sl_status sl_mask_find_terms(const sl_masker *masker, sl_span sentence, sl_reading reading, sl_arena *arena,
                             sl_carried_list *carried, sl_matches *terms, sl_error *error) {
    sl_text text = sl_slice(masker->normal->text, sentence);
    if (!sl_glossary_match(masker->glossary, text, *carried, arena, terms))
        return sl_no_memory(error);
    if (masker->may_hide_terms)
        drop_covered(carried, *terms);
    if (masker->reads_kept && !read_names(masker, sentence, arena, carried, terms))
        return sl_no_memory(error);
    return terms->count && masker->may_hide_terms
               ? hide_terms(masker, text, reading, *terms, arena, carried, error)
               : SL_OK;
}

void sl_mask_settle_terms(const sl_masker *masker, sl_mask *mask) {
    int kept = 0, next = 0;
    for (int i = 0; i < mask->terms.count; i++) {
        sl_match term = mask->terms.items[i];
        while (next < mask->count && mask->stand_ins[next].carried.span.end <= term.span.start)
            next++;
        sl_stand_in *over = next < mask->count && mask->stand_ins[next].carried.span.start < term.span.end
                                ? &mask->stand_ins[next]
                                : NULL;
        if (over && over->carried.kind == SL_CARRY_TERM) {
            term.stand_in = next;
            over->original = sl_match_target(&term);
        }
        if (term.span.start >= mask->body.start && term.span.end <= mask->body.end &&
            (!over || term.stand_in >= 0 || !masker->may_hide_terms))
            mask->terms.items[kept++] = term;
    }
    mask->terms.count = kept;
}
