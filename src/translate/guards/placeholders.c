/* What programs leave in text for other programs. Each function returns its find's end, or `at`. */
#include "base/numbers.h"
#include "text/breaks.h"
#include "text/unicode.h"
#include "translate/guards/patterns.h"

#define DIGITS "0123456789"
#define CAPITALS "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define NAME CAPITALS "abcdefghijklmnopqrstuvwxyz_" DIGITS

enum {
    LONGEST_NAME = 64,
    LONGEST_FENCE = 6,
    LONGEST_TAG = 512,
    LONGEST_BRACES = 4096,
    DEEPEST_BRACES = 12
};

static sl_text window(sl_text text, int32_t at, int length) {
    return (sl_text){text.bytes, SL_MIN(text.length, (size_t)at + (size_t)length)};
}

/* From an opening mark at `at` to `close`, within one line and with no second opening mark. */
static int32_t enclosed(sl_text text, int32_t at, char close, int longest) {
    text = window(text, at, longest);
    for (int32_t i = at + 1; i < (int32_t)text.length && text.bytes[i] != '\n'; i++) {
        if (text.bytes[i] == close)
            return i + 1;
        if (text.bytes[i] == text.bytes[at])
            break;
    }
    return at;
}

static int32_t braces(sl_text text, int32_t at, bool *nested) {
    /* JSON may be of any length. The limit on depth keeps a byte from being passed more than that often. */
    if (sl_char_at(text, sl_skip_set(window(text, at, LONGEST_BRACES), at + 1, " \t\r\n")) != '"')
        text = window(text, at, LONGEST_BRACES);
    int32_t inner = sl_skip_set(window(text, at, 3), at, "{");
    bool lines = false;
    for (int32_t i = at, depth = 0; i < (int32_t)text.length && depth <= DEEPEST_BRACES; i++) {
        char c = text.bytes[i];
        if (sl_starts_with(text, i, "\n\n"))
            break;
        lines |= c == '\n';
        *nested |= c == '{' && i >= inner;
        depth += (c == '{') - (c == '}');
        if (depth == 0)
            return lines && !*nested ? at : i + 1;
    }
    return at;
}

/* %s, %1$s, %-5.2f, %lld, %(name)s, %<name>d, %@, and Qt's %1. The space flag is left out: "5% of". */
static int32_t printf_format(sl_text text, int32_t at, sl_carried *item) {
    text = window(text, at, LONGEST_NAME);
    int32_t digits = sl_skip_set(text, at + 1, DIGITS), end = at + 1;
    UChar32 first = sl_char_at(text, end);
    if (first == '(' || first == '<')
        end = enclosed(text, end, first == '(' ? ')' : '>', LONGEST_NAME);
    else if (digits > end && sl_char_at(text, digits) == '$')
        end = digits + 1;
    bool ordered = end == at + 1;
    end = sl_skip_set(text, sl_skip_set(text, end, "-+#0'"), DIGITS "*");
    if (sl_char_at(text, end) == '.')
        end = sl_skip_set(text, end + 1, DIGITS "*");
    int32_t sized = sl_skip_set(text, end, "hlLzjtq");
    end = sl_is_one_of(sl_char_at(text, sized), "diuoxXfeEgGsc") ? sized : end;
    UChar32 conversion = sl_char_at(text, end);
    if (!sl_is_one_of(conversion, "diuoxXfFeEgGaAcsSprvqtTbBYmHMyn@"))
        return digits > at + 1 ? digits : at;
    item->ordered = ordered;
    item->counts = sl_is_one_of(conversion, "diufFgG");
    return end + 1;
}

static int32_t percent(sl_text text, int32_t at, sl_carried *item) {
    UChar32 next = sl_char_at(text, at + 1);
    if (next == '%')
        return at + 2;
    if (next == '{') {
        int32_t end = braces(text, at + 1, &item->nested);
        return end > at + 1 ? end : at;
    }
    int32_t name = sl_skip_set(window(text, at, LONGEST_NAME), at + 1, NAME);
    if (name > at + 3 && sl_char_at(text, name) == '%' && !sl_is_digit(next))
        return name + 1;
    int32_t end = printf_format(text, at, item);
    bool is_percentage = sl_is_digit(sl_char_before(text, at)) &&
                         (sl_is_letter(sl_char_at(text, end)) || sl_is_one_of(next, "-+" DIGITS));
    return is_percentage ? at : end;
}

/* ${x}, $(x), $NAME, $name$; not money. */
static int32_t dollar(sl_text text, int32_t at, sl_carried *item) {
    UChar32 next = sl_char_at(text, at + 1);
    int32_t end = at + 1;
    if (next == '{')
        end = braces(text, end, &item->nested);
    else if (next == '(')
        end = enclosed(text, end, ')', LONGEST_NAME);
    else if (!sl_is_digit(next) && !sl_is_wordy(sl_char_before(text, at))) {
        end = sl_skip_set(text, end, NAME);
        end += end > at + 1 && sl_char_at(text, end) == '$' && !sl_is_wordy(sl_char_at(text, end + 1));
    }
    return end > at + 1 ? end : at;
}

/* <b>, </s>, <0>, <|end|>, <%= x %>, <a href="x">; not "a <b and c> d". */
static int32_t tag(sl_text text, int32_t at) {
    UChar32 next = sl_char_at(text, at + 1);
    int32_t end =
        sl_is_wordy(next) || sl_is_one_of(next, "/|%?!") ? enclosed(text, at, '>', LONGEST_TAG) : at;
    size_t length = (size_t)(end - at);
    bool is_prose = end > at && sl_is_wordy(next) && memchr(text.bytes + at, ' ', length) &&
                    !memchr(text.bytes + at, '=', length) && text.bytes[end - 2] != '/';
    return is_prose ? at : end;
}

static int32_t entity(sl_text text, int32_t at) {
    int32_t end = sl_skip_set(window(text, at, 12), at + 1, NAME "#");
    return end > at + 2 && sl_char_at(text, end) == ';' ? end + 1 : at;
}

static int32_t terminal_colour(sl_text text, int32_t at) {
    int32_t end = sl_skip_set(window(text, at, LONGEST_NAME), at + 1, "[;?" DIGITS);
    return end + sl_is_one_of(sl_char_at(text, end), NAME);
}

static int32_t double_brackets(sl_text text, int32_t at) {
    int32_t end = sl_char_at(text, at + 1) == '[' ? enclosed(text, at + 1, ']', LONGEST_NAME) : at;
    return end > at + 1 && sl_char_at(text, end) == ']' ? end + 1 : at;
}

/* A block of code between two lines that begin with ``` or ~~~. */
static int32_t fenced(sl_text text, int32_t at) {
    const char *fence = text.bytes[at] == '`' ? "\n```" : "\n~~~";
    if ((at > 0 && text.bytes[at - 1] != '\n') || !sl_starts_with(text, at, fence + 1))
        return at;
    const char *last = memmem(text.bytes + at, text.length - (size_t)at, fence, strlen(fence));
    return last ? sl_skip_set(text, (int32_t)(last + 1 - text.bytes), fence + 1) : at;
}

static int32_t backticks(sl_text text, int32_t at) {
    if (sl_is_wordy(sl_char_before(text, at))) /* an apostrophe */
        return at;
    int32_t last = sl_skip_set(window(text, at, LONGEST_FENCE), at, "`") - 1,
            end = enclosed(text, last, '`', LONGEST_TAG);
    bool reopens = end > last && sl_char_before(text, end - 1) == ' ' && !sl_is_space(sl_char_at(text, end));
    if (reopens && last == at &&
        memchr(text.bytes + at, '\'', (size_t)(end - at))) /* GNU's `this' and `that' */
        return at;
    return end > last ? sl_skip_set(window(text, end, LONGEST_FENCE - 1), end, "`") : fenced(text, at);
}

/* Markdown's ![text](address). */
static int32_t image(sl_text text, int32_t at) {
    int32_t label = sl_char_at(text, at + 1) == '[' ? enclosed(text, at + 1, ']', LONGEST_TAG) : at;
    int32_t end = sl_char_at(text, label) == '(' ? enclosed(text, label, ')', LONGEST_BRACES) : label;
    return end > label ? end : at;
}

/* A short run that a space ends is the name. Otherwise the sentence goes on from it, and the name is as many
 * of ICU's words as make two characters. */
static int32_t unspaced_name_end(sl_text text, int32_t start) {
    enum {
        LONGEST_RUN = 8,
        SHORTEST_NAME = 2
    };
    int32_t end = start, least = start;
    for (int count = 0; count <= LONGEST_RUN && sl_is_wordy(sl_char_at(text, end)); count++) {
        sl_char_next(text, &end);
        least = count < SHORTEST_NAME ? end : least;
    }
    UChar32 after = sl_char_at(text, end);
    if (after < 0 || sl_is_space(after) || sl_is_one_of(after, "#:"))
        return end;
    UBreakIterator *breaks = sl_breaks_open(UBRK_WORD, sl_slice(text, (sl_span){start, end}));
    int32_t length = breaks ? ubrk_following(breaks, least - start - 1) : UBRK_DONE;
    ubrk_close(breaks);
    return length == UBRK_DONE ? least : start + length;
}

/* :name and :smile:, @name, #tag and --flag, each at the start of a word. */
static int32_t marked_name(sl_text text, int32_t at) {
    UChar32 before = sl_char_before(text, at), mark = sl_char_at(text, at);
    int32_t start = at + 1 + (mark == '-');
    if ((before >= 0 && !sl_is_space(before) && !sl_is_one_of(before, "(\"'") &&
         !(mark == '@' && sl_is_unspaced(before))) ||
        (mark == '-' && sl_char_at(text, at + 1) != '-') || !sl_is_letter(sl_char_at(text, start)))
        return at;
    if (sl_is_unspaced(sl_char_at(text, start)))
        return mark == ':' ? at : unspaced_name_end(text, start);
    int32_t end = sl_skip(text, start, sl_is_in_word);
    while (sl_is_one_of(sl_char_at(text, end), "_-.=") && sl_is_in_word(sl_char_at(text, end + 1)))
        end = sl_skip(text, end + 1, sl_is_in_word);
    return end + (mark == ':' && sl_char_at(text, end) == ':');
}

/* "-v". Where it starts a line and small letters follow, as in "-a red car", the dash is a bullet. */
static int32_t short_flag(sl_text text, int32_t at) {
    UChar32 before = sl_char_before(text, at), letter = sl_char_at(text, at + 1),
            after = sl_char_at(text, at + 2);
    bool starts_line = before < 0 || before == '\n';
    if (letter < 'a' || letter > 'z' || !(starts_line || sl_is_one_of(before, " ([")) ||
        !(after < 0 || sl_is_one_of(after, " \n,.)]")))
        return marked_name(text, at);
    return starts_line && after == ' ' && sl_is_lower(sl_char_at(text, at + 3)) ? at : at + 2;
}

static bool names_a_number(sl_text text, sl_span span) {
    text = sl_slice(text, span);
    int32_t start = sl_skip_set(text, 0, "{$%#(: ");
    sl_text name = sl_slice(text, (sl_span){start, sl_skip_set(text, start, NAME)});
    sl_text ending = name.length > 5 ? (sl_text){name.bytes + name.length - 5, 5} : name;
    return sl_is_listed(name, " n num number total amount size days hours minutes seconds ") ||
           sl_is_listed(ending, " count ");
}

static int32_t recognise(sl_text text, int32_t at, sl_carried *item) {
    switch (text.bytes[at]) {
    case '{':
        item->ordered = sl_char_at(text, at + 1) == '}';
        return braces(text, at, &item->nested);
    case '%':
        return percent(text, at, item);
    case '$':
        return dollar(text, at, item);
    case '[':
        return double_brackets(text, at);
    case '#':
        return sl_char_at(text, at + 1) == '{' ? dollar(text, at, item) : marked_name(text, at);
    case ':':
    case '@':
        return marked_name(text, at);
    case '-':
        return short_flag(text, at);
    case '`':
        item->kind = SL_CARRY_NAME;
        return backticks(text, at);
    case '~':
        item->kind = SL_CARRY_NAME;
        return fenced(text, at);
    case '!':
        item->kind = SL_CARRY_NAME;
        return image(text, at);
    default:
        item->kind = SL_CARRY_TAG;
    }
    switch (text.bytes[at]) {
    case '<':
        return tag(text, at);
    case '&':
        return entity(text, at);
    case '\\':
        item->kind = SL_CARRY_ESCAPE;
        return sl_is_one_of(sl_char_at(text, at + 1), "nrt") ? at + 2 : at;
    case 0x1b:
        return terminal_colour(text, at);
    default:
        return at;
    }
}

sl_carried sl_placeholder_at(sl_text text, int32_t at) {
    sl_carried item = {.kind = SL_CARRY_PLACEHOLDER};
    item.span = (sl_span){at, recognise(text, at, &item)};
    if (item.span.end > at && item.kind == SL_CARRY_PLACEHOLDER && !item.nested)
        item.counts |= names_a_number(text, item.span);
    return item;
}
