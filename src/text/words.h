/* The Unicode words and punctuation marks of a text. */
#ifndef SL_TEXT_WORDS_H
#define SL_TEXT_WORDS_H

#include "base/arena.h"

typedef struct {
    int count;
    sl_span *spans; /* bytes, in order, on character boundaries; never empty and never white space */
} sl_words;

/* `text` is valid UTF-8. An elided word stands apart ("l'" and "eau"); an English contraction is one word. */
sl_status sl_words_find(sl_text text, sl_arena *arena, sl_words *words, sl_error *error);

#endif
