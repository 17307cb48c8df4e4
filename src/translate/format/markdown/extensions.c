#include "translate/format/markdown/extensions.h"

#include "base/numbers.h"
#include "base/status.h"
#include "text/unicode.h"
#include "translate/format/html/elements.h"
#include "translate/format/markdown/parse.h"
#include "translate/format/markdown/templates.h"
#include "translate/format/typed/links.h"
#include "translate/format/typed/maths.h"
#include "translate/guards/patterns.h"

#include <strings.h>

/* What md4c took a byte for. */
typedef enum {
    SYNTAX,
    PROSE,
    CODE,
    TAG,
} reading;

enum {
    LONGEST_ELEMENT = 1024,
    MOST_TOKENS = 32, /* in such an element */
    LONGEST_MARK = 12
};

typedef struct {
    sl_builder *builder;
    sl_text text;
    char *copy;
    uint8_t *readings; /* [text.length + 1] */
    bool in_html_block, in_table;
    sl_extensions *found;
    int32_t bracket; /* the last "[" of this paragraph that could open a link; -1: none */
} finder;

static void note_block(void *user, MD_BLOCKTYPE type, bool enters) {
    ((finder *)user)->in_html_block = enters && type == MD_BLOCK_HTML;
}

static void note_text(void *user, MD_TEXTTYPE type, sl_span raw) {
    finder *f = user;
    reading kind = type == MD_TEXT_CODE || f->in_html_block ? CODE : type == MD_TEXT_HTML ? TAG : PROSE;
    if (raw.start >= 0)
        memset(f->readings + raw.start, (int)kind, (size_t)(raw.end - raw.start));
}

static bool holds(const finder *f, sl_span span, reading kind) {
    return memchr(f->readings + span.start, (int)kind, (size_t)(span.end - span.start));
}

/* Its marks become a punctuation mark that means nothing. Fences and the bars of tables stay as they are. */
static int32_t add(finder *f, sl_extension_kind kind, sl_span span) {
    sl_extensions *found = f->found;
    sl_extension *items = sl_grow(&f->builder->scratch, found->items, found->count, sizeof *items);
    f->builder->failed |= !items;
    if (!items)
        return span.end;
    found->items = items;
    items[found->count++] = (sl_extension){span, kind};
    for (int32_t at = span.start; at < span.end; at++) {
        if (sl_starts_with(f->text, at, "```") || sl_starts_with(f->text, at, "~~~"))
            at = sl_skip_set(f->text, at, "`~") - 1;
        else if (sl_starts_with(f->text, at, "\\|"))
            at++;
        else if (sl_is_one_of(f->copy[at], "*_[]<~`\\&"))
            f->copy[at] = '%';
    }
    return span.end;
}

static bool is_at_line_end(sl_text text, int32_t at) {
    return at == (int32_t)text.length || sl_is_one_of(text.bytes[at], "\r\n");
}

static bool is_on_one_line(sl_text text, sl_span span) {
    return sl_line_end((sl_text){text.bytes, (size_t)span.end}, span.start) == span.end;
}

/* CommonMark reads \[ and \( as brackets, so those must hold something that looks like a formula. */
static int32_t formula(finder *f, int32_t at) {
    sl_span span = {at, sl_maths_end(f->text, at)};
    if (span.end == at)
        return at;
    bool one_line = is_on_one_line(f->text, span), is_githubs = sl_starts_with(f->text, at, "$`");
    if (f->readings[span.end - 1] != PROSE && (one_line || !is_at_line_end(f->text, span.end)))
        return at;
    if (one_line && !is_githubs && (holds(f, span, CODE) || holds(f, span, TAG)) &&
        f->text.bytes[at + 1] != '$')
        return at;
    bool is_escape = sl_starts_with(f->text, at, "\\(") || sl_starts_with(f->text, at, "\\[");
    bool has_signs = span.end - at == 5;
    for (int32_t i = at + 2; i < span.end - 2; i++)
        has_signs |= sl_is_one_of(f->text.bytes[i], "^=+{") ||
                     (f->text.bytes[i] == '\\' && sl_is_letter(sl_char_at(f->text, i + 1)));
    return is_escape && !has_signs ? at : add(f, one_line ? SL_EXTENSION_KEPT : SL_EXTENSION_FIXED, span);
}

/* {{ name }}, {% tag %}, {expression}, [[page]], and a heading's {#id}. */
static int32_t placeholder(finder *f, int32_t at) {
    sl_span span = sl_placeholder_at(f->text, at).span;
    if (span.end == at || f->readings[span.end - 1] != PROSE || !is_on_one_line(f->text, span) ||
        holds(f, span, CODE))
        return at;
    UChar32 second = sl_char_at(f->text, at + 1);
    if (!sl_is_one_of(second, "{%") && holds(f, span, SYNTAX))
        return at;
    bool is_mark = f->text.bytes[at] == '{' && sl_is_one_of(second, "#:.%/");
    bool ends_line = is_at_line_end(f->text, sl_skip_set(f->text, span.end, " \t#"));
    return add(f, !is_mark ? SL_EXTENSION_KEPT : ends_line ? SL_EXTENSION_FIXED : SL_EXTENSION_POINT, span);
}

/* <code>, <kbd>, what is marked translate="no", and a <sup> that holds only a mark. */
static int32_t untranslated_element(finder *f, int32_t at) {
    sl_text line = {f->text.bytes, SL_MIN(f->text.length, (size_t)at + LONGEST_ELEMENT)};
    line.length = (size_t)sl_line_end(line, at);
    int32_t name_end = sl_skip_set(line, at + 1, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ");
    sl_html_scanner scanner = {.html = line, .at = at};
    sl_html_token start, token;
    if (name_end == at + 1 || !sl_html_next(&scanner, &start) || start.kind == SL_HTML_TEXT)
        return at;
    if (start.kind == SL_HTML_OPAQUE) /* a script and the like, to its end tag */
        return start.raw.end < (int32_t)line.length || line.bytes[start.raw.end - 1] == '>'
                   ? add(f, SL_EXTENSION_POINT, start.raw)
                   : at;
    unsigned traits = sl_element_traits(start.tag);
    bool is_kept = start.translate == SL_TRANSLATE_NO || traits & (SL_ELEMENT_CODE | SL_ELEMENT_PREFORMATTED);
    bool is_hidden = start.tag == GUMBO_TAG_SUP || traits & SL_ELEMENT_HIDDEN;
    if ((!is_kept && !is_hidden) || start.self_closing || traits & SL_ELEMENT_VOID)
        return at;
    for (int depth = 1, count = 0; count < MOST_TOKENS && sl_html_next(&scanner, &token); count++) {
        if (start.tag == GUMBO_TAG_SUP && !is_kept && token.kind == SL_HTML_TEXT &&
            (token.raw.end - token.raw.start > LONGEST_MARK || sl_has_letter(sl_slice(line, token.raw))))
            break;
        if (token.kind != SL_HTML_TEXT && token.tag == start.tag)
            depth += token.kind == SL_HTML_END ? -1 : 1;
        if (depth == 0 && f->readings[token.raw.start] == TAG)
            return add(f, is_kept ? SL_EXTENSION_KEPT : SL_EXTENSION_POINT, (sl_span){at, token.raw.end});
    }
    return at;
}

/* Older versions of md4c take no comment that holds "--". */
static int32_t comment(finder *f, int32_t at) {
    if (!sl_starts_with(f->text, at, "<!--"))
        return at;
    const char *close =
        memmem(f->text.bytes + at + 2, SL_MIN(f->text.length - (size_t)at - 2, LONGEST_ELEMENT), "-->", 3);
    sl_span span = {at, close ? (int32_t)(close + 3 - f->text.bytes) : at};
    if (!close || f->readings[span.end - 1] != PROSE || holds(f, span, CODE))
        return at;
    return add(f, is_on_one_line(f->text, span) ? SL_EXTENSION_POINT : SL_EXTENSION_FIXED, span);
}

/* "][label]" becomes "](xxxxx)", so that md4c takes it for a link though this text does not define it. */
static int32_t undefined_reference(finder *f, int32_t at) {
    sl_span label = {at + 1, sl_link_label_end(f->text, at + 1)};
    bool is_open = f->bracket >= 0;
    f->bracket = -1;
    if (!is_open || label.end - label.start <= 2 || f->readings[label.start] != PROSE ||
        f->readings[label.end - 1] != PROSE || f->text.bytes[label.start + 1] == '^' ||
        !is_on_one_line(f->text, label) || memchr(f->text.bytes + at, '|', (size_t)(label.end - at)))
        return at;
    memset(f->copy + label.start, 'x', (size_t)(label.end - label.start));
    f->copy[label.start] = '(';
    f->copy[label.end - 1] = ')';
    return label.end;
}

static int32_t open_bracket(finder *f, int32_t at) {
    int32_t end = sl_footnote_end(f->text, at);
    if (end > at && (f->readings[at] == PROSE || !sl_is_one_of(sl_char_at(f->text, end), "(")) &&
        sl_char_before(f->text, at) != '\\')
        return add(f, SL_EXTENSION_POINT, (sl_span){at, end});
    if (f->readings[at] != PROSE || sl_char_before(f->text, at) == '\\')
        return at;
    if (sl_char_at(f->text, at + 1) == '[' && (end = placeholder(f, at)) > at)
        return end;
    UChar32 before = sl_char_before(f->text, at);
    f->bracket = sl_is_in_word(before) || sl_is_one_of(before, "])") ? -1 : at;
    return at;
}

/* Passes a word. GitHub makes a link of a bare address, so it has to come out whole and apart. */
static int32_t word(finder *f, int32_t at) {
    int32_t end = at;
    while (f->readings[end] == PROSE && !sl_is_ascii_space(f->text.bytes[end]) &&
           !sl_is_one_of(f->text.bytes[end], f->in_table ? "<{$[]|" : "<{$[]"))
        end++;
    for (sl_text text = {f->text.bytes, (size_t)end}; at < end;) {
        bool is_address;
        sl_span span = {at, sl_address_at(text, at, &is_address)};
        sl_text spelled = sl_slice(text, span);
        if (is_address && (memmem(spelled.bytes, spelled.length, "://", 3) ||
                           memchr(spelled.bytes, '@', spelled.length) || sl_starts_with(spelled, 0, "www.")))
            add(f, SL_EXTENSION_ADDRESS, span);
        at = span.end;
    }
    return end;
}

static int32_t read_inline(finder *f, int32_t at) {
    reading kind = f->readings[at];
    char c = f->text.bytes[at];
    if (c == '<' && kind == TAG)
        return untranslated_element(f, at);
    if (c == '[' && kind <= PROSE)
        return open_bracket(f, at);
    if (c == '\\' && (kind == PROSE || (kind == SYNTAX && f->readings[at + 1] == PROSE))) {
        int32_t end = formula(f, at);
        return end > at ? end : at + 1 + (kind == SYNTAX);
    }
    if (kind != PROSE)
        return at;
    if (c == '|' && f->in_table)
        return add(f, SL_EXTENSION_FIXED, (sl_span){at, at + 1});
    if (c == '<')
        return comment(f, at);
    return c == '$'   ? formula(f, at)
           : c == '{' ? placeholder(f, at)
           : c == ']' ? undefined_reference(f, at)
           : at > 0 && f->text.bytes[at - 1] == '<' && f->readings[at - 1] == SYNTAX
               ? sl_skip(f->text, at, sl_is_wordy) /* <https://...>, which md4c knows */
               : word(f, at);
}

/* "[^name]: " becomes a list item's marker, whose lines go on by the same rules. */
static int32_t footnote_definition(finder *f, int32_t at) {
    int32_t end = f->readings[at] <= PROSE ? sl_footnote_end(f->text, at) : at;
    if (end == at || sl_char_at(f->text, end) != ':')
        return at;
    add(f, SL_EXTENSION_FIXED, (sl_span){at, end + 1});
    memset(f->copy + at, 'x', (size_t)(end + 1 - at));
    memcpy(f->copy + at, "-   ",
           4); // NOLINT(bugprone-not-null-terminated-result): it is part of a longer text
    return end + 1;
}

static bool is_delimiter_row(const finder *f, int32_t at) {
    sl_span row = {at, sl_skip_set(f->text, at, "|:- \t")};
    size_t length = (size_t)(row.end - at);
    const char *bar = memchr(f->text.bytes + at, '|', length);
    return bar && f->readings[bar - f->text.bytes] == PROSE && memchr(f->text.bytes + at, '-', length) &&
           is_at_line_end(f->text, row.end);
}

/* GitHub also has tables that interrupt a paragraph, and whose delimiters are shorter than "---". */
static void follow_table(finder *f, int32_t line, int32_t first) {
    sl_spans *tables = &f->found->tables;
    int32_t end = sl_line_end(f->text, first);
    if (!f->in_table && first < end &&
        is_delimiter_row(f, sl_skip_set(f->text, sl_next_line(f->text, end), " \t>"))) {
        f->in_table = sl_spans_add(tables, &f->builder->scratch, (sl_span){line, end});
        f->builder->failed |= !f->in_table;
    }
    f->in_table &= first < end;
    if (f->in_table)
        tables->spans[tables->count - 1].end = end;
}

static int32_t start_line(finder *f, int32_t at) {
    int32_t first = sl_skip_set(f->text, at, " \t>");
    follow_table(f, at, first);
    if (is_at_line_end(f->text, first)) {
        f->bracket = -1;
        return first;
    }
    int32_t end = footnote_definition(f, first);
    if (end > first)
        return end;
    end = f->readings[first] == PROSE ? sl_template_lines_end(f->text, first) : first;
    return end > first ? add(f, SL_EXTENSION_FIXED, (sl_span){first, end}) : first;
}

sl_status sl_extensions_find(sl_builder *builder, char *copy, int32_t start, sl_extensions *found,
                             sl_error *error) {
    sl_text text = builder->markup->raw;
    *found = (sl_extensions){0};
    finder f = {.builder = builder,
                .text = text,
                .copy = copy,
                .readings = SL_NEW(&builder->scratch, uint8_t, text.length + 1),
                .found = found,
                .bracket = -1};
    if (!f.readings)
        return sl_no_memory(error);
    SL_TRY(sl_markdown_parse(builder, start, (sl_markdown_reader){.block = note_block, .text = note_text}, &f,
                             error));
    for (int32_t at = start_line(&f, start); at < (int32_t)text.length && !builder->failed;) {
        int32_t end = sl_is_one_of(text.bytes[at], "\r\n") ? start_line(&f, sl_next_line(text, at))
                                                           : read_inline(&f, at);
        at = SL_MAX(end, at + 1);
    }
    return SL_OK;
}
