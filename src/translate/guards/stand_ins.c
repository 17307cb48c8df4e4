/* Choosing what the model reads in place of a carried stretch. docs/text.md has the measurements. */
#include "base/status.h"
#include "text/unicode.h"
#include "translate/guards/mask.h"

#include <stdio.h>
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
    if (carried->counts || carried->kind == SL_CARRY_NUMBER)
        return counts[style];
    return sl_carried_is_aside(carried) || carried->kind == SL_CARRY_TAG ? asides[style] : names[style];
}

/* Numbers are high enough not to be written out in words, and no two look alike. */
static void spell(form shape, int serial, sl_stand_in *stand_in) {
    if (shape == AS_NUMBER)
        snprintf(stand_in->text, sizeof stand_in->text, "%d", 26 + 11 * serial);
    else
        snprintf(stand_in->text, sizeof stand_in->text, shape == AS_CODE ? "X%d" : "[%d]", serial);
}

typedef struct {
    sl_mask *mask;
    sl_text sentence;
    sl_vocabulary vocabulary;
    const sl_mask *source;
    int serial;
} chooser;

static bool holds(sl_text text, const char *stand_in) {
    return sl_stand_in_find(stand_in, text, 0).start >= 0;
}

static bool is_in_text(const chooser *c, const char *text) {
    return holds(c->sentence, text) || (c->source && holds(c->source->rewrite.text, text));
}

static sl_status survives(const chooser *c, const sl_stand_in *stand_in, bool *usable, sl_error *error) {
    return sl_spelling_survives(c->vocabulary, (sl_text){stand_in->text, strlen(stand_in->text)}, usable,
                                error);
}

/* The word without its accents still tells the model what kind of word it is. */
static sl_status try_folding(const chooser *c, int index, sl_error *error) {
    sl_stand_in *stand_in = &c->mask->stand_ins[index];
    sl_text word = sl_slice(c->sentence, stand_in->carried.span);
    if (!sl_spelling_fold(word, stand_in->text, sizeof stand_in->text) || strlen(stand_in->text) < 2 ||
        holds(c->sentence, stand_in->text))
        return SL_OK;
    for (char *letter = stand_in->text + 1; c->mask->casing == SL_CASE_FROM_CAPITALS && *letter; letter++)
        *letter = (char)u_tolower(*letter);
    for (const sl_stand_in *other = c->mask->stand_ins; other < stand_in; other++)
        if (strcasecmp(other->text, stand_in->text) == 0 &&
            !sl_text_equal(other->original, stand_in->original))
            return SL_OK;
    return survives(c, stand_in, &stand_in->folded, error);
}

static sl_status invent(chooser *c, sl_stand_in *stand_in, form wanted, sl_error *error) {
    for (int i = 0; i < FORM_COUNT; i++) {
        do
            spell((form)(((int)wanted + i) % FORM_COUNT), ++c->serial, stand_in);
        while (is_in_text(c, stand_in->text));
        bool usable;
        SL_TRY(survives(c, stand_in, &usable, error));
        if (usable)
            return SL_OK;
        c->serial--;
    }
    stand_in->text[0] = 0;
    return SL_OK;
}

/* The n-th occurrence of a string in the target takes the stand-in of its n-th in the source. */
static bool follow_source(const chooser *c, int index) {
    sl_stand_in *stand_in = &c->mask->stand_ins[index];
    int earlier = 0;
    for (int i = 0; i < index; i++)
        earlier += sl_text_equal(c->mask->stand_ins[i].original, stand_in->original);
    for (int i = 0; c->source && i < c->source->count; i++) {
        const sl_stand_in *other = &c->source->stand_ins[i];
        if (sl_text_equal(other->original, stand_in->original) && earlier-- == 0) {
            memcpy(stand_in->text, other->text, sizeof other->text);
            stand_in->folded = other->folded;
            stand_in->twin = &other->carried;
            return true;
        }
    }
    stand_in->optional = c->source;
    return false;
}

sl_status sl_stand_ins_choose(sl_mask *mask, sl_text sentence, sl_vocabulary vocabulary, int style,
                              const sl_mask *source, sl_error *error) {
    chooser c = {mask, sentence, vocabulary, source, 0};
    for (int i = 0; i < mask->count; i++) {
        sl_stand_in *stand_in = &mask->stand_ins[i];
        if (follow_source(&c, i))
            continue;
        if (stand_in->carried.kind == SL_CARRY_WORD && (style == 0 || source))
            SL_TRY(try_folding(&c, i, error));
        /* A word's first style was its folded form, so its others come one place later. */
        int shifted = stand_in->carried.kind == SL_CARRY_WORD && style ? style - 1 : style;
        if (!stand_in->folded)
            SL_TRY(invent(&c, stand_in, form_for(&stand_in->carried, shifted), error));
    }
    return SL_OK;
}
