/* Choosing what the model reads in place of a carried stretch. docs/text.md has the measurements. */
#include "base/status.h"
#include "text/unicode.h"
#include "translate/guards/mask.h"

#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

typedef enum {
    AS_CODE,
    AS_NOTE,
    AS_NUMBER,
    FORM_COUNT
} form;

sl_span sl_stand_in_find(const char *stand_in, sl_text text, int32_t at) {
    int32_t length = (int32_t)strlen(stand_in);
    for (; length && at + length <= (int32_t)text.length; at++) {
        if (strncasecmp(text.bytes + at, stand_in, (size_t)length) != 0)
            continue;
        UChar32 before = sl_char_before(text, at), after = sl_char_at(text, at + length);
        char first = stand_in[0], last = stand_in[length - 1];
        bool starts = first == '[' || (sl_is_digit(first) ? !sl_is_digit(before) : !sl_is_in_word(before));
        bool ends = last == ']' || (sl_is_digit(last) ? !sl_is_digit(after) : !sl_is_in_word(after));
        if (starts && ends)
            return (sl_span){at, at + length};
    }
    return SL_NO_SPAN;
}

/* A code reads as a name, a number makes the next noun plural, and a note leaves the grammar alone. */
static form form_for(const sl_carried *carried, int style) {
    static const form names[] = {AS_CODE, AS_NOTE, AS_NUMBER}, counts[] = {AS_NUMBER, AS_CODE, AS_NOTE},
                      asides[] = {AS_NOTE, AS_CODE, AS_NUMBER};
    if (carried->counts)
        return counts[style];
    return sl_carried_is_aside(carried) || carried->kind == SL_CARRY_TAG ? asides[style] : names[style];
}

/* Numbers are high enough not to be written out in words, and no two look alike. */
enum {
    FIRST_NUMBER = 26,
    NUMBER_STRIDE = 11
};

static void spell(form shape, int serial, sl_stand_in *stand_in) {
    if (shape == AS_NUMBER)
        snprintf(stand_in->text, sizeof stand_in->text, "%d", FIRST_NUMBER + NUMBER_STRIDE * serial);
    else
        snprintf(stand_in->text, sizeof stand_in->text, shape == AS_CODE ? "X%d" : "[%d]", serial);
}

typedef struct {
    sl_mask *mask;
    sl_text sentence;
    sl_vocabulary vocabulary;
    const sl_mask *source;
    sl_arena scratch;
    bool (*typed)[FORM_COUNT]; /* [serials]: the texts hold this stand-in themselves */
    int serial, serials;
} chooser;

/* The next run of digits from `at` on; it is empty at the end of the text. */
static sl_span next_digits(sl_text text, int32_t at) {
    while (at < (int32_t)text.length && !sl_is_digit(sl_char_at(text, at)))
        sl_char_next(text, &at);
    return (sl_span){at, sl_skip(text, at, sl_is_digit)};
}

static int count_numbers(sl_text text) {
    int count = 0;
    for (sl_span run = next_digits(text, 0); run.start < run.end; run = next_digits(text, run.end))
        count++;
    return count;
}

/* 0 unless it is written as `spell` writes numbers. */
static int plain_value(sl_text digits) {
    if (digits.length > 9 || digits.bytes[0] == '0')
        return 0;
    int value = 0;
    for (size_t i = 0; i < digits.length; i++) {
        if (!sl_is_one_of(digits.bytes[i], "0123456789"))
            return 0;
        value = value * 10 + digits.bytes[i] - '0';
    }
    return value;
}

static void note_typed(chooser *c, sl_text text) {
    for (sl_span run = next_digits(text, 0); run.start < run.end; run = next_digits(text, run.end)) {
        int value = plain_value(sl_slice(text, run)), serial = (value - FIRST_NUMBER) / NUMBER_STRIDE;
        if (serial > 0 && serial < c->serials && value == FIRST_NUMBER + NUMBER_STRIDE * serial)
            c->typed[serial][AS_NUMBER] = true;
        if (value >= c->serials)
            continue;
        UChar32 before = sl_char_before(text, run.start);
        c->typed[value][AS_NOTE] |= before == '[' && sl_char_at(text, run.end) == ']';
        c->typed[value][AS_CODE] |=
            sl_is_one_of(before, "xX") && !sl_is_in_word(sl_char_before(text, run.start - 1));
    }
}

/* A number in the texts rules out two serials at most, so there are always enough. */
static bool survey_typed(chooser *c) {
    sl_text other = c->source ? c->source->rewrite.text : SL_TEXT("");
    c->serials = c->mask->count + 2 * (count_numbers(c->sentence) + count_numbers(other)) + 1;
    c->typed = sl_arena_alloc(&c->scratch, (size_t)c->serials, sizeof *c->typed);
    if (!c->typed)
        return false;
    note_typed(c, c->sentence);
    note_typed(c, other);
    return true;
}

static sl_status survives(const chooser *c, const sl_stand_in *stand_in, bool *usable, sl_error *error) {
    return sl_spelling_survives(c->vocabulary, (sl_text){stand_in->text, strlen(stand_in->text)}, usable,
                                error);
}

static sl_status invent(chooser *c, sl_stand_in *stand_in, form wanted, sl_error *error) {
    for (int i = 0; i < FORM_COUNT; i++) {
        form shape = (form)(((int)wanted + i) % FORM_COUNT);
        do
            c->serial++;
        while (c->serial < c->serials && c->typed[c->serial][shape]);
        spell(shape, c->serial, stand_in);
        bool usable;
        SL_TRY(survives(c, stand_in, &usable, error));
        if (usable)
            return SL_OK;
        c->serial--;
    }
    stand_in->text[0] = 0;
    return SL_OK;
}

/* A stand-in in a sorted list. */
typedef struct {
    sl_stand_in *stand_in;
    bool is_typed; /* the sentence holds its text */
} listed;

static int compare_texts(const void *left, const void *right) {
    const listed *a = left, *b = right;
    int order = strcasecmp(a->stand_in->text, b->stand_in->text);
    return order ? order : (int)(a->stand_in - b->stand_in);
}

static int order_of(sl_text a, sl_text b) {
    return a.length != b.length ? (int)a.length - (int)b.length : memcmp(a.bytes, b.bytes, a.length);
}

static int compare_originals(const void *left, const void *right) {
    const listed *a = left, *b = right;
    int order = order_of(a->stand_in->original, b->stand_in->original);
    return order ? order : (int)(a->stand_in - b->stand_in);
}

static listed *sort_stand_ins(chooser *c, const sl_mask *mask, int (*compare)(const void *, const void *)) {
    listed *list = SL_NEW(&c->scratch, listed, mask->count);
    for (int i = 0; list && i < mask->count; i++)
        list[i].stand_in = &mask->stand_ins[i];
    if (list)
        qsort(list, (size_t)mask->count, sizeof *list, compare);
    return list;
}

/* The n-th occurrence of a string in the target takes the stand-in of its n-th in the source. */
static bool follow_source(chooser *c) {
    const listed *own = sort_stand_ins(c, c->mask, compare_originals);
    const listed *other = sort_stand_ins(c, c->source, compare_originals);
    if (!own || !other)
        return false;
    const listed *end = other + c->source->count;
    for (int i = 0; i < c->mask->count; i++) {
        sl_stand_in *stand_in = own[i].stand_in;
        while (other < end && order_of(other->stand_in->original, stand_in->original) < 0)
            other++;
        stand_in->optional = other == end || !sl_text_equal(other->stand_in->original, stand_in->original);
        if (stand_in->optional)
            continue;
        const sl_stand_in *twin = other++->stand_in;
        memcpy(stand_in->text, twin->text, sizeof twin->text);
        stand_in->folded = twin->folded;
        stand_in->twin = &twin->carried;
    }
    return true;
}

static bool is_word(const sl_stand_in *stand_in) {
    return stand_in->carried.kind == SL_CARRY_WORD ||
           (stand_in->carried.kind == SL_CARRY_TERM && !stand_in->carried.is_words);
}

/* The word without its accents still tells the model what kind of word it is. */
static bool fold(const chooser *c, sl_stand_in *stand_in) {
    if (!sl_spelling_fold(stand_in->original, stand_in->text, sizeof stand_in->text) ||
        strlen(stand_in->text) < 2)
        return false;
    for (char *letter = stand_in->text + 1; c->mask->casing == SL_CASE_FROM_CAPITALS && *letter; letter++)
        *letter = (char)u_tolower(*letter);
    return true;
}

static int compare_word(const void *word, const void *entry) {
    const sl_text *text = word;
    const char *other = ((const listed *)entry)->stand_in->text;
    int order = strncasecmp(text->bytes, other, text->length);
    return order ? order : -(other[text->length] != 0);
}

/* Marks one of each group of equal texts, if the sentence has that word. */
static void note_typed_words(const chooser *c, listed *list) {
    for (int32_t at = 0; at < (int32_t)c->sentence.length;) {
        sl_text word = sl_slice(c->sentence, (sl_span){at, sl_skip(c->sentence, at, sl_is_in_word)});
        listed *found =
            word.length ? bsearch(&word, list, (size_t)c->mask->count, sizeof *list, compare_word) : NULL;
        if (found)
            found->is_typed = true;
        at += (int32_t)word.length;
        if (!word.length)
            sl_char_next(c->sentence, &at);
    }
}

/* Of words that fold alike, only those that are the same as the first may use that form. */
static sl_status settle_group(const chooser *c, const listed *group, int count, sl_error *error) {
    bool usable = group->stand_in->text[0];
    for (int i = 0; i < count; i++)
        usable &= !group[i].is_typed;
    if (usable)
        SL_TRY(survives(c, group->stand_in, &usable, error));
    for (int i = 0; i < count; i++)
        if (!group[i].stand_in->twin)
            group[i].stand_in->folded &=
                usable && sl_text_equal(group[i].stand_in->original, group->stand_in->original);
    return SL_OK;
}

static sl_status fold_words(chooser *c, sl_error *error) {
    int count = c->mask->count, folded = 0;
    for (sl_stand_in *stand_in = c->mask->stand_ins; stand_in < c->mask->stand_ins + count; stand_in++) {
        if (stand_in->twin)
            continue;
        stand_in->folded = is_word(stand_in) && fold(c, stand_in);
        folded += stand_in->folded;
        if (!stand_in->folded)
            stand_in->text[0] = 0;
    }
    if (!folded)
        return SL_OK;
    listed *list = sort_stand_ins(c, c->mask, compare_texts);
    if (!list)
        return sl_no_memory(error);
    note_typed_words(c, list);
    for (int first = 0, end = 0; first < count; first = end) {
        while (end < count && strcasecmp(list[end].stand_in->text, list[first].stand_in->text) == 0)
            end++;
        SL_TRY(settle_group(c, list + first, end - first, error));
    }
    return SL_OK;
}

static sl_status choose(chooser *c, int style, sl_error *error) {
    if (!survey_typed(c) || (c->source && !follow_source(c)))
        return sl_no_memory(error);
    if (style == 0 || c->source)
        SL_TRY(fold_words(c, error));
    for (int i = 0; i < c->mask->count; i++) {
        sl_stand_in *stand_in = &c->mask->stand_ins[i];
        /* A word's first style was its folded form, so its others come one place later. */
        int shifted = is_word(stand_in) && style ? style - 1 : style;
        if (!stand_in->twin && !stand_in->folded)
            SL_TRY(invent(c, stand_in, form_for(&stand_in->carried, shifted), error));
    }
    return SL_OK;
}

sl_status sl_stand_ins_choose(sl_mask *mask, sl_text sentence, sl_vocabulary vocabulary, int style,
                              const sl_mask *source, sl_error *error) {
    chooser c = {.mask = mask,
                 .sentence = sentence,
                 .vocabulary = vocabulary,
                 .source = source,
                 .scratch = {.budget = vocabulary.budget}};
    sl_status status = mask->count ? choose(&c, style, error) : SL_OK;
    sl_arena_free(&c.scratch);
    return status;
}
