#include "text/joins.h"

#include "text/unicode.h"

enum {
    LONGEST_WORD = 96 /* bytes */
};

static bool is_lone_letter(sl_text text) {
    UChar32 first = sl_char_at(text, 0);
    return sl_is_letter(first) && text.length == (size_t)U8_LENGTH(first);
}

/* Vocabularies hold more words in small letters than with a capital, so the fewer of the two counts. */
static int count_tokens(const sl_tokenizer *vocabulary, sl_text word, sl_arena *arena, bool *failed) {
    char small[2 * LONGEST_WORD];
    int32_t length = 0;
    for (int32_t at = 0; at < (int32_t)word.length;) {
        UChar32 c = u_tolower(sl_char_next(word, &at));
        U8_APPEND_UNSAFE(small, length, c);
    }
    sl_text forms[] = {word, {small, (size_t)length}};
    int fewest = INT32_MAX;
    for (int i = sl_text_equal(forms[0], forms[1]); i < 2; i++) {
        sl_tokens tokens = {0};
        sl_error error;
        *failed |= sl_tokenizer_encode(vocabulary, forms[i], arena, &tokens, &error) != SL_OK;
        int count = tokens.count;
        for (int token = 0; !*failed && token < tokens.count;
             token++) /* it stands for any number of letters */
            count += tokens.ids[token] == sl_tokenizer_unknown(vocabulary) ? LONGEST_WORD : 0;
        fewest = count < fewest ? count : fewest;
    }
    return fewest;
}

sl_join sl_join_of(const sl_tokenizer *vocabulary, sl_text left, sl_text right, sl_budget *budget) {
    sl_join join = {.has_lone_letter = is_lone_letter(left) || is_lone_letter(right)};
    if (!vocabulary || left.length + right.length > LONGEST_WORD)
        return join;
    char both[LONGEST_WORD];
    memcpy(both, left.bytes, left.length);
    memcpy(both + left.length, right.bytes, right.length);
    sl_arena scratch = {.budget = budget};
    int whole = count_tokens(vocabulary, (sl_text){both, left.length + right.length}, &scratch, &join.failed);
    int first = count_tokens(vocabulary, left, &scratch, &join.failed);
    int second = count_tokens(vocabulary, right, &scratch, &join.failed);
    sl_arena_free(&scratch);
    join.is_one_word = whole == 1;
    join.is_left_word = first == 1;
    join.is_right_word = second == 1;
    join.are_two_words = whole > 1 && first == 1 && second == 1;
    join.is_shorter = whole < first + second && whole < LONGEST_WORD;
    join.is_as_short = whole <= second && whole < LONGEST_WORD;
    return join;
}
