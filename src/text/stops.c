#include "text/stops.h"

#include "text/languages/word_lists.h"
#include "text/unicode.h"

static bool is_closer(UChar32 c) {
    return sl_is_one_of(c, "\"')]") || c == 0x201d || c == 0x2019 || c == 0xbb;
}

int32_t sl_skip_closers(sl_text text, int32_t at) {
    int32_t quote = sl_skip(text, at, sl_is_space);
    bool is_french = quote - at <= 3 && sl_char_at(text, quote) == 0xbb &&
                     !sl_is_wordy(sl_char_at(text, quote + 2)) && !sl_is_line_end(sl_char_at(text, at));
    int32_t end = sl_skip(text, is_french ? quote : at, is_closer), past = end;
    UChar32 c = end < (int32_t)text.length ? sl_char_next(text, &past) : 0;
    bool is_german = (c == 0xab || c == 0x201c) && !sl_is_wordy(sl_char_at(text, past)); /* »Komm!« */
    return is_german ? past : end;
}

static bool is_opener(UChar32 c) {
    return sl_is_one_of(c, "\"'([") || c == 0x201c || c == 0x2018 || c == 0xab || c == 0xbb || c == 0xbf ||
           c == 0xa1;
}

/* With the full stops inside it, as in "U.S"; empty when it is too long to be an abbreviation. */
static sl_text word_before(sl_text text, int32_t end) {
    int32_t start = end;
    for (int32_t at = end; at > 0 && end - at < 32; start = at) {
        UChar32 c = sl_char_previous(text, &at);
        if (!sl_is_wordy(c) && c != 0xb0 && !(c == '.' && sl_is_letter(sl_char_before(text, at))))
            break;
    }
    return sl_slice(text, (sl_span){start, end});
}

static bool opens_sentence(sl_text text, int32_t at) {
    sl_span word = {at, sl_skip(text, at, sl_is_letter)};
    return sl_is_upper(sl_char_at(text, at)) && sl_char_at(text, word.end) != '.' &&
           sl_is_in_list(sl_slice(text, word), SL_OPENERS);
}

/* "J", "U.S", "p.m", and one syllable of a script that writes them as one letter: "डॉ", "एम.ए". */
static bool is_initials(sl_text word) {
    enum {
        VIRAMA = 9
    };
    if ((uint8_t)word.bytes[0] == 0xe0 && memchr(word.bytes, '.', word.length)) /* of India's scripts */
        return true;
    int letters = 0;
    UChar32 before = 0;
    for (int32_t at = 0; at < (int32_t)word.length;) {
        UChar32 c = sl_char_next(word, &at);
        letters = c == '.' ? 0 : letters + (sl_is_letter(c) && u_getCombiningClass(before) != VIRAMA);
        if (letters > 1 || sl_is_digit(c) || c == 0xb0 || sl_runs_on(c))
            return false;
        before = c;
    }
    return !sl_is_in_list(word, SL_SHORT_VERBS);
}

static bool is_ordinal(sl_text word, const sl_lexicon *lexicon) {
    return word.length && word.length <= 2 && sl_skip(word, 0, sl_is_digit) == (int32_t)word.length &&
           lexicon->ordinals_take_stop;
}

static bool has_vowel(sl_text word) {
    for (int32_t at = 0; at < (int32_t)word.length;)
        if (sl_is_vowel(sl_char_next(word, &at)))
            return true;
    return false;
}

static bool is_plain_word(sl_text word) {
    return has_vowel(word) && sl_skip(word, 0, sl_is_letter) == (int32_t)word.length &&
           !sl_is_in_list(word, SL_MAY_GO_ON);
}

static const sl_meaning *look_up(const sl_trie *trie, sl_text word) {
    sl_lexeme found = sl_trie_find(trie, word, 0);
    return sl_lexeme_is_exact(found) && found.span.end == (int32_t)word.length ? found.meanings : NULL;
}

/* The short name of a month or weekday, which is often a word too: "mar", "jeu", "So". */
static bool is_short_date(sl_text word, const sl_lexicon *lexicon) {
    const sl_meaning *m = look_up(&lexicon->numbers, word);
    return m && m->is_short && m->kind != SL_MULTIPLIER;
}

/* "5 Mio. Euro" and "3 млрд. USD": what is counted follows, with a capital. */
static bool counts_next(sl_text word, sl_text text, int32_t next, const sl_lexicon *lexicon) {
    enum {
        LONGEST_SHORTENED = 4 /* letters */
    };
    const sl_meaning *m = look_up(&lexicon->numbers, word);
    if (!m || m->kind != SL_MULTIPLIER || m->is_short ||
        sl_trie_find(&lexicon->numbers, word, 0).letters > LONGEST_SHORTENED)
        return false;
    return sl_capitalises_nouns(lexicon->language) ||
           sl_lexeme_is_exact(sl_trie_find(&lexicon->currencies, text, next));
}

static bool is_abbreviation(sl_text word, const sl_lexicon *lexicon) {
    bool has_capital = sl_is_upper(sl_char_at(word, 0));
    if (sl_skip(word, 0, sl_is_upper) == (int32_t)word.length) /* "USA" takes no full stop of its own */
        return false;
    for (const sl_meaning *m = look_up(&lexicon->prose, word); m; m = m->next)
        if (m->kind == SL_ABBREVIATION && (has_capital || m->value == 0))
            return true;
    int32_t rest = 0;
    sl_char_next(word, &rest);
    return has_capital && rest < (int32_t)word.length &&
           sl_skip(word, rest, sl_is_lower) == (int32_t)word.length && sl_char_at(word, 0) < 0x530 &&
           word.bytes[word.length - 1] != word.bytes[word.length - 2] &&
           !has_vowel(word); /* "Mgr" and "Св", but not "Hmm" */
}

static sl_stop judge_full_stop(sl_text text, int32_t start, int32_t stop, int32_t next,
                               const sl_lexicon *lexicon) {
    sl_text word = word_before(text, stop);
    if (!word.length)
        return SL_STOP_UNICODE;
    UChar32 following = sl_char_at(text, next);
    bool before_digit = sl_is_digit(following), is_date = is_short_date(word, lexicon);
    bool is_short = is_abbreviation(word, lexicon);
    bool after_number =
        sl_is_digit(sl_char_before(text, sl_skip_back(text, stop - (int32_t)word.length, sl_is_space)));
    bool is_unit = (sl_is_in_list(word, SL_TITLE_OR_UNIT) && sl_is_lower(word.bytes[0]));
    bool is_measure = after_number && (uint8_t)word.bytes[0] >= 0x80; /* "5 см." */
    if ((sl_is_in_list(word, SL_ALWAYS_FOLLOWED) && !is_unit && !is_measure) ||
        (before_digit && (is_date || is_short || sl_is_in_list(word, SL_BEFORE_NUMBER) ||
                          sl_char_before(text, stop) == 0xb0)))
        return SL_STOP_GOES_ON;
    if (is_unit || is_initials(word) || sl_is_in_list(word, SL_MAY_END) || is_ordinal(word, lexicon) ||
        (is_short && !is_date && !after_number) || (after_number && counts_next(word, text, next, lexicon)))
        return opens_sentence(text, next) ? SL_STOP_ENDS : SL_STOP_GOES_ON;
    bool writes_small = sl_is_lower(following) && sl_is_lower(sl_char_at(text, start));
    return (before_digit || writes_small) && is_plain_word(word) && !is_short ? SL_STOP_ENDS
                                                                              : SL_STOP_UNICODE;
}

/* ". . ." leaves words out; with a fourth dot it also ends the sentence. */
static sl_stop judge_dots(sl_text text, sl_span marks, int32_t next) {
    int dots = 0;
    for (int32_t at = marks.start; at < marks.end; at++)
        dots += text.bytes[at] == '.';
    bool spaced = dots < marks.end - marks.start;
    bool bracketed = sl_is_one_of(sl_char_before(text, marks.start), "[(");
    bool goes_on = bracketed || (spaced && dots == 3) || !sl_is_upper(sl_char_at(text, next));
    return goes_on ? SL_STOP_GOES_ON : SL_STOP_UNICODE;
}

sl_stop sl_judge_stop(sl_text text, int32_t start, sl_span marks, const sl_lexicon *lexicon) {
    int32_t closed = sl_skip_closers(text, marks.end), spaced = sl_skip(text, closed, sl_is_space);
    int32_t next = sl_skip(text, spaced, is_opener);
    UChar32 last = sl_char_before(text, marks.start);
    if (last >= 0 && u_getIntPropertyValue(last, UCHAR_LINE_BREAK) == U_LB_COMPLEX_CONTEXT &&
        text.bytes[marks.start] == '.' && marks.end == marks.start + 1)
        return SL_STOP_GOES_ON; /* Thai and its neighbours end only abbreviations so */
    bool lacks_space = spaced == marks.start + 1 && sl_is_lower(sl_char_before(text, marks.start)) &&
                       opens_sentence(text, spaced) && is_plain_word(word_before(text, marks.start));
    if (lacks_space && sl_char_at(text, sl_skip(text, spaced, sl_is_letter)) == ' ') /* "late.We waited" */
        return SL_STOP_ENDS;
    if (spaced == closed)
        return sl_is_unspaced(sl_char_at(text, closed)) ? SL_STOP_UNICODE : SL_STOP_GOES_ON;

    bool before_small = sl_is_lower(sl_char_at(text, next));
    if (before_small && closed > marks.end)
        return SL_STOP_GOES_ON;
    if (text.bytes[marks.end - 1] != '.') {
        sl_text word = word_before(text, marks.start);
        bool is_name = word.length && sl_is_upper(sl_char_at(word, 0)) && word.bytes > text.bytes + start;
        return before_small && is_name ? SL_STOP_GOES_ON : SL_STOP_UNICODE;
    }
    if (marks.end - marks.start > 1)
        return judge_dots(text, marks, next);
    return judge_full_stop(text, start, marks.start, next, lexicon);
}
