/* One pass over HTML's tokens, in time linear in their length however deep they nest. */
#include "translate/format/html/html.h"

#include "base/numbers.h"
#include "text/unicode.h"
#include "translate/format/html/elements.h"
#include "translate/format/html/menus.h"

#include <ctype.h>
#include <strings.h>

typedef enum {
    TRANSLATED,
    SKIPPED, /* in a block that is not translated */
    KEPT,    /* in an inline element that is not */
    HIDDEN,  /* in one that is no part of its sentence */
} text_mode;

typedef struct {
    sl_span name;
    GumboTag tag;
    int opener;
    int parent;
    int next; /* in its bucket; 0: none */
    text_mode mode;
    bool preformatted;
} element;

enum {
    BUCKETS = 256,
    LONGEST_SEARCH = 64
};

typedef struct {
    sl_builder *builder;
    sl_markup *markup;
    sl_html_scanner scanner;
    bool is_excerpt;   /* an element that it leaves open may be closed further on */
    element *elements; /* every one so far; the first stands for the page */
    int element_count, current;
    int open[BUCKETS];  /* the open elements by name, innermost first */
    int added[BUCKETS]; /* those that were closed before their end tags came */
    GumboTag last_closed;
    int32_t next_item; /* of a menu; the text before it is no prose */
} stripper;

static text_mode mode(const stripper *s) {
    return s->elements[s->current].mode;
}

static void enter(stripper *s, int index) {
    s->current = index;
    s->builder->silent = mode(s) == HIDDEN;
    s->builder->keeps_lines = s->elements[index].preformatted && mode(s) == TRANSLATED;
}

static void write_edge(stripper *s, sl_markup_piece *piece) {
    if (mode(s) >= KEPT)
        sl_build_space(s->builder, piece);
    else
        sl_build_edge(s->builder, piece);
}

/* As in <b>Name</b><span>Smith</span>: a style sheet sets such elements apart. `at` is the place of a start
 * tag or of text, and `next` that of the text. */
static void part_words(stripper *s, int32_t at, int32_t next, bool between_elements) {
    if (mode(s) == TRANSLATED && sl_builder_parts_words(s->builder, next, between_elements))
        sl_build_space(s->builder, sl_build_piece(s->builder, SL_PIECE_SPACE, (sl_span){at, at}));
}

static bool follows_element(const stripper *s) {
    return s->markup->piece_count && s->markup->pieces[s->markup->piece_count - 1].kind == SL_PIECE_CLOSE;
}

static void add_text(stripper *s, sl_span raw) {
    if (follows_element(s) && !(sl_element_traits(s->last_closed) & SL_ELEMENT_STYLE))
        part_words(s, raw.start, raw.start, false);
    /* In an excerpt, a tag that never ends may go on in the next. */
    if (s->is_excerpt && s->scanner.text_until == raw.end && s->scanner.html.bytes[raw.start] == '<')
        write_edge(s, sl_build_piece(s->builder, SL_PIECE_POINT, raw));
    else if (mode(s) == SKIPPED || mode(s) == HIDDEN || raw.start < s->next_item)
        sl_build_piece(s->builder, SL_PIECE_HIDDEN, raw);
    else
        sl_build_words(s->builder, raw);
}

static int bucket_of(const stripper *s, sl_span name) {
    unsigned hash = 0;
    for (int32_t at = name.start; at < name.end; at++)
        hash = hash * 31 + (unsigned)tolower((unsigned char)s->markup->raw.bytes[at]);
    return (int)(hash % BUCKETS);
}

/* The link of `buckets` that leads to an element of that name, or NULL. */
static int *find_element(stripper *s, int *buckets, sl_span name) {
    const char *raw = s->markup->raw.bytes;
    int *link = &buckets[bucket_of(s, name)];
    for (int tried = 0; *link > 0 && tried < LONGEST_SEARCH; tried++, link = &s->elements[*link].next) {
        sl_span other = s->elements[*link].name;
        if (other.end - other.start == name.end - name.start &&
            strncasecmp(raw + other.start, raw + name.start, (size_t)(name.end - name.start)) == 0)
            return link;
    }
    return NULL;
}

/* A footnote's mark or an exponent would spoil the word before it, so the model does not read it. */
static void hide_superscript(stripper *s, int opener) {
    enum {
        MOST_PIECES = 12,
        MOST_BYTES = 12
    };
    sl_builder *builder = s->builder;
    sl_markup_piece *pieces = s->markup->pieces;
    sl_span text = {pieces[opener].plain.end, sl_builder_end(builder)};
    if (s->markup->piece_count - opener > MOST_PIECES || text.end - text.start > MOST_BYTES ||
        text.start <= builder->block_start || sl_has_letter(sl_slice(sl_builder_plain(builder), text)) ||
        (builder->kept.count && builder->kept.spans[builder->kept.count - 1].end > text.start))
        return;
    for (int i = opener + 1; i < s->markup->piece_count; i++) {
        pieces[i].plain = (sl_span){text.start, text.start};
        pieces[i].frozen = false;
        if (pieces[i].kind == SL_PIECE_TEXT)
            pieces[i].kind = SL_PIECE_HIDDEN;
    }
    pieces[opener].frozen = true;
    builder->plain.length = (size_t)text.start;
}

/* An element that is all of its block so far, and that another like it follows. */
static bool ends_menu_item(stripper *s, const element *closed) {
    int32_t start = s->markup->pieces[closed->opener].plain.start;
    if (mode(s) != TRANSLATED || start != s->builder->block_start || start == sl_builder_end(s->builder))
        return false;
    s->next_item = sl_html_next_item(s->builder, s->scanner, closed->tag);
    return s->next_item > 0;
}

static void close_current(stripper *s, sl_markup_kind kind, sl_span raw) {
    if (s->builder->failed)
        return;
    int index = s->current;
    element *closed = &s->elements[index];
    int bucket = bucket_of(s, closed->name);
    s->open[bucket] = closed->next;
    if (kind == SL_PIECE_ADDED) {
        closed->next = s->added[bucket];
        s->added[bucket] = index;
    }
    enter(s, closed->parent);
    s->last_closed = closed->tag;
    sl_markup_piece opener = s->markup->pieces[closed->opener];
    if (!opener.frozen && closed->tag == GUMBO_TAG_SUP && mode(s) == TRANSLATED)
        hide_superscript(s, closed->opener);
    sl_markup_piece *piece = sl_build_close(s->builder, closed->opener, kind, raw);
    if (opener.edge || sl_element_traits(closed->tag) & SL_ELEMENT_BLOCK ||
        (kind == SL_PIECE_CLOSE && raw.start < raw.end && ends_menu_item(s, closed)))
        write_edge(s, piece);
}

static void close_unasked(stripper *s, int32_t at) {
    const element *open = &s->elements[s->current];
    if (s->is_excerpt || sl_element_traits(open->tag) & SL_ELEMENT_OPTIONAL_END)
        close_current(s, SL_PIECE_CLOSE, (sl_span){at, at});
    else
        close_current(s, SL_PIECE_ADDED, open->name);
}

static void add_point(stripper *s, const sl_html_token *token) {
    unsigned traits = sl_element_traits(token->tag);
    sl_markup_piece *piece = sl_build_piece(s->builder, SL_PIECE_POINT, token->raw);
    if (traits & SL_ELEMENT_BLOCK || (token->tag == GUMBO_TAG_INPUT && sl_html_label_follows(s->scanner)))
        write_edge(s, piece);
    else if (traits & SL_ELEMENT_DRAWN &&
             sl_is_wordy(sl_char_at(s->markup->raw, sl_html_next_text(s->scanner))))
        sl_build_space(s->builder, piece);
}

/* An end tag closes what was opened since its start tag. When the end tags of those come, they move back. */
static void add_end_tag(stripper *s, const sl_html_token *token) {
    int *link = find_element(s, s->open, token->name);
    if (link) {
        for (int ended = *link; s->current != ended && !s->builder->failed;)
            close_unasked(s, token->raw.start);
        close_current(s, SL_PIECE_CLOSE, token->raw);
    } else if ((link = find_element(s, s->added, token->name))) {
        sl_markup_piece *pieces = s->markup->pieces,
                        *closer = &pieces[pieces[s->elements[*link].opener].partner];
        closer->kind = SL_PIECE_CLOSE;
        closer->raw = token->raw;
        *link = s->elements[*link].next;
    } else {
        add_point(s, token);
    }
}

static text_mode mode_inside(text_mode outer, const sl_html_token *token) {
    unsigned traits = sl_element_traits(token->tag);
    if (outer == HIDDEN || traits & SL_ELEMENT_HIDDEN)
        return HIDDEN;
    if (outer == KEPT)
        return KEPT;
    if (token->translate == SL_TRANSLATE_YES)
        return TRANSLATED;
    if (outer == SKIPPED || traits & SL_ELEMENT_PREFORMATTED ||
        (token->translate == SL_TRANSLATE_NO && traits & SL_ELEMENT_BLOCK))
        return SKIPPED;
    return token->translate == SL_TRANSLATE_NO || traits & SL_ELEMENT_CODE ? KEPT : TRANSLATED;
}

static bool push_element(stripper *s, element opened) {
    element *elements = sl_grow(&s->builder->scratch, s->elements, s->element_count, sizeof *elements);
    s->builder->failed |= !elements;
    if (!elements)
        return false;
    s->elements = elements;
    elements[s->element_count] = opened;
    enter(s, s->element_count++);
    return true;
}

static void open_element(stripper *s, const sl_html_token *token) {
    text_mode outer = mode(s), inner = mode_inside(outer, token);
    unsigned traits = sl_element_traits(token->tag);
    bool touches_word = sl_is_wordy(sl_char_before(sl_builder_plain(s->builder), sl_builder_end(s->builder)));
    if (touches_word && !(traits & SL_ELEMENT_BLOCK) && (follows_element(s) || !(traits & SL_ELEMENT_STYLE)))
        part_words(s, token->raw.start, sl_html_next_text(s->scanner), follows_element(s));
    int bucket = bucket_of(s, token->name);
    element opened = {token->name,
                      token->tag,
                      s->markup->piece_count,
                      s->current,
                      s->open[bucket],
                      inner,
                      traits & SL_ELEMENT_PREFORMATTED || s->elements[s->current].preformatted};
    sl_markup_piece *piece = sl_build_piece(s->builder, SL_PIECE_OPEN, token->raw);
    piece->frozen = outer < KEPT && inner >= KEPT;
    if (traits & SL_ELEMENT_BLOCK || (outer == SKIPPED && inner == TRANSLATED))
        write_edge(s, piece);
    if (push_element(s, opened))
        s->open[bucket] = s->current;
}

void sl_html_add_attributes(sl_builder *builder, const sl_html_token *token) {
    /* There a title names a style sheet. */
    if (token->translate == SL_TRANSLATE_NO || token->tag == GUMBO_TAG_LINK || token->tag == GUMBO_TAG_STYLE)
        return;
    for (int i = 0; i < token->prose_count; i++)
        sl_build_inset(builder, token->prose[i],
                       sl_html_attribute_notation(builder->scanned.bytes[token->prose[i].start - 1]));
}

static void add_start_tag(stripper *s, const sl_html_token *token) {
    while (!s->builder->failed && sl_element_ends(s->elements[s->current].tag, token->tag))
        close_unasked(s, token->raw.start);
    bool has_prose = mode(s) == TRANSLATED || token->translate == SL_TRANSLATE_YES;
    if (token->kind == SL_HTML_OPAQUE || token->self_closing ||
        sl_element_traits(token->tag) & SL_ELEMENT_VOID)
        add_point(s, token);
    else
        open_element(s, token);
    if (has_prose)
        sl_html_add_attributes(s->builder, token);
}

void sl_html_add(sl_builder *builder, sl_span raw, bool is_excerpt) {
    stripper s = {.builder = builder,
                  .markup = builder->markup,
                  .scanner = {.html = {builder->scanned.bytes, (size_t)raw.end}, .at = raw.start},
                  .is_excerpt = is_excerpt};
    builder->notation = &sl_html_notation;
    if (!push_element(&s, (element){.tag = GUMBO_TAG_UNKNOWN}))
        return;
    for (sl_html_token token; !builder->failed && sl_html_next(&s.scanner, &token);) {
        if (token.kind == SL_HTML_TEXT)
            add_text(&s, token.raw);
        else if (token.kind == SL_HTML_END)
            add_end_tag(&s, &token);
        else
            add_start_tag(&s, &token);
    }
    while (!builder->failed && s.current > 0)
        close_unasked(&s, s.scanner.at);
}

sl_status sl_html_strip(sl_builder *builder, sl_error *error) {
    (void)error; /* any text is HTML */
    sl_html_add(builder, sl_whole(builder->markup->raw), false);
    return SL_OK;
}
