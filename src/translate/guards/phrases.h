/* A set of strings to find in texts as whole words. They are sorted, so a place in a text costs one binary
 * search however many there are. */
#ifndef SL_TRANSLATE_GUARDS_PHRASES_H
#define SL_TRANSLATE_GUARDS_PHRASES_H

#include "text/normalise.h"

typedef struct {
    sl_text text;
    int index;  /* the caller's own number for it */
    int parent; /* the longest other phrase that this one starts with; -1: none */
} sl_phrase;

typedef struct {
    sl_phrase *items;
    int count;
} sl_phrases;

/* `given` as it would stand in a normalised text, without spaces around it. False when memory runs out. */
bool sl_phrase_normalise(sl_text given, sl_normal_form form, sl_arena *arena, sl_text *normal);

/* Makes the set ready to search. Of equal phrases, the one with the lowest index stays. */
void sl_phrases_sort(sl_phrases *phrases);

/* The longest that starts `room`, lies in it and cuts no word at either end, or NULL. */
const sl_phrase *sl_phrase_in(sl_phrases phrases, sl_text text, sl_span room);

#endif
