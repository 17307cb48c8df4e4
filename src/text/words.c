#include "text/words.h"

#include "base/status.h"
#include "text/breaks.h"
#include "text/languages/word_lists.h"
#include "text/spans.h"
#include "text/unicode.h"

/* Where the word's elided first part ends, as in "l'eau" and "jusqu'ici"; its start when it has none.
 * Unicode's rules leave these joined, but each part translates a word of its own. */
static int32_t elision_end(sl_text text, sl_span word) {
    for (int32_t at = word.start; at < word.end;) {
        int32_t mark = at;
        UChar32 c = sl_char_next(text, &at);
        if (c != '\'' && c != 0x2019)
            continue;
        bool apart = at < word.end && sl_is_in_list(sl_slice(text, (sl_span){word.start, mark}), SL_ELIDED) &&
                     !sl_is_in_list(sl_slice(text, (sl_span){at, word.end}), SL_CONTRACTED);
        return apart ? at : word.start;
    }
    return word.start;
}

static bool add_word(sl_spans *list, sl_arena *arena, sl_text text, sl_span word) {
    word = sl_trim(text, word);
    if (word.start == word.end)
        return true;
    int32_t cut = elision_end(text, word);
    if (cut > word.start && !sl_spans_add(list, arena, (sl_span){word.start, cut}))
        return false;
    return sl_spans_add(list, arena, (sl_span){cut, word.end});
}

sl_status sl_words_find(sl_text text, sl_arena *arena, sl_words *words, sl_error *error) {
    UBreakIterator *breaks = sl_breaks_open(UBRK_WORD, text);
    sl_spans list = {0};
    bool ok = breaks;
    for (int32_t start = 0, end; ok && (end = ubrk_next(breaks)) != UBRK_DONE; start = end)
        ok = add_word(&list, arena, text, (sl_span){start, end});
    ubrk_close(breaks);
    *words = (sl_words){list.count, list.spans};
    return ok ? SL_OK : sl_no_memory(error);
}
