#include "translate/format/html/menus.h"

#include "base/numbers.h"
#include "text/unicode.h"
#include "translate/format/html/elements.h"

enum {
    NEAR = 2048, /* bytes */
    MOST_TOKENS = 24
};

/* It ends between two characters. */
static sl_html_scanner within_reach(sl_html_scanner scanner) {
    if (scanner.html.length <= (size_t)scanner.at + NEAR)
        return scanner;
    scanner.html.length = (size_t)scanner.at + NEAR;
    while (scanner.html.length > (size_t)scanner.at && scanner.html.bytes[scanner.html.length - 1] & 0x80)
        scanner.html.length--;
    return scanner;
}

int32_t sl_html_next_text(sl_html_scanner scanner) {
    scanner = within_reach(scanner);
    sl_html_token token = {.raw.start = scanner.at};
    for (int count = 0; count < MOST_TOKENS && sl_html_next(&scanner, &token); count++)
        if (token.kind != SL_HTML_START || sl_element_traits(token.tag) & SL_ELEMENT_VOID)
            break;
    return token.raw.start;
}

bool sl_html_label_follows(sl_html_scanner scanner) {
    int32_t text = sl_html_next_text(scanner);
    if (sl_is_wordy(sl_char_at(scanner.html, text)))
        return true;
    scanner.at = sl_skip(scanner.html, text, sl_is_space);
    return sl_is_upper(sl_char_at(scanner.html, sl_html_next_text(scanner)));
}

typedef enum {
    BLANK,
    SEPARATOR,
    PROSE,
} filling;

/* "|", "·", "/", "›" and their like stand between items. */
static filling read_filling(sl_text html, sl_span text) {
    filling found = BLANK;
    html.length = (size_t)text.end;
    for (int32_t at = text.start; at < text.end;) {
        sl_reference reference = {0};
        if (html.bytes[at] == '&')
            reference = sl_html_decode(sl_slice(html, (sl_span){at, text.end}));
        UChar32 c = reference.raw_length ? sl_char_at((sl_text){reference.bytes, (size_t)reference.length}, 0)
                                         : sl_char_next(html, &at);
        at += reference.raw_length;
        if (sl_is_one_of(c, "|/>-") || c == 0xb7 || c == 0xbb || c == 0x2022 || c == 0x203a || c == 0x2192)
            found = SEPARATOR;
        else if (!sl_is_space(c))
            return PROSE;
    }
    return found;
}

typedef struct {
    UChar32 first;     /* of its text; -1: it has none */
    bool stands_alone; /* no loose prose follows it */
} item;

/* The scanner stands after the item's start tag. */
static item read_item(sl_html_scanner scanner) {
    item read = {-1, false};
    sl_html_token token;
    for (int count = 0, depth = 1; count < MOST_TOKENS && depth > 0; count++) {
        if (!sl_html_next(&scanner, &token))
            return read;
        bool opens = token.kind == SL_HTML_START && !token.self_closing &&
                     !(sl_element_traits(token.tag) & SL_ELEMENT_VOID);
        depth += opens - (token.kind == SL_HTML_END);
        sl_span text = token.kind == SL_HTML_TEXT ? sl_trim(scanner.html, token.raw) : (sl_span){0, 0};
        if (read.first < 0 && text.start < text.end)
            read.first = sl_char_at(scanner.html, text.start);
        read.stands_alone = depth == 0;
    }
    if (sl_html_next(&scanner, &token) && token.kind == SL_HTML_TEXT)
        read.stands_alone &= read_filling(scanner.html, token.raw) != PROSE;
    return read;
}

int32_t sl_html_next_item(sl_builder *builder, sl_html_scanner scanner, GumboTag tag) {
    scanner = within_reach(scanner);
    int32_t end = scanner.at;
    filling between = BLANK;
    sl_html_token next = {0};
    for (int count = 0; count < MOST_TOKENS && between != PROSE && sl_html_next(&scanner, &next); count++) {
        filling more = next.kind == SL_HTML_TEXT ? read_filling(scanner.html, next.raw) : BLANK;
        between = SL_MAX(between, more);
        if (next.kind == SL_HTML_START || next.kind == SL_HTML_END)
            break;
    }
    if (between == PROSE || next.kind != SL_HTML_START || sl_element_traits(next.tag) & ~SL_ELEMENT_STYLE)
        return 0;
    item following = read_item(scanner);
    bool styled = (sl_element_traits(tag) | sl_element_traits(next.tag)) & SL_ELEMENT_STYLE;
    bool links = tag == GUMBO_TAG_A && next.tag == GUMBO_TAG_A;
    bool starts_anew = sl_is_letter(following.first) && !sl_is_lower(following.first);
    bool is_item;
    if (next.raw.start == end) /* they touch */
        is_item = sl_builder_parts_words(builder, sl_html_next_text(scanner), true)
                      ? starts_anew || (following.stands_alone && (!styled || tag == next.tag))
                      : links;
    else if (between == SEPARATOR)
        is_item = following.stands_alone && !styled;
    else
        is_item =
            links ? starts_anew || following.stands_alone : starts_anew && following.stands_alone && !styled;
    return is_item ? next.raw.start : 0;
}
