#include "translate/guards/mask.h"

#include "base/numbers.h"
#include "base/status.h"
#include "text/lists.h"
#include "text/unicode.h"
#include "translate/guards/direction.h"

enum {
    FEWEST_CAPITALS = 5, /* fewer are likely an acronym */
    CROWD = 8,           /* with more stretches than this, neighbours share a stand-in */
    MOST_STAND_INS = 2048,
};

/* The sentence's own share of the carried stretches. */
static bool gather_given(const sl_masker *masker, sl_span sentence, sl_arena *arena, sl_carried_list *list) {
    sl_carried_list given = sl_carried_within(masker->carried, sentence);
    for (int i = 0; i < given.count; i++) {
        sl_carried item = given.items[i];
        item.span = (sl_span){SL_MAX(item.span.start, sentence.start) - sentence.start,
                              SL_MIN(item.span.end, sentence.end) - sentence.start};
        if (item.span.start < item.span.end && !sl_carried_add(list, arena, item))
            return false;
    }
    return true;
}

/* All that is carried in the sentence, in order, and its terms. */
static sl_status gather(const sl_masker *masker, sl_span sentence, sl_reading reading, sl_arena *arena,
                        sl_carried_list *list, sl_matches *terms, sl_error *error) {
    sl_text text = sl_slice(masker->normal->text, sentence);
    sl_carried_list given = {0};
    if (!gather_given(masker, sentence, arena, &given))
        return sl_no_memory(error);
    SL_TRY(sl_mask_find_terms(masker, sentence, reading, arena, &given, terms, error));
    for (int i = 0; i <= given.count; i++) {
        sl_span between = {i ? given.items[i - 1].span.end : 0,
                           i < given.count ? given.items[i].span.start : (int32_t)text.length};
        if (masker->spelling)
            SL_TRY(
                sl_spelling_find(masker->vocabulary, masker->is_source, text, between, arena, list, error));
        if (i < given.count && !sl_carried_add(list, arena, given.items[i]))
            return sl_no_memory(error);
    }
    return SL_OK;
}

static bool is_affix(sl_text text, sl_span word) {
    return word.end - word.start <= 2 || sl_is_digit(sl_char_at(text, word.start));
}

/* "%dpx", "m²" and "~5" are each one thing. */
static void absorb_affixes(sl_text text, sl_carried_list list) {
    for (int i = 0; i < list.count; i++) {
        sl_carried *item = &list.items[i];
        int32_t floor = i ? list.items[i - 1].span.end : 0;
        int32_t ceiling = i + 1 < list.count ? list.items[i + 1].span.start : (int32_t)text.length;
        sl_text room = sl_slice(text, (sl_span){floor, ceiling});
        sl_span before = {floor + sl_skip_back(room, item->span.start - floor, sl_is_in_word),
                          item->span.start};
        sl_span after = {item->span.end, floor + sl_skip(room, item->span.end - floor, sl_is_in_word)};
        if (item->kind == SL_CARRY_SYMBOL && is_affix(text, before))
            item->span.start = before.start;
        if ((item->kind == SL_CARRY_SYMBOL || item->kind == SL_CARRY_PLACEHOLDER) && is_affix(text, after))
            item->span.end = after.end;
    }
}

static bool belong_together(sl_text text, const sl_carried *a, const sl_carried *b, bool crowded) {
    sl_text gap = sl_slice(text, (sl_span){a->span.end, b->span.start});
    bool spaces = sl_skip_set(gap, 0, " ") == (int32_t)gap.length;
    if (a->kind == SL_CARRY_TERM || b->kind == SL_CARRY_TERM)
        return false;
    if (gap.length == 0)
        return true;
    if (a->kind == SL_CARRY_WORD || b->kind == SL_CARRY_WORD)
        return false;
    if (gap.length <= 2 && sl_skip_set(gap, 0, "/:.-_=+*|,") == (int32_t)gap.length)
        return true;
    if (a->kind == b->kind && a->kind == SL_CARRY_SCRIPT)
        return sl_skip_set(gap, 0, " ,-0123456789") == (int32_t)gap.length;
    if (crowded)
        return sl_skip_set(gap, 0, " ,;|") == (int32_t)gap.length;
    return spaces && a->kind == b->kind && (a->kind == SL_CARRY_PICTURE || a->kind == SL_CARRY_SYMBOL);
}

static void join_neighbours(sl_text text, sl_carried_list *list) {
    int count = 0;
    for (int i = 0; i < list->count; i++) {
        sl_carried *last = count ? &list->items[count - 1] : NULL, next = list->items[i];
        if (!last || !belong_together(text, last, &next, list->count > CROWD)) {
            list->items[count++] = next;
            continue;
        }
        bool in_script = last->kind == SL_CARRY_SCRIPT && next.kind == SL_CARRY_SYMBOL;
        sl_carried_join(last, &next);
        last->kind = in_script ? SL_CARRY_SCRIPT : last->kind;
    }
    list->count = count;
}

static bool is_final_mark(UChar32 c) {
    return sl_is_one_of(c, ".!?: ") || c == 0x2026;
}

/* These take a list marker and pictures off the ends, where no model is needed to place them. */
static int32_t peel_lead(sl_text text, sl_carried_list *list) {
    int32_t start = sl_list_marker_at(text, 0).end;
    while (list->count && list->items[0].span.start <= start) {
        sl_carried *first = &list->items[0];
        if (first->span.start == start && !sl_carried_is_aside(first))
            break;
        start = sl_skip(text, SL_MAX(start, first->span.end), sl_is_space);
        *list = (sl_carried_list){first + 1, list->count - 1};
    }
    return start;
}

static int32_t peel_tail(sl_text text, int32_t start, bool as_heading, sl_carried_list *list) {
    int32_t end = (int32_t)text.length;
    for (; list->count; list->count--) {
        const sl_carried *last = &list->items[list->count - 1];
        if (!sl_carried_is_aside(last) || last->span.end != end)
            break;
        end = sl_skip_back(text, last->span.start, sl_is_space);
    }
    int32_t floor = list->count ? list->items[list->count - 1].span.end : start;
    return SL_MAX(floor, as_heading ? sl_skip_back(text, end, is_final_mark) : end);
}

static bool repeats(sl_text text, sl_span edge, const sl_mask *source, sl_span own) {
    sl_text origin = source->rewrite.origin;
    return sl_text_equal(sl_slice(text, sl_trim(text, edge)), sl_slice(origin, sl_trim(origin, own)));
}

/* A forced text loses only the edges that its source lost, which the model would never have written. */
static sl_span peel_like(const sl_mask *source, sl_text text, sl_carried_list *list) {
    sl_span body = sl_whole(text);
    sl_carried_list rest = *list;
    int32_t start = peel_lead(text, &rest);
    if (source->lead.length && repeats(text, (sl_span){0, start}, source, (sl_span){0, source->body.start})) {
        body.start = start;
        *list = rest;
    }
    rest = *list;
    int32_t end = peel_tail(text, body.start, false, &rest);
    sl_span tail = {source->body.end, (int32_t)source->rewrite.origin.length};
    if (source->tail.length && repeats(text, (sl_span){end, body.end}, source, tail)) {
        body.end = end;
        *list = rest;
    }
    return body;
}

sl_span sl_mask_stretch(const sl_mask *mask, int index) {
    return (sl_span){index ? mask->stand_ins[index - 1].carried.span.end : mask->body.start,
                     index < mask->count ? mask->stand_ins[index].carried.span.start : mask->body.end};
}

static void survey_letters(sl_text text, sl_reading reading, bool may_adapt, const sl_mask *source,
                           sl_mask *mask) {
    int capitals = 0, others = 0;
    for (int i = 0; i <= mask->count; i++)
        for (sl_span rest = sl_mask_stretch(mask, i); rest.start < rest.end;) {
            UChar32 c = sl_char_next(text, &rest.start);
            capitals += sl_is_upper(c);
            others += sl_is_letter(c) && !sl_is_upper(c);
        }
    mask->has_words = capitals + others > 0;
    bool follows = source && source->casing == SL_CASE_FROM_CAPITALS;
    if (!others &&
        (follows ? capitals > 0 : may_adapt && capitals >= (reading.recased ? 2 : FEWEST_CAPITALS)))
        mask->casing = SL_CASE_FROM_CAPITALS;
    else if (may_adapt && reading.recased && !mask->terms.count &&
             sl_mask_stretch(mask, 0).end > mask->body.start &&
             sl_is_lower(sl_char_at(text, mask->body.start)))
        mask->casing = SL_CASE_FROM_SMALL;
}

void sl_recase(sl_rewriter *writer, sl_span stretch, bool upper) {
    for (int32_t at = stretch.start; at < stretch.end;) {
        int32_t start = at, length = 0;
        UChar32 c = sl_char_next(writer->origin, &at), cased = upper ? u_toupper(c) : u_tolower(c);
        char bytes[U8_MAX_LENGTH];
        U8_APPEND_UNSAFE(bytes, length, cased);
        if (upper && c == 0xdf)
            sl_rewriter_replace(writer, (sl_span){start, at}, SL_TEXT("SS"));
        else if (cased != c)
            sl_rewriter_replace(writer, (sl_span){start, at}, (sl_text){bytes, (size_t)length});
    }
}

/* The sentence's first letter and the English "I" keep their capitals. */
static void lower_stretch(sl_rewriter *writer, sl_span stretch, bool is_first) {
    sl_text text = writer->origin;
    for (int32_t at = stretch.start; at < stretch.end;) {
        sl_span letter = {at, at};
        UChar32 c = sl_char_next(text, &letter.end);
        bool is_pronoun =
            c == 'I' && !sl_is_wordy(sl_char_before(text, at)) && !sl_is_wordy(sl_char_at(text, letter.end));
        if (!is_first && !is_pronoun)
            sl_recase(writer, letter, false);
        is_first &= !sl_is_letter(c);
        at = letter.end;
    }
}

static void write_stand_in(sl_rewriter *writer, const sl_stand_in *stand_in) {
    sl_rewriter_replace(writer, stand_in->carried.span, stand_in->glued[0] ? SL_TEXT(" ") : SL_TEXT(""));
    sl_rewriter_extend(writer, (sl_text){stand_in->text, strlen(stand_in->text)});
    sl_rewriter_extend(writer, stand_in->glued[1] ? SL_TEXT(" ") : SL_TEXT(""));
}

/* `*next` counts the terms that it has passed. */
static void write_stretch(sl_rewriter *writer, const sl_mask *mask, int index, int *next) {
    sl_span rest = sl_mask_stretch(mask, index);
    for (bool is_first = index == 0;; is_first = false) {
        while (*next < mask->terms.count && !mask->terms.items[*next].is_swapped)
            ++*next;
        const sl_match *term = *next < mask->terms.count && mask->terms.items[*next].span.end <= rest.end
                                   ? &mask->terms.items[(*next)++]
                                   : NULL;
        sl_span plain = {rest.start, term ? term->span.start : rest.end};
        if (mask->casing == SL_CASE_FROM_SMALL && is_first && plain.start < plain.end)
            sl_recase(writer, (sl_span){plain.start, plain.start + 1}, true);
        if (mask->casing == SL_CASE_FROM_CAPITALS)
            lower_stretch(writer, plain, is_first);
        if (!term)
            return;
        sl_rewriter_replace(writer, term->span, sl_match_target(term));
        rest.start = term->span.end;
    }
}

static bool write_reading(sl_text text, sl_arena *arena, sl_mask *mask) {
    sl_rewriter writer = sl_rewriter_start(text, arena->budget);
    sl_span body = mask->body;
    if (body.start > 0)
        sl_rewriter_replace(&writer, (sl_span){0, body.start}, SL_TEXT(""));
    for (int i = 0, next = 0; i <= mask->count; i++) {
        write_stretch(&writer, mask, i, &next);
        if (i < mask->count)
            write_stand_in(&writer, &mask->stand_ins[i]);
    }
    if (mask->as_heading)
        sl_rewriter_replace(&writer, (sl_span){body.end, body.end}, SL_TEXT(":"));
    if (body.end < (int32_t)text.length)
        sl_rewriter_replace(&writer, (sl_span){body.end, (int32_t)text.length}, SL_TEXT(""));
    return sl_rewriter_finish(&writer, arena, &mask->rewrite);
}

static sl_text as_given(const sl_masker *masker, sl_span sentence, sl_span part, bool with_marks) {
    sl_text origin = masker->normal->origin;
    sl_span given =
        sl_rewrite_back(masker->normal, (sl_span){sentence.start + part.start, sentence.start + part.end});
    return sl_slice(origin, with_marks && masker->spelling ? sl_with_direction_marks(origin, given) : given);
}

static UChar32 glue(UChar32 neighbour) {
    return sl_is_in_word(neighbour) ? neighbour : 0;
}

static sl_stand_in describe(const sl_masker *masker, sl_span sentence, sl_carried item) {
    sl_text text = sl_slice(masker->normal->text, sentence);
    return (sl_stand_in){
        .carried = item,
        .original = item.kind == SL_CARRY_WORD ? sl_slice(text, item.span)
                                               : as_given(masker, sentence, item.span, true),
        .glued = {glue(sl_char_before(text, item.span.start)), glue(sl_char_at(text, item.span.end))}};
}

sl_status sl_mask_create(const sl_masker *masker, sl_span sentence, sl_reading reading, const sl_mask *source,
                         sl_arena *arena, sl_mask *mask, sl_error *error) {
    sl_text text = sl_slice(masker->normal->text, sentence);
    sl_carried_list list = {0};
    sl_matches terms;
    SL_TRY(gather(masker, sentence, reading, arena, &list, &terms, error));
    absorb_affixes(text, list);
    join_neighbours(text, &list);
    *mask = (sl_mask){
        .terms = terms, .body = sl_whole(text), .as_heading = reading.as_heading && masker->may_adapt};
    if (masker->may_adapt) {
        mask->body.start = peel_lead(text, &list);
        mask->body.end = peel_tail(text, mask->body.start, reading.as_heading, &list);
    } else if (source) {
        mask->body = peel_like(source, text, &list);
    }
    if (list.count > MOST_STAND_INS)
        return sl_fail(error, SL_TOO_LARGE, "one sequence has %d strings to carry across; the limit is %d",
                       list.count, MOST_STAND_INS);
    mask->lead = as_given(masker, sentence, (sl_span){0, mask->body.start}, false);
    mask->tail = as_given(masker, sentence, (sl_span){mask->body.end, (int32_t)text.length}, false);
    mask->count = list.count;
    mask->stand_ins = SL_NEW(arena, sl_stand_in, list.count);
    if (!mask->stand_ins)
        return sl_no_memory(error);
    for (int i = 0; i < list.count; i++)
        mask->stand_ins[i] = describe(masker, sentence, list.items[i]);
    sl_mask_settle_terms(masker, mask);
    survey_letters(text, reading, masker->may_adapt, source, mask);
    SL_TRY(sl_stand_ins_choose(mask, text, masker->vocabulary, reading.style, source, error));
    return write_reading(text, arena, mask) ? SL_OK : sl_no_memory(error);
}
