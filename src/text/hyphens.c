#include "text/hyphens.h"

#include "text/joins.h"
#include "text/sentences.h"
#include "text/unicode.h"

enum {
    SOFT_HYPHEN = 0xad,
    HYPHEN = 0x2010
};

static bool is_blank(UChar32 c) {
    return sl_is_space(c) && !sl_is_line_end(c);
}

/* Past the one line end at `at` and the spaces around it; `at` if there is none. */
static int32_t pass_line_end(sl_text text, int32_t at) {
    int32_t end = sl_skip(text, at, is_blank);
    if (!sl_is_one_of(sl_char_at(text, end), "\r\n"))
        return at;
    return sl_skip(text, end + 1 + sl_starts_with(text, end, "\r\n"), is_blank);
}

sl_wrap sl_wrap_at(sl_text text, int32_t at, const char *language, const sl_tokenizer *vocabulary,
                   sl_budget *budget) {
    sl_wrap none = {.end = at};
    int32_t after = at;
    UChar32 hyphen = sl_char_next(text, &after);
    if (hyphen != '-' && hyphen != SOFT_HYPHEN && hyphen != HYPHEN)
        return none;
    int32_t next = pass_line_end(text, after);
    UChar32 last = sl_char_before(text, at), first = sl_char_at(text, next);
    if (next == after || !sl_is_wordy(last) || !sl_is_wordy(first))
        return none;
    sl_wrap joined = {next, SL_TEXT(""), false}, compound = {next, SL_TEXT("-"), false};
    if (hyphen == SOFT_HYPHEN)
        return joined;
    sl_span left = {sl_skip_back(text, at, sl_is_wordy), at},
            right = {next, sl_skip(text, next, sl_is_wordy)};
    if (sl_is_digit(first) && sl_is_one_of(sl_char_at(text, right.end), ".)") &&
        sl_char_at(text, right.end + 1) == ' ' && !sl_is_upper(last) && !sl_is_digit(last))
        return none; /* the next item of a list */
    if (!vocabulary || sl_is_digit(last) || sl_is_digit(first) || (sl_is_lower(last) && sl_is_upper(first)))
        return compound;
    sl_join join = sl_join_of(vocabulary, sl_slice(text, left), sl_slice(text, right), budget);
    none.failed = joined.failed = compound.failed = join.failed;
    if (join.is_one_word)
        return joined;
    if (sl_is_conjunction(language, text, right.start) && !join.is_shorter)
        return none; /* "pre- and post-war" */
    bool has_another = sl_char_before(text, left.start) == '-' ||
                       (sl_char_at(text, right.end) == '-' && sl_is_wordy(sl_char_at(text, right.end + 1)));
    return join.are_two_words || join.has_lone_letter || (has_another && !join.is_shorter) ? compound
                                                                                           : joined;
}
