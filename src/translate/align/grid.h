/* A sentence pair's words, and the way from a matrix over its tokens to one over them. */
#ifndef SL_TRANSLATE_ALIGN_GRID_H
#define SL_TRANSLATE_ALIGN_GRID_H

#include "searchlight/result.h"
#include "text/words.h"
#include "translate/align/spelled.h"

/* The tokens that spell a word, as [start, end). */
typedef struct {
    sl_spelled spelled;
    sl_words words;
    sl_span *tokens;  /* [words.count] */
    float *shares;    /* [spelled.count]: one over the number of words that a token touches; 0 for none */
    int *chunks;      /* [words.count]: its place when the text is split on ASCII white space */
    int *last_chunks; /* [words.count]: that of its end, for a carried string that counts as one word */
} sl_axis;

typedef struct {
    sl_axis source, target;
} sl_grid;

sl_status sl_grid_create(sl_spelled source, sl_spelled target, sl_arena *arena, sl_grid *grid,
                         sl_error *error);

/* Sums a source word's tokens and averages a target word's. `words` is [target words][source words]. */
void sl_grid_pool(const sl_grid *grid, const float *matrix, float *words);

/* Their texts are borrowed, and their spans are in bytes. NULL when memory runs out. */
sl_word *sl_axis_words(const sl_axis *axis, sl_arena *arena);

/* The words that some bytes touch, as [start, end). */
sl_span sl_words_touched(sl_words words, sl_span bytes);

/* Refuses a words-by-words table that is too large, as it can be when the limit on tokens was raised. */
sl_status sl_check_word_pairs(int source_words, int target_words, sl_error *error);

#endif
