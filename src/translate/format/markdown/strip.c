/* md4c says where each run of text is, but not where the marks are. An opener stands just before the next
 * text and a closer just after the last; all else between two runs is the blocks' own, and stays as it is. */
#include "translate/format/markdown/markdown.h"

#include "base/numbers.h"
#include "base/status.h"
#include "text/unicode.h"
#include "translate/format/html/elements.h"
#include "translate/format/html/html.h"
#include "translate/format/markdown/extensions.h"
#include "translate/format/markdown/front_matter.h"
#include "translate/format/markdown/parse.h"
#include "translate/format/markdown/put.h"
#include "translate/format/typed/links.h"

#include <strings.h>

enum {
    MOST_OPEN_TAGS = 32
};

typedef enum {
    NO_GAP,
    SOFT_BREAK,
    HARD_EDGE, /* a hard break, or the end of a block */
} gap_kind;

typedef struct {
    MD_SPANTYPE type;
    int32_t start; /* of its opener */
    int opener;    /* a piece */
    int tags;      /* how many were open before it */
    bool is_autolink;
} element;

typedef struct {
    sl_span name;
    int opener;
} open_tag;

typedef struct {
    sl_builder *builder;
    char *copy;
    sl_text text; /* that copy */
    sl_extensions extensions;
    int extension;      /* the first that may be still to come */
    int32_t done, read; /* bytes that are in pieces; bytes that md4c has passed */
    gap_kind gap;
    MD_BLOCKTYPE block; /* the last that was entered or left */
    element open[SL_MARKDOWN_DEEPEST];
    int depth, found; /* how many are open; of those, how many have had their openers found */
    int atom; /* the depth inside the code, autolink or image that will be one piece; 0: none is open */
    bool atom_is_plain;
    open_tag tags[MOST_OPEN_TAGS];
    int tag_count;
    sl_span html;      /* a block or tag whose lines are still coming; empty: none */
    bool html_goes_on; /* on the next line */
} stripper;

static sl_markup_piece *add_until(stripper *s, sl_markup_kind kind, int32_t end) {
    sl_span raw = {s->done, SL_MAX(s->done, end)};
    s->done = raw.end;
    s->read = SL_MAX(s->read, s->done);
    return sl_build_piece(s->builder, kind, raw);
}

/* Not after a heading's "#" or a table's "|". */
static bool could_start_block(const stripper *s, int32_t at) {
    while (at > 0 && sl_is_one_of(s->text.bytes[at - 1], " \t"))
        at--;
    return at == 0 || !sl_is_one_of(s->text.bytes[at - 1], "#|");
}

static bool is_in_table(const stripper *s, int32_t at) {
    sl_spans tables = s->extensions.tables;
    int next = sl_spans_after(tables.spans, tables.count, at);
    return next < tables.count && tables.spans[next].start <= at;
}

static void add_gap(stripper *s, int32_t end) {
    if (s->gap == SOFT_BREAK && is_in_table(s, end))
        s->gap = HARD_EDGE;
    if (s->gap == NO_GAP && end <= s->done)
        return;
    sl_markup_piece *piece = add_until(s, s->gap == SOFT_BREAK ? SL_PIECE_SPACE : SL_PIECE_POINT, end);
    if (s->gap != NO_GAP && could_start_block(s, end))
        piece->role = SL_ROLE_LINE;
    if (s->gap == SOFT_BREAK)
        sl_build_space(s->builder, piece);
    else if (s->gap == HARD_EDGE)
        sl_build_edge(s->builder, piece);
    s->gap = NO_GAP;
}

static const char *marks_of(MD_SPANTYPE type) {
    return type == MD_SPAN_CODE ? "`" : type == MD_SPAN_DEL ? "~" : "*_";
}

static bool is_link(MD_SPANTYPE type) {
    return type == MD_SPAN_A || type == MD_SPAN_IMG;
}

/* How many of its marks it takes; 0: all of the run. */
static int length_of(MD_SPANTYPE type) {
    return type == MD_SPAN_EM ? 1 : type == MD_SPAN_STRONG ? 2 : 0;
}

static int32_t find_opener(const stripper *s, element *opened, int32_t at) {
    const char *bytes = s->text.bytes;
    opened->is_autolink = opened->type == MD_SPAN_A && at > s->read && bytes[at - 1] == '<';
    const char *marks = opened->is_autolink ? "<" : is_link(opened->type) ? "[" : marks_of(opened->type);
    while (at > s->read && !sl_is_one_of(bytes[at - 1], marks))
        at--;
    if (is_link(opened->type) || length_of(opened->type))
        return SL_MAX(s->read, at - (opened->type == MD_SPAN_IMG || opened->type == MD_SPAN_STRONG ? 2 : 1));
    while (at > s->read && sl_is_one_of(bytes[at - 1], marks))
        at--;
    return at;
}

/* Adds all that comes before the text at `at`. */
static void reach(stripper *s, int32_t at) {
    int32_t start = at;
    for (int i = s->depth - 1; i >= s->found; i--)
        start = s->open[i].start = find_opener(s, &s->open[i], start);
    if (!s->atom)
        add_gap(s, start);
    for (; s->found < s->depth; s->found++) {
        element *opened = &s->open[s->found];
        opened->opener = s->builder->markup->piece_count;
        opened->tags = s->tag_count;
        s->atom_is_plain = !s->atom;
        if (!s->atom && (opened->type == MD_SPAN_CODE || opened->type == MD_SPAN_IMG || opened->is_autolink))
            s->atom = s->found + 1;
        if (!s->atom)
            add_until(s, SL_PIECE_OPEN, s->found + 1 < s->depth ? opened[1].start : at)->role =
                is_link(opened->type) ? SL_ROLE_NONE : SL_ROLE_EMPHASIS;
    }
    s->read = SL_MAX(s->read, at);
}

/* A tag that is not closed inside the element that holds it moves by itself. */
static void abandon_tags(stripper *s, int count) {
    for (; s->tag_count > count && !s->builder->failed; s->tag_count--)
        s->builder->markup->pieces[s->tags[s->tag_count - 1].opener].kind = SL_PIECE_POINT;
}

static bool close_tag(stripper *s, const sl_html_token *token) {
    sl_text name = sl_slice(s->text, token->name);
    for (int i = s->tag_count - 1; i >= (s->found ? s->open[s->found - 1].tags : 0); i--) {
        sl_text other = sl_slice(s->text, s->tags[i].name);
        if (other.length != name.length || strncasecmp(other.bytes, name.bytes, name.length) != 0)
            continue;
        abandon_tags(s, i + 1);
        s->tag_count = i;
        sl_build_close(s->builder, s->tags[i].opener, SL_PIECE_CLOSE, s->html);
        s->done = s->html.end;
        return true;
    }
    return false;
}

static void add_tag(stripper *s) {
    sl_html_scanner scanner = {.html = {s->text.bytes, (size_t)s->html.end}, .at = s->html.start};
    sl_html_token token;
    sl_html_next(&scanner, &token);
    unsigned traits = sl_element_traits(token.tag);
    bool is_inline = !(traits & (SL_ELEMENT_BLOCK | SL_ELEMENT_VOID));
    if (token.kind == SL_HTML_END && is_inline && close_tag(s, &token))
        return;
    bool opens =
        token.kind == SL_HTML_START && is_inline && !token.self_closing && s->tag_count < MOST_OPEN_TAGS;
    if (opens)
        s->tags[s->tag_count++] = (open_tag){token.name, s->builder->markup->piece_count};
    sl_markup_piece *piece = add_until(s, opens ? SL_PIECE_OPEN : SL_PIECE_POINT, s->html.end);
    if (token.kind != SL_HTML_TEXT && traits & SL_ELEMENT_BLOCK)
        sl_build_edge(s->builder, piece);
    else if (traits & SL_ELEMENT_DRAWN && sl_is_wordy(sl_char_at(s->text, s->html.end)))
        sl_build_space(s->builder, piece);
    if (token.kind == SL_HTML_START)
        sl_html_add_attributes(s->builder, &token);
}

static void end_html(stripper *s) {
    if (s->html.start < s->html.end && s->block == MD_BLOCK_HTML) {
        add_gap(s, s->html.start);
        int32_t first = sl_skip_set(s->text, s->html.start, " \t");
        /* CommonMark ends these later than HTML does, and they hold no prose. */
        if (!sl_starts_with(s->text, first, "<?") && !sl_starts_with(s->text, first, "<![")) {
            sl_html_add(s->builder, s->html, true);
            s->done = s->html.end;
        }
    } else if (s->html.start < s->html.end && !s->atom) {
        add_tag(s);
    }
    s->read = SL_MAX(s->read, s->html.end);
    s->html = (sl_span){0, 0};
    s->html_goes_on = false;
}

/* The marks of quotations before each line are blanked, so that the HTML can be read in one stretch. */
static void add_html_line(stripper *s, sl_span raw) {
    if (raw.start < 0) {
        s->html_goes_on = s->html.start < s->html.end;
        return;
    }
    if (s->html_goes_on || (s->html.start < s->html.end && s->text.bytes[s->html.end - 1] != '>')) {
        for (int32_t at = s->html.end; at < raw.start; at++)
            s->copy[at] = s->copy[at] == '>' ? ' ' : s->copy[at];
        s->html.end = raw.end;
        s->html_goes_on = false;
        return;
    }
    end_html(s);
    if (s->block != MD_BLOCK_HTML)
        reach(s, raw.start);
    s->html = raw;
    s->atom_is_plain = false;
}

static const sl_extension *next_extension(stripper *s, int32_t at) {
    const sl_extensions *all = &s->extensions;
    while (s->extension < all->count && all->items[s->extension].span.end <= at)
        s->extension++;
    return s->extension < all->count ? &all->items[s->extension] : NULL;
}

static void add_extension(stripper *s, sl_extension_kind kind, sl_span raw) {
    if (kind == SL_EXTENSION_FIXED)
        sl_build_edge(s->builder, sl_build_piece(s->builder, SL_PIECE_POINT, raw));
    else if (kind == SL_EXTENSION_POINT)
        sl_build_piece(s->builder, SL_PIECE_POINT, raw);
    else
        sl_build_kept(s->builder, raw, raw, kind == SL_EXTENSION_ADDRESS ? SL_ROLE_ADDRESS : SL_ROLE_NONE);
}

static void add_prose(stripper *s, sl_span raw) {
    raw.start -= raw.start > s->read && s->text.bytes[raw.start - 1] == '\\';
    raw.start = SL_MAX(raw.start, s->read);
    if (raw.start >= raw.end)
        return;
    reach(s, raw.start);
    s->read = raw.end;
    while (!s->atom && s->done < raw.end) {
        const sl_extension *next = next_extension(s, s->done);
        int32_t start = next ? SL_MIN(SL_MAX(next->span.start, s->done), raw.end) : raw.end;
        sl_build_words(s->builder, (sl_span){s->done, start});
        s->done = start;
        if (next && start < raw.end) {
            s->done = SL_MIN(next->span.end, raw.end);
            add_extension(s, next->kind, (sl_span){start, s->done});
        }
    }
    const sl_extension *inside = s->atom ? next_extension(s, raw.start) : NULL;
    s->atom_is_plain &= !inside || inside->span.start >= raw.end;
}

static void on_text(void *user, MD_TEXTTYPE type, sl_span raw) {
    stripper *s = user;
    const sl_extension *next = raw.start < 0 ? NULL : next_extension(s, raw.start);
    bool is_fixed = next && next->kind == SL_EXTENSION_FIXED && next->span.start <= raw.start;
    if (s->block == MD_BLOCK_CODE || (s->block == MD_BLOCK_HTML && is_fixed && !s->html.end)) {
        s->read = SL_MAX(s->read, raw.end);
    } else if (type == MD_TEXT_HTML || s->block == MD_BLOCK_HTML) {
        add_html_line(s, raw);
    } else if (type == MD_TEXT_SOFTBR || type == MD_TEXT_BR) {
        end_html(s);
        s->atom_is_plain = false;
        if (!s->atom && s->found == s->depth)
            s->gap = SL_MAX(s->gap, type == MD_TEXT_BR ? HARD_EDGE : SOFT_BREAK);
    } else if (raw.start >= 0) {
        end_html(s);
        add_prose(s, raw);
    }
}

static int32_t skip_until(const stripper *s, int32_t at, const char *marks) {
    while (at < (int32_t)s->text.length && !sl_is_one_of(s->text.bytes[at], marks))
        at++;
    return at;
}

/* Where the text of an element that has none would be. */
static int32_t find_empty(const stripper *s, MD_SPANTYPE type) {
    if (!is_link(type))
        return sl_skip_set(s->text, skip_until(s, s->read, marks_of(type)), marks_of(type));
    int32_t at = s->read;
    do
        at = sl_skip_set(s->text, SL_MIN(skip_until(s, at, "[") + 1, (int32_t)s->text.length), " \t\r\n>\\");
    while (at < (int32_t)s->text.length && !sl_starts_with(s->text, at, "](") &&
           !sl_starts_with(s->text, at, "]["));
    return at;
}

typedef struct {
    sl_span raw, title;
    bool is_label; /* the link's text is */
} closer;

static closer find_closer(const stripper *s, const element *closed) {
    bool has_bracket = is_link(closed->type) && !closed->is_autolink;
    const char *marks = closed->is_autolink ? ">" : has_bracket ? "]" : marks_of(closed->type);
    int32_t start = skip_until(s, s->read, marks), length = (int32_t)s->text.length;
    int32_t end = SL_MIN(start + (is_link(closed->type) ? 1 : length_of(closed->type)), length);
    closer found = {.raw = {start, end == start ? sl_skip_set(s->text, start, marks) : end}};
    if (!has_bracket || (found.raw.end = sl_link_destination_end(s->text, end, &found.title)) > end)
        return found;
    found.raw.end = sl_link_label_end(s->text, end);
    found.is_label = found.raw.end <= end + 2;
    return found;
}

static void add_title(stripper *s, sl_span title) {
    if (title.start < title.end &&
        !memchr(s->text.bytes + title.start, '\n', (size_t)(title.end - title.start)))
        sl_build_inset(s->builder, title, sl_markdown_title_notation(s->text.bytes[title.start - 1]));
}

static void add_atom(stripper *s, const element *closed, closer end) {
    sl_builder *builder = s->builder;
    if (closed->type != MD_SPAN_IMG) {
        int32_t start = closed->is_autolink ? s->done + 1 : sl_skip_set(s->text, s->done, "`");
        sl_build_kept(builder, (sl_span){s->done, end.raw.end},
                      (sl_span){SL_MIN(start, end.raw.start), end.raw.start}, SL_ROLE_NONE);
        s->done = end.raw.end;
        return;
    }
    sl_markup_piece *piece = add_until(s, SL_PIECE_POINT, end.raw.end);
    if (sl_is_wordy(sl_char_at(s->text, s->done)))
        sl_build_space(builder, piece);
    if (s->atom_is_plain && !end.is_label && closed->start + 2 < end.raw.start)
        sl_build_inset(builder, (sl_span){closed->start + 2, end.raw.start}, builder->notation);
    add_title(s, end.title);
}

static void close_element(stripper *s) {
    if (s->found < s->depth)
        reach(s, find_empty(s, s->open[s->depth - 1].type));
    const element *closed = &s->open[s->depth - 1];
    closer end = find_closer(s, closed);
    s->read = end.raw.end;
    if (s->atom == s->depth) {
        add_atom(s, closed, end);
        s->atom = 0;
    } else if (!s->atom) {
        abandon_tags(s, closed->tags);
        sl_markup_piece *piece =
            sl_build_close(s->builder, closed->opener, SL_PIECE_CLOSE, (sl_span){s->done, end.raw.end});
        piece->role = end.is_label ? SL_ROLE_LABEL : piece->role;
        add_title(s, end.title);
        s->done = end.raw.end;
        s->gap = NO_GAP;
    }
    s->found = --s->depth;
}

static void on_span(void *user, MD_SPANTYPE type, bool enters) {
    stripper *s = user;
    end_html(s);
    if (enters && s->depth < SL_MARKDOWN_DEEPEST)
        s->open[s->depth++] = (element){.type = type};
    else if (!enters && s->depth > 0)
        close_element(s);
}

static void on_block(void *user, MD_BLOCKTYPE type, bool enters) {
    stripper *s = user;
    end_html(s);
    while (s->depth > 0) /* md4c can leave one open, where marks cross */
        close_element(s);
    abandon_tags(s, 0);
    s->gap = HARD_EDGE;
    s->block = enters ? type : MD_BLOCK_DOC;
    s->builder->notation = &sl_markdown_inline;
    s->builder->silent = s->builder->keeps_lines = false;
}

sl_status sl_markdown_strip(sl_builder *builder, sl_error *error) {
    stripper s = {.builder = builder, .copy = sl_builder_copy_raw(builder)};
    if (!s.copy)
        return sl_no_memory(error);
    s.text = builder->scanned;
    for (size_t at = 0; at < s.text.length; at++) /* md4c would not say where a NUL is */
        s.copy[at] = s.copy[at] ? s.copy[at] : 'x';
    int32_t start = s.done = s.read = sl_front_matter_add(builder);
    SL_TRY(sl_extensions_find(builder, s.copy, start, &s.extensions, error));
    SL_TRY(sl_markdown_parse(builder, start, (sl_markdown_reader){on_block, on_span, on_text}, &s, error));
    s.gap = HARD_EDGE;
    add_gap(&s, (int32_t)s.text.length);
    return SL_OK;
}
