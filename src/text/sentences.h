/* Where sentences end, and where one that is too long may be cut. */
#ifndef SL_TEXT_SENTENCES_H
#define SL_TEXT_SENTENCES_H

#include "text/spans.h"

typedef struct {
    sl_text text;
    sl_spans whole;       /* in order and apart; no boundary falls inside one */
    sl_spans escapes;     /* those of them that stand for a line end, as a typed \n does */
    const char *language; /* an ISO code, or NULL */
} sl_splitter;

/* Adds the sentences of `block`, trimmed and none empty, until there are `most`. A line end closes a
 * sentence. False when memory runs out. */
bool sl_split_sentences(const sl_splitter *splitter, sl_span block, int most, sl_arena *arena,
                        sl_spans *sentences);

/* Where to end the first piece of `sentence`, at about `length` bytes or fewer: after a clause, else a word,
 * else a character. It is past the start, and is the end when no cut is possible. */
int32_t sl_split_clause(const sl_splitter *splitter, sl_span sentence, int32_t length);

/* Whether the word at `at` is the "and" or "or" of the language, which is an ISO code or NULL. */
bool sl_is_conjunction(const char *language, sl_text text, int32_t at);

#endif
