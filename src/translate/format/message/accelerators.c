#include "translate/format/message/accelerators.h"

#include "base/numbers.h"
#include "text/joins.h"
#include "text/unicode.h"
#include "translate/guards/patterns.h"

#include <unicode/uscript.h>

enum {
    MOST_WORDS = 16,
    MOST_MENU_WORDS = 3
};

static bool is_key(UChar32 c) {
    return sl_is_letter(c) || sl_is_digit(c);
}

/* "R&D" and "AT&T" are names, though "O&K" is a button. */
static bool is_ampersand_mark(sl_text text, int32_t at) {
    sl_span word = {sl_skip_back(text, at, sl_is_wordy), sl_skip(text, at + 1, sl_is_wordy)};
    if (sl_is_one_of(sl_char_before(text, at), "<>|=") || sl_char_at(text, word.end) == '=')
        return false; /* a shell's or a query's */
    bool in_capitals = word.start < at;
    for (int32_t i = word.start; i < word.end;)
        in_capitals &= !sl_is_lower(sl_char_next(text, &i));
    return !in_capitals || sl_text_equal(sl_slice(text, word), SL_TEXT("O&K"));
}

static int count_spaces(sl_text text) {
    int spaces = 0;
    for (size_t at = 0; at < text.length; at++)
        spaces += text.bytes[at] == ' ';
    return spaces;
}

/* "Pri_nt" is one word and "user_id" is two. So is "Book_marks", but a name in code seldom has a capital. */
static bool is_underscore_mark(sl_builder *builder, sl_text text, int32_t at) {
    sl_span left = {sl_skip_back(text, at, sl_is_wordy), at},
            right = {at + 1, sl_skip(text, at + 1, sl_is_wordy)};
    if (sl_is_one_of(sl_char_before(text, left.start), "_./\\$%@=:") ||
        sl_is_one_of(sl_char_at(text, right.end), "_(=/") ||
        (sl_char_at(text, right.end) == '.' && sl_is_wordy(sl_char_at(text, right.end + 1))) ||
        sl_starts_with(text, SL_MAX(left.start - 2, 0), "--"))
        return false;
    if (left.start == left.end)
        return !sl_is_one_of(sl_char_before(text, at), "'\"`");
    if (!sl_is_lower(sl_char_at(text, right.start)))
        return sl_text_equal(sl_slice(text, (sl_span){left.start, right.end}), SL_TEXT("O_K"));
    if (sl_is_upper(sl_char_at(text, left.start)) && sl_is_lower(sl_char_before(text, at)) &&
        count_spaces(text) < MOST_MENU_WORDS)
        return true;
    sl_join join = sl_join_of(builder->options.vocabulary, sl_slice(text, left), sl_slice(text, right),
                              builder->arena->budget);
    builder->failed |= join.failed;
    /* A vocabulary may have "username" as well as "user" and "name". */
    if (join.is_left_word && join.is_right_word && left.end - left.start > 2 && right.end - right.start > 2)
        return sl_is_upper(sl_char_at(text, left.start)) && join.is_one_word && right.end - right.start < 4;
    return join.is_one_word ||
           (sl_is_upper(sl_char_at(text, left.start)) && (join.is_shorter || join.has_lone_letter));
}

/* An underscore is an accelerator only in a label, which is short and starts with no small letter. */
static bool is_label(sl_text text) {
    int spaces = count_spaces(text);
    UChar32 first = sl_char_at(text, sl_skip(text, 0, sl_is_space));
    return spaces < MOST_WORDS && (!sl_is_lower(first) || spaces == 0);
}

/* Past a placeholder, tag, entity or link at `at`; `at` if there is none. Up to `*read` there is no link. */
static int32_t pass_carried(sl_text text, int32_t at, int32_t *read) {
    int32_t end = sl_placeholder_at(text, at).span.end;
    if (end > at || at < *read)
        return end;
    bool is_address;
    *read = sl_address_at(text, at, &is_address);
    for (int32_t i = at; is_address && i < *read; i++)
        if (sl_is_one_of(text.bytes[i], "/.\\@"))
            return *read;
    return at;
}

static int32_t pass_character(sl_text text, int32_t at) {
    sl_char_next(text, &at);
    return at;
}

sl_span sl_accelerator_find(sl_builder *builder, sl_span within) {
    sl_text text = sl_slice(builder->scanned, within);
    sl_span found[2] = {SL_NO_SPAN, SL_NO_SPAN};
    int counts[2] = {0};
    for (int32_t at = 0, end, read = 0; at < (int32_t)text.length; at = end) {
        if ((end = pass_carried(text, at, &read)) > at)
            continue;
        char c = text.bytes[at];
        end = c == '&' || c == '_' ? sl_skip_set(text, at, (char[]){c, 0}) : pass_character(text, at);
        if ((c != '&' && c != '_') || (end - at) % 2 == 0 ||
            !is_key(sl_char_at(builder->markup->raw, within.start + end)) || counts[c == '_'] > 1)
            continue;
        sl_span mark = {end - 1, end};
        if (sl_char_before(text, at) == '(' && sl_char_at(text, end + 1) == ')')
            mark = (sl_span){at - 1, end + 2};
        else if (!(c == '&' ? is_ampersand_mark(text, end - 1) : is_underscore_mark(builder, text, end - 1)))
            continue;
        found[c == '_'] = (sl_span){within.start + mark.start, within.start + mark.end};
        counts[c == '_']++;
    }
    return counts[0] == 1 ? found[0] : counts[1] == 1 && is_label(text) ? found[1] : SL_NO_SPAN;
}

/* Where the mark is, and the key after it. */
static int32_t mark_of(const sl_markup *markup, const sl_markup_piece *piece) {
    return piece->raw.start + (markup->raw.bytes[piece->raw.start] == '(');
}

/* Chinese, Japanese and Korean are typed through an input method. */
static bool has_own_key(UChar32 c) {
    UErrorCode status = U_ZERO_ERROR;
    return is_key(c) && !sl_is_unspaced(c) && uscript_getScript(c, &status) != USCRIPT_HANGUL;
}

static bool is_final_mark(UChar32 c) {
    return sl_is_one_of(c, ".: ") || c == 0x2026 || c == 0xff1a;
}

int32_t sl_accelerator_place(const sl_markup *markup, const sl_markup_piece *piece, sl_text target) {
    UChar32 key = u_tolower(sl_char_at(markup->raw, mark_of(markup, piece) + 1));
    int32_t best = sl_skip_back(target, (int32_t)target.length, is_final_mark);
    int best_rank = 0;
    for (int32_t at = 0, end, read = 0; at < (int32_t)target.length; at = end) {
        if ((end = pass_carried(target, at, &read)) > at)
            continue;
        end = pass_character(target, at);
        UChar32 c = sl_char_at(target, at), before = sl_char_before(target, at);
        if (!has_own_key(c) || sl_is_one_of(before, "&_"))
            continue;
        /* A letter with an accent may take two keys. */
        int rank = u_tolower(c) == key      ? 3 + !sl_is_wordy(before)
                   : !sl_is_letter(c)       ? 0
                   : c < 0x80 || c >= 0x250 ? 2
                                            : 1;
        if (rank > best_rank)
            best = at, best_rank = rank;
    }
    return best;
}

void sl_accelerator_put(const sl_pen *pen, const sl_markup_piece *piece) {
    int32_t mark = mark_of(pen->markup, piece), length = 0;
    if (has_own_key(sl_char_at(pen->ahead, 0))) {
        sl_buffer_append(pen->out, pen->markup->raw.bytes + mark, 1);
        return;
    }
    char key[U8_MAX_LENGTH];
    UChar32 capital = u_toupper(sl_char_at(pen->markup->raw, mark + 1));
    U8_APPEND_UNSAFE(key, length, capital);
    sl_buffer_printf(pen->out, "(%c%.*s)", pen->markup->raw.bytes[mark], length, key);
}
