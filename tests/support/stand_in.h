/* A translator for tests of the formats, with no model. It reverses each sentence's words and makes them
 * capitals, but for what is kept. " | " stands between sentences. */
#ifndef SL_TESTS_SUPPORT_STAND_IN_H
#define SL_TESTS_SUPPORT_STAND_IN_H

#include "translate/format/format.h"

typedef enum {
    SL_REVERSE,   /* with true links */
    SL_SCRAMBLE,  /* with links at random */
    SL_UNALIGNED, /* with no alignment */
    SL_LOSE,      /* without the kept text */
    SL_COPY,
    SL_MUTTER,    /* one word, whatever the source */
    SL_PUNCTUATE, /* with marks that mean something in some format between the words */
    SL_MANNERS,
} sl_manner;

typedef struct {
    sl_arena arena; /* holds its results */
    uint32_t seed;
} sl_stand_in_translator;

/* The next of its random numbers. */
int sl_stand_in_below(sl_stand_in_translator *translator, int limit);

/* It aborts if a call fails, or if a span of the result does not lead to its text. */
sl_text sl_stand_in_translate(sl_stand_in_translator *translator, const sl_markup *markup, sl_manner manner);

#endif
