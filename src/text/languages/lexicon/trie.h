/* A trie from words and phrases to what they mean. It is blind to case, to the kind of space or hyphen
 * between words, and to the marks that writers of Arabic, Cyrillic or Devanagari often leave out. */
#ifndef SL_TEXT_LANGUAGES_LEXICON_TRIE_H
#define SL_TEXT_LANGUAGES_LEXICON_TRIE_H

#include "base/arena.h"
#include "text/languages/lexicon/meaning.h"

/* A zeroed one is empty. */
typedef struct {
    struct sl_trie_edge *edges; /* a hash table by node and character */
    uint32_t capacity, count;
} sl_trie;

typedef struct {
    const sl_meaning *meanings; /* NULL: nothing was found */
    sl_span span;               /* of the phrase, without the ending */
    int32_t word_end;           /* past the letters that follow it in its last word */
    int letters, ending;        /* how many characters it has, and how many those are */
} sl_lexeme;

#define SL_EACH_MEANING(m, phrase) for (const sl_meaning *(m) = (phrase).meanings; (m); (m) = (m)->next)

/* With its stem, so that an inflected form is found too. False when memory runs out. */
bool sl_trie_add(sl_trie *trie, sl_arena *arena, sl_text phrase, sl_meaning meaning);
void sl_trie_free(sl_trie *trie);

/* The longest phrase at `at`, whatever follows it. */
sl_lexeme sl_trie_find_start(const sl_trie *trie, sl_text text, int32_t at);
/* The longest that is a word there, with at most a short ending. */
sl_lexeme sl_trie_find(const sl_trie *trie, sl_text text, int32_t at);

/* The longest that can be a part of a number written as one word: the "neun" of "neuntausend". */
sl_lexeme sl_trie_find_part(const sl_trie *trie, sl_text text, int32_t at);

/* Whether it stands in the text just as it was added. */
static inline bool sl_lexeme_is_exact(sl_lexeme phrase) {
    return phrase.meanings && !phrase.ending && !phrase.meanings->is_stem;
}

/* Of a script in which a word's neighbours or particles are written up against it. */
bool sl_runs_on(int32_t c);

#endif
