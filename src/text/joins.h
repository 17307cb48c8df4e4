/* Whether two runs of letters are one word or two. A model's vocabulary is the dictionary: it has a token for
 * each common word of the languages that the model reads. */
#ifndef SL_TEXT_JOINS_H
#define SL_TEXT_JOINS_H

#include "text/tokenizer.h"

typedef struct {
    bool is_one_word;                 /* together they are one token, as "chil" and "dren" are */
    bool are_two_words;               /* each is one, and together they are not, as with "well" and "known" */
    bool is_shorter;                  /* together they take fewer tokens than apart */
    bool is_as_short;                 /* together they take no more tokens than the right one alone */
    bool is_left_word, is_right_word; /* that one is one token */
    bool has_lone_letter;             /* one of them is a single letter */
    bool failed;                      /* memory ran out */
} sl_join;

/* Without a vocabulary, or for very long runs, only `has_lone_letter` can be true. */
sl_join sl_join_of(const sl_tokenizer *vocabulary, sl_text left, sl_text right, sl_budget *budget);

#endif
