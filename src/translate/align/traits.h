/* What the networks know of a single word, in terms that mean the same in every script. */
#ifndef SL_TRANSLATE_ALIGN_TRAITS_H
#define SL_TRANSLATE_ALIGN_TRAITS_H

#include "translate/align/grid.h"

typedef enum {
    SL_TRAIT_SIZE, /* the logarithm of its letters, of which an ideograph or a syllable is several */
    SL_TRAIT_SHORT,
    SL_TRAIT_MARK,
    SL_TRAIT_NUMBER,
    SL_TRAIT_CAPITAL,
    SL_TRAIT_TOKENS, /* a logarithm; below 0 for a word that shares its token with others */
    SL_TRAIT_FIRST,
    SL_TRAIT_LAST,
    SL_TRAITS
} sl_trait;

typedef struct {
    float values[SL_TRAITS];
    float letters;
    uint32_t hash; /* of its letters, without case */
} sl_traits;

/* Of at most three Latin letters, or as much in another script. A mark is small too. */
bool sl_is_small_word(sl_text word);

/* One for each word; NULL when memory runs out. */
sl_traits *sl_traits_of(const sl_axis *axis, sl_arena *arena);

/* Minus the log-probabilities of a target word's tokens. */
typedef struct {
    float first, most, total;
} sl_surprise;

sl_surprise sl_surprise_of(const sl_axis *target, const float *logprobs, int word);

#endif
