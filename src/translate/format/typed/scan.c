#include "translate/format/typed/scan.h"

#include "base/numbers.h"
#include "text/joins.h"
#include "text/unicode.h"
#include "translate/format/typed/links.h"
#include "translate/format/typed/maths.h"
#include "translate/guards/patterns.h"

#include <strings.h>

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

enum {
    MOST_OPEN = 16,
    LONGEST_TAG = 512,
    LONGEST_CODE = 16384,
    LONGEST_RUN = 3
};

typedef struct {
    int find;
    sl_text key; /* its mark or name, which its closer must have too */
} opener;

typedef struct {
    sl_builder *builder;
    sl_text text;
    sl_typed_finds finds;
    opener open[MOST_OPEN];
    int depth;
    bool has_columns; /* it is a program's message, which may be a table or the help for options */
    bool in_option;   /* the line begins with one: "  -v, --verbose" */
} scanner;

static int32_t add(scanner *s, sl_typed_kind kind, sl_span span) {
    sl_typed_find *items = sl_grow(&s->builder->scratch, s->finds.items, s->finds.count, sizeof *items);
    s->builder->failed |= !items;
    if (items) {
        s->finds.items = items;
        items[s->finds.count++] = (sl_typed_find){.span = span, .kind = kind};
        s->finds.has_markup |= kind != SL_TYPED_TEXT;
    }
    return span.end;
}

/* `unclosed` is what it is if nothing closes it. */
static int32_t add_opener(scanner *s, sl_span span, sl_text key, sl_typed_kind unclosed) {
    if (s->depth < MOST_OPEN)
        s->open[s->depth++] = (opener){s->finds.count, key};
    return add(s, unclosed, span);
}

/* The depth of the innermost opener with that key, or -1. */
static int find_opener(const scanner *s, sl_text key) {
    int depth = s->depth - 1;
    while (depth >= 0 && (s->open[depth].key.length != key.length ||
                          strncasecmp(s->open[depth].key.bytes, key.bytes, key.length) != 0))
        depth--;
    return depth;
}

static int32_t add_closer(scanner *s, int depth, sl_span span, sl_markup_role role) {
    add(s, SL_TYPED_CLOSE, span);
    s->depth = depth;
    if (s->builder->failed)
        return span.end;
    sl_typed_find *opening = &s->finds.items[s->open[depth].find];
    opening->kind = SL_TYPED_OPEN;
    opening->role = role;
    s->finds.items[s->finds.count - 1].opener = s->open[depth].find;
    return span.end;
}

/* Past the `close` that ends what starts at `at`, on the same line; `at` when there is none. */
static int32_t enclosed(sl_text text, int32_t at, char close) {
    for (int32_t i = at + 1; i < (int32_t)text.length && i - at < LONGEST_TAG; i++) {
        if (text.bytes[i] == close)
            return i + 1;
        if (text.bytes[i] == text.bytes[at] || text.bytes[i] == '\n')
            break;
    }
    return at;
}

/* The character before `at`, where a subtitle's break counts as a space. */
static UChar32 read_before(const scanner *s, int32_t at) {
    const sl_typed_find *last = s->finds.count ? &s->finds.items[s->finds.count - 1] : NULL;
    return last && last->kind == SL_TYPED_BREAK && last->span.end == at ? ' ' : sl_char_before(s->text, at);
}

/* Unlike Markdown, it takes no mark inside a word, so that 2*3*4 and file*.txt stay text. */
static int32_t emphasis(scanner *s, int32_t at) {
    sl_text text = s->text;
    sl_span run = {at, sl_skip_set(text, at, (char[]){text.bytes[at], 0})};
    sl_text mark = sl_slice(text, run);
    UChar32 before = read_before(s, at), after = sl_char_at(text, run.end);
    if (mark.length > LONGEST_RUN || before == '\\' || (mark.bytes[0] == '~' && mark.length != 2))
        return run.end;
    int depth = find_opener(s, mark);
    if (depth >= 0 && !sl_is_space(before) && !sl_is_in_word(after))
        return add_closer(s, depth, run, SL_ROLE_EMPHASIS);
    bool is_pattern = mark.length == 1 && after == '.'; /* *.txt */
    if (after >= 0 && !sl_is_space(after) && !sl_is_one_of(after, ",;:)/") && !is_pattern &&
        !sl_is_in_word(before) && !sl_is_one_of(before, "./)")) {
        s->depth = depth >= 0 ? depth : s->depth; /* the earlier one was no opener after all */
        return add_opener(s, run, mark, SL_TYPED_TEXT);
    }
    return run.end;
}

/* Past the [/name] that closes a tag which ends at `at`; -1 if another [name] comes first. */
static int32_t bbcode_end(sl_text text, sl_text name, int32_t at) {
    for (int32_t limit = (int32_t)SL_MIN(text.length, (size_t)at + LONGEST_CODE); at < limit; at++) {
        if (text.bytes[at] != '[')
            continue;
        bool closes = sl_char_at(text, at + 1) == '/';
        size_t start = (size_t)at + 1 + closes, end = start + name.length;
        if (end < text.length && strncasecmp(text.bytes + start, name.bytes, name.length) == 0 &&
            sl_is_one_of(text.bytes[end], "]="))
            return closes ? (int32_t)end + 1 : -1;
    }
    return -1;
}

static int32_t bbcode(scanner *s, int32_t at) {
    sl_text text = s->text;
    bool closes = sl_char_at(text, at + 1) == '/';
    sl_span tag = {at, enclosed(text, at, ']')};
    int32_t start = at + 1 + closes, end = sl_skip_set(text, start, LETTERS);
    end = end > start ? sl_skip_set(text, end, "0123456789") : start + (sl_char_at(text, start) == '*');
    sl_text name = sl_slice(text, (sl_span){start, end});
    bool is_bare = tag.end == end + 1;
    if (tag.end == at || !name.length || sl_char_at(text, tag.end) == '(' ||
        !(is_bare || (!closes && memchr(text.bytes + end, '=', (size_t)(tag.end - end)) &&
                      sl_is_one_of(text.bytes[end], "= "))))
        return at;
    if (sl_is_listed(name, " * list quote center left right table tr td th li ul ol hr br "))
        return closes || !is_bare || sl_is_listed(name, " * hr br ") || bbcode_end(text, name, tag.end) >= 0
                   ? add(s, SL_TYPED_EDGE, tag)
                   : at;
    bool is_literal = sl_is_listed(name, " code pre php img youtube video noparse ") ||
                      (is_bare && sl_is_listed(name, " url email "));
    bool is_known = is_literal || sl_is_listed(name, " b i u s sub sup color size font url email spoiler ");
    if (closes && find_opener(s, name) >= 0)
        return add_closer(s, find_opener(s, name), tag, SL_ROLE_NONE);
    if (closes)
        return is_known ? add(s, SL_TYPED_POINT, tag) : at;
    int32_t closer_end = is_known ? bbcode_end(text, name, tag.end) : -1;
    if (is_literal && closer_end >= 0)
        return add(s, SL_TYPED_KEPT, (sl_span){at, closer_end});
    bool is_certain = closer_end >= 0 || (is_known && !is_bare);
    return add_opener(s, tag, name, is_certain ? SL_TYPED_POINT : SL_TYPED_TEXT);
}

static int32_t open_bracket(scanner *s, int32_t at) {
    int32_t end = sl_footnote_end(s->text, at);
    /* Not a pattern such as [^a-z], which stands by itself. */
    if (end > at && at > 0 && !sl_is_space(sl_char_before(s->text, at)) &&
        sl_skip(s->text, at + 2, sl_is_wordy) == end - 1)
        return add(s, SL_TYPED_POINT, (sl_span){at, end});
    if ((end = bbcode(s, at)) > at)
        return end;
    if (sl_is_in_word(read_before(s, at)) || sl_is_one_of(sl_char_before(s->text, at), "])"))
        return at + 1; /* an index */
    return add_opener(s, (sl_span){at, at + 1}, SL_TEXT("["), SL_TYPED_TEXT);
}

/* Only an address makes it a link: "[sic](as he wrote)" is prose. */
static int32_t close_bracket(scanner *s, int32_t at) {
    int depth = find_opener(s, SL_TEXT("["));
    if (depth < 0 || s->builder->failed)
        return at + 1;
    sl_span title, inside = {s->finds.items[s->open[depth].find].span.end, at};
    int32_t end = sl_link_destination_end(s->text, at + 1, &title);
    /* "[draft][urgent] Report" has two tags, so a label needs text of several words. */
    if (end == at + 1 && memchr(s->text.bytes + inside.start, ' ', (size_t)(at - inside.start)))
        end = sl_link_label_end(s->text, at + 1);
    if (end > at + 1 && inside.start < at && !memchr(s->text.bytes + at, '\n', (size_t)(end - at)))
        return add_closer(s, depth, (sl_span){at, end}, SL_ROLE_NONE);
    s->depth = depth;
    return at + 1;
}

/* "go\Nbefore" has a break, and "App\Network" and "\Nu" have none. */
static bool is_subtitle_break(scanner *s, int32_t at) {
    if (!sl_starts_with(s->text, at, "\\N") || sl_char_before(s->text, at) == '\\')
        return false;
    if (!sl_is_lower(sl_char_at(s->text, at + 2)))
        return true;
    sl_text next = sl_slice(s->text, (sl_span){at + 2, sl_skip(s->text, at + 2, sl_is_in_word)});
    if (sl_char_at(s->text, at + 2 + (int32_t)next.length) == '\\' &&
        sl_char_at(s->text, at + 3 + (int32_t)next.length) != 'N')
        return false;
    sl_join join = sl_join_of(s->builder->options.vocabulary, SL_TEXT("N"), next, s->builder->arena->budget);
    s->builder->failed |= join.failed;
    /* "\Nor" and "\Nit" could be either; the word before then decides. */
    return !join.is_as_short || (join.is_one_word && join.is_right_word &&
                                 !sl_is_upper(sl_char_at(s->text, sl_skip_back(s->text, at, sl_is_in_word))));
}

/* \emph{...} holds prose. What other commands take, as \cite{...} and \ref{...} do, is none. */
static int32_t tex_command(scanner *s, int32_t at) {
    sl_text text = s->text;
    int32_t end = sl_skip_set(text, at + 1, LETTERS);
    sl_text name = sl_slice(text, (sl_span){at + 1, end});
    end += sl_char_at(text, end) == '*';
    if (name.length < 2 || !sl_is_one_of(sl_char_at(text, end), "{[") ||
        (sl_is_one_of(name.bytes[0], "nrt") && sl_is_upper(name.bytes[1])))
        return at;
    if (text.bytes[end] == '{' &&
        sl_is_listed(name, " emph textbf textit textsl textsc textsf textrm underline mbox title chapter "
                           "section subsection subsubsection paragraph caption "))
        return add_opener(s, (sl_span){at, end + 1}, SL_TEXT("{"), SL_TYPED_POINT);
    int32_t arguments = end;
    for (int32_t next; sl_is_one_of(sl_char_at(text, end), "{["); end = next) {
        next = text.bytes[end] == '[' ? enclosed(text, end, ']') : sl_placeholder_at(text, end).span.end;
        if (next == end)
            break;
    }
    bool is_unseen = sl_is_listed(name, " label index vspace hspace ");
    bool is_edge = sl_is_listed(name, " begin end ");
    return end == arguments ? at
                            : add(s,
                                  is_edge     ? SL_TYPED_EDGE
                                  : is_unseen ? SL_TYPED_POINT
                                              : SL_TYPED_KEPT,
                                  (sl_span){at, end});
}

static int32_t formula(scanner *s, int32_t at) {
    int32_t end = sl_maths_end(s->text, at);
    return end > at ? add(s, SL_TYPED_KEPT, (sl_span){at, end}) : at;
}

static int32_t backslash(scanner *s, int32_t at) {
    if (is_subtitle_break(s, at))
        return add(s, SL_TYPED_BREAK, (sl_span){at, at + 2});
    int32_t end = formula(s, at);
    return end > at ? end : tex_command(s, at);
}

/* A subtitle's {\i1} or {\an8}. */
static int32_t override_tag(scanner *s, int32_t at) {
    int32_t end = sl_char_at(s->text, at + 1) == '\\' ? enclosed(s->text, at, '}') : at;
    return end > at && !memchr(s->text.bytes + at, ' ', (size_t)(end - at))
               ? add(s, SL_TYPED_POINT, (sl_span){at, end})
               : at;
}

/* Passes a word, or something that the guards will carry whole. A mark at its end may close emphasis. */
static int32_t pass_word(scanner *s, int32_t at) {
    sl_text text = s->text;
    int32_t end = sl_placeholder_at(text, at).span.end;
    if (end > at)
        return end;
    bool is_address;
    end = sl_address_at(text, at, &is_address);
    const char *first = memchr(text.bytes + at + 1, '\\', (size_t)SL_MAX(end - at - 1, 0));
    int32_t escape = first ? (int32_t)(first - text.bytes) : end;
    bool is_path = text.bytes[at] == '\\' || (escape == at + 2 && text.bytes[at + 1] == ':');
    if (first && !is_path && (is_subtitle_break(s, escape) || sl_char_at(text, end) == '{'))
        return escape;
    while (end > at + 1 && sl_is_one_of(text.bytes[end - 1], ".:-"))
        end--;
    for (int count = 0;
         count < LONGEST_RUN && s->depth > 0 && end > at + 1 && sl_is_one_of(text.bytes[end - 1], "_~");
         count++)
        end--;
    return end;
}

/* __init__ and _private_name are names, and __Note__ is none. */
static bool is_name(sl_text text, int32_t at) {
    int32_t start = sl_skip_set(text, at, "_"), end = sl_skip(text, start, sl_is_in_word);
    if (end == start || sl_char_at(text, end) != '_')
        return false;
    bool has_capital = sl_is_upper(sl_char_at(text, start)) && sl_is_lower(sl_char_before(text, end));
    return (start - at > 1 && !has_capital) || sl_is_in_word(sl_char_at(text, sl_skip_set(text, end, "_")));
}

static bool starts_option(sl_text text, int32_t line) {
    int32_t dash = sl_skip_set(text, line, " \t"), name = sl_skip_set(text, dash, "-");
    return name > dash && sl_is_wordy(sl_char_at(text, name));
}

/* A gap between columns ends a sentence, and so keeps its width. */
static int32_t spaces(scanner *s, int32_t at) {
    sl_span gap = {at, sl_skip_set(s->text, at, " ")};
    UChar32 before = sl_char_before(s->text, at), after = sl_char_at(s->text, gap.end);
    int width = gap.end - gap.start;
    if (!s->has_columns || before < 0 || sl_is_space(before) || after < 0 || sl_is_space(after) ||
        !(s->in_option ? width >= 2 : width >= 3 && !sl_is_lower(after)))
        return gap.end;
    s->in_option &= after == '-';
    s->depth = 0;
    return add(s, SL_TYPED_EDGE, gap);
}

static int32_t read_markup(scanner *s, int32_t at) {
    switch (s->text.bytes[at]) {
    case ' ':
        return spaces(s, at);
    case '_':
        return is_name(s->text, at) && !sl_is_wordy(sl_char_before(s->text, at)) ? at : emphasis(s, at);
    case '~':
        return sl_char_at(s->text, at + 1) == '~' ? emphasis(s, at) : at;
    case '*':
        return emphasis(s, at);
    case '[':
        return sl_char_at(s->text, at + 1) == '[' ? at : open_bracket(s, at);
    case ']':
        return close_bracket(s, at);
    case '$':
        return formula(s, at);
    case '\\':
        return backslash(s, at);
    case '{':
        return override_tag(s, at);
    case '}':
        return find_opener(s, SL_TEXT("{")) < 0
                   ? at
                   : add_closer(s, find_opener(s, SL_TEXT("{")), (sl_span){at, at + 1}, SL_ROLE_NONE);
    case '\n':
        s->in_option = starts_option(s->text, at + 1);
        if (!s->builder->options.wrapped ||
            sl_char_at(s->text, sl_skip_set(s->text, at + 1, " \t\r")) == '\n')
            s->depth = 0;
        return at + 1;
    default:
        return at;
    }
}

sl_typed_finds sl_typed_scan(sl_builder *builder, sl_span within) {
    scanner s = {.builder = builder, .text = {builder->scanned.bytes, (size_t)within.end}};
    s.has_columns = builder->options.format == SL_FORMAT_MESSAGE && within.start == 0 &&
                    (size_t)within.end == builder->markup->raw.length;
    s.in_option = starts_option(s.text, within.start);
    bool may_have_markup = s.has_columns && builder->options.typed;
    for (int32_t at = within.start; builder->options.typed && at < within.end && !may_have_markup; at++)
        may_have_markup = sl_is_one_of(s.text.bytes[at], "*_~[$\\");
    for (int32_t at = within.start; may_have_markup && at < within.end && !builder->failed;) {
        int32_t end = read_markup(&s, at);
        at = end > at ? end : pass_word(&s, at);
    }
    return builder->failed ? (sl_typed_finds){0} : s.finds;
}
