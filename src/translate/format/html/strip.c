/* One pass over HTML's tokens, in time linear in their length however deep they nest. */
#include "translate/format/html/html.h"

#include "base/buffer.h"
#include "base/numbers.h"
#include "base/status.h"
#include "text/spans.h"
#include "text/unicode.h"
#include "translate/format/html/elements.h"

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
    sl_markup *markup;
    sl_arena *arena;
    sl_buffer plain;
    sl_spans blocks, kept;
    int32_t block_start;
    element *elements; /* every one so far; the first stands for the page */
    int element_count, current;
    int open[BUCKETS];     /* the open elements by name, innermost first */
    int added[BUCKETS];    /* those that were closed before their end tags came */
    sl_markup_piece spare; /* written in place of a piece once memory has run out */
    bool failed;
} stripper;

static int32_t plain_end(const stripper *s) {
    return (int32_t)s->plain.length;
}

static sl_text plain_text(const stripper *s) {
    return (sl_text){s->plain.bytes, s->plain.length};
}

static text_mode mode(const stripper *s) {
    return s->elements[s->current].mode;
}

static sl_markup_piece *add_piece(stripper *s, sl_markup_kind kind, sl_span raw) {
    sl_markup *markup = s->markup;
    sl_markup_piece *pieces = sl_grow(s->arena, markup->pieces, markup->piece_count, sizeof *pieces);
    if (!pieces) {
        s->failed = true;
        return &s->spare;
    }
    markup->pieces = pieces;
    pieces[markup->piece_count] =
        (sl_markup_piece){raw, {plain_end(s), plain_end(s)}, -1, kind, false, false};
    return &pieces[markup->piece_count++];
}

static void write_plain(stripper *s, sl_markup_piece *piece, sl_text text) {
    s->failed |= !sl_buffer_append(&s->plain, text.bytes, text.length);
    piece->plain.end = plain_end(s);
}

static void write_space(stripper *s, sl_markup_piece *piece) {
    if (mode(s) != HIDDEN && plain_end(s) > s->block_start && s->plain.bytes[plain_end(s) - 1] != ' ')
        write_plain(s, piece, (sl_text){" ", 1});
}

static bool close_block(stripper *s) {
    sl_span block = {s->block_start, plain_end(s)};
    if (block.start == block.end)
        return false;
    block.end -= s->plain.bytes[block.end - 1] == ' ';
    s->failed |= !sl_spans_add(&s->blocks, s->arena, block);
    return true;
}

static void write_edge(stripper *s, sl_markup_piece *piece) {
    if (mode(s) >= KEPT) {
        write_space(s, piece);
        return;
    }
    piece->edge = true;
    if (close_block(s))
        write_plain(s, piece, (sl_text){"\n\n", 2});
    s->block_start = plain_end(s);
}

static int32_t add_spaces(stripper *s, sl_span rest) {
    const char *raw = s->markup->raw.bytes;
    int32_t end = rest.start;
    bool new_line = false;
    for (; end < rest.end && sl_html_is_space(raw[end]); end++)
        new_line |= raw[end] == '\n' || raw[end] == '\r';
    sl_markup_piece *piece = add_piece(s, SL_PIECE_SPACE, (sl_span){rest.start, end});
    if (new_line && s->elements[s->current].preformatted)
        write_edge(s, piece);
    else
        write_space(s, piece);
    return end;
}

/* Takes words, and the single spaces between them. */
static int32_t add_words(stripper *s, sl_span rest) {
    const char *raw = s->markup->raw.bytes;
    sl_span run = {rest.start, rest.start + 1};
    for (int32_t at = run.end; at < rest.end && raw[at] != '&'; at++) {
        if (!sl_html_is_space(raw[at]))
            run.end = at + 1;
        else if (raw[at] != ' ' || at > run.end)
            break;
    }
    write_plain(s, add_piece(s, SL_PIECE_TEXT, run), sl_slice(s->markup->raw, run));
    return run.end;
}

static int32_t add_reference(stripper *s, sl_span rest) {
    sl_html_reference reference = sl_html_decode(sl_slice(s->markup->raw, rest));
    if (reference.raw_length == 0)
        return add_words(s, rest);
    sl_span raw = {rest.start, rest.start + reference.raw_length};
    if (sl_html_is_space(reference.bytes[0]))
        write_space(s, add_piece(s, SL_PIECE_SPACE, raw));
    else
        write_plain(s, add_piece(s, SL_PIECE_REFERENCE, raw),
                    (sl_text){reference.bytes, (size_t)reference.length});
    return raw.end;
}

static void add_text(stripper *s, sl_span rest) {
    if (mode(s) == SKIPPED || mode(s) == HIDDEN) {
        add_piece(s, SL_PIECE_SPACE, rest);
        return;
    }
    while (rest.start < rest.end && !s->failed) {
        char c = s->markup->raw.bytes[rest.start];
        rest.start = sl_html_is_space(c) ? add_spaces(s, rest)
                     : c == '&'          ? add_reference(s, rest)
                                         : add_words(s, rest);
    }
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

static void note_kept(stripper *s, int opener) {
    sl_markup *markup = s->markup;
    sl_span text = sl_trim(plain_text(s), (sl_span){markup->pieces[opener].plain.end, plain_end(s)});
    if (text.start == text.end)
        return;
    int32_t *openers = sl_grow(s->arena, markup->kept_openers, s->kept.count, sizeof *openers);
    if (openers) {
        markup->kept_openers = openers;
        openers[s->kept.count] = opener;
    }
    s->failed |= !openers || !sl_spans_add(&s->kept, s->arena, text);
}

/* A footnote's mark or an exponent would spoil the word before it, so the model does not read it. */
static void hide_superscript(stripper *s, int opener) {
    enum {
        MOST_PIECES = 12,
        MOST_BYTES = 12
    };
    sl_markup_piece *pieces = s->markup->pieces;
    sl_span text = {pieces[opener].plain.end, plain_end(s)};
    if (s->markup->piece_count - opener > MOST_PIECES || text.end - text.start > MOST_BYTES ||
        text.start <= s->block_start || sl_has_letter(sl_slice(plain_text(s), text)) ||
        (s->kept.count && s->kept.spans[s->kept.count - 1].end > text.start))
        return;
    for (int i = opener + 1; i < s->markup->piece_count; i++) {
        pieces[i].plain = (sl_span){text.start, text.start};
        pieces[i].frozen = false;
        if (pieces[i].kind == SL_PIECE_TEXT)
            pieces[i].kind = SL_PIECE_SPACE;
    }
    pieces[opener].frozen = true;
    s->plain.length = (size_t)text.start;
}

static void close_current(stripper *s, sl_markup_kind kind, sl_span raw) {
    int index = s->current;
    element *closed = &s->elements[index];
    int bucket = bucket_of(s, closed->name), closer = s->markup->piece_count;
    s->open[bucket] = closed->next;
    if (kind == SL_PIECE_ADDED) {
        closed->next = s->added[bucket];
        s->added[bucket] = index;
    }
    s->current = closed->parent;
    sl_markup_piece opener = s->markup->pieces[closed->opener];
    if (opener.frozen)
        note_kept(s, closed->opener);
    else if (closed->tag == GUMBO_TAG_SUP && mode(s) == TRANSLATED)
        hide_superscript(s, closed->opener);
    s->markup->pieces[closed->opener].partner = closer;
    sl_markup_piece *piece = add_piece(s, kind, raw);
    piece->partner = closed->opener;
    if (opener.edge || sl_element_traits(closed->tag) & SL_ELEMENT_BLOCK)
        write_edge(s, piece);
}

static void close_unasked(stripper *s, int32_t at) {
    const element *open = &s->elements[s->current];
    if (sl_element_traits(open->tag) & SL_ELEMENT_OPTIONAL_END)
        close_current(s, SL_PIECE_CLOSE, (sl_span){at, at});
    else
        close_current(s, SL_PIECE_ADDED, open->name);
}

static void add_point(stripper *s, const sl_html_token *token) {
    unsigned traits = sl_element_traits(token->tag);
    sl_markup_piece *piece = add_piece(s, SL_PIECE_POINT, token->raw);
    if (traits & SL_ELEMENT_BLOCK)
        write_edge(s, piece);
    else if (traits & SL_ELEMENT_DRAWN && sl_is_wordy(sl_char_at(s->markup->raw, token->raw.end)))
        write_space(s, piece);
}

/* An end tag closes what was opened since its start tag. When the end tags of those come, they move back. */
static void add_end_tag(stripper *s, const sl_html_token *token) {
    int *link = find_element(s, s->open, token->name);
    if (link) {
        for (int ended = *link; s->current != ended && !s->failed;)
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
    if (outer == SKIPPED || (token->translate == SL_TRANSLATE_NO && traits & SL_ELEMENT_BLOCK))
        return SKIPPED;
    return token->translate == SL_TRANSLATE_NO || traits & SL_ELEMENT_CODE ? KEPT : TRANSLATED;
}

/* As in <a>Home</a><a>About</a>: a style sheet sets such elements apart. */
static bool starts_new_label(const stripper *s, const sl_html_token *token) {
    const sl_markup *markup = s->markup;
    return markup->piece_count > 0 && markup->pieces[markup->piece_count - 1].kind == SL_PIECE_CLOSE &&
           u_islower(sl_char_before(plain_text(s), plain_end(s))) &&
           u_isupper(sl_char_at(markup->raw, token->raw.end));
}

/* The first character near `at` that is neither white space nor in a tag. */
static UChar32 next_shown(sl_text raw, int32_t at) {
    enum {
        NEAR = 512
    };
    bool in_tag = false;
    for (int32_t end = (int32_t)SL_MIN(raw.length, (size_t)at + NEAR); at < end; at++) {
        char c = raw.bytes[at];
        if (!in_tag && c != '<' && !sl_html_is_space(c))
            return sl_char_at(raw, at);
        in_tag = c == '<' || (in_tag && c != '>');
    }
    return -1;
}

/* A menu: a link that is all of its block so far, white space, and a link that begins with a capital. */
static bool starts_next_link(const stripper *s, const sl_html_token *token) {
    const sl_markup_piece *pieces = s->markup->pieces;
    int last = s->markup->piece_count - 1;
    if (token->tag != GUMBO_TAG_A || last < 1 || pieces[last].kind != SL_PIECE_SPACE ||
        pieces[last - 1].kind != SL_PIECE_CLOSE || !sl_is_upper(next_shown(s->markup->raw, token->raw.end)))
        return false;
    const sl_markup_piece *opener = &pieces[pieces[last - 1].partner];
    const char *name = s->markup->raw.bytes + opener->raw.start + 1;
    return opener->plain.start == s->block_start && tolower((unsigned char)name[0]) == 'a' &&
           !isalnum((unsigned char)name[1]);
}

static bool push_element(stripper *s, element opened) {
    element *elements = sl_grow(s->arena, s->elements, s->element_count, sizeof *elements);
    if (!elements)
        return false;
    s->elements = elements;
    s->current = s->element_count++;
    elements[s->current] = opened;
    return true;
}

static void open_element(stripper *s, const sl_html_token *token) {
    text_mode outer = mode(s), inner = mode_inside(outer, token);
    if (starts_new_label(s, token) || starts_next_link(s, token))
        write_edge(s, add_piece(s, SL_PIECE_SPACE, (sl_span){token->raw.start, token->raw.start}));
    int bucket = bucket_of(s, token->name);
    element opened = {token->name,
                      token->tag,
                      s->markup->piece_count,
                      s->current,
                      s->open[bucket],
                      inner,
                      token->tag == GUMBO_TAG_PRE || s->elements[s->current].preformatted};
    sl_markup_piece *piece = add_piece(s, SL_PIECE_OPEN, token->raw);
    piece->frozen = outer < KEPT && inner >= KEPT;
    if (sl_element_traits(token->tag) & SL_ELEMENT_BLOCK || (outer == SKIPPED && inner == TRANSLATED))
        write_edge(s, piece);
    s->failed |= !push_element(s, opened);
    s->open[bucket] = s->current;
}

static void add_start_tag(stripper *s, const sl_html_token *token) {
    while (!s->failed && sl_element_ends(s->elements[s->current].tag, token->tag))
        close_unasked(s, token->raw.start);
    if (token->self_closing || sl_element_traits(token->tag) & SL_ELEMENT_VOID)
        add_point(s, token);
    else
        open_element(s, token);
}

static void add_tokens(stripper *s) {
    sl_html_scanner scanner = {.html = s->markup->raw};
    for (sl_html_token token; !s->failed && sl_html_next(&scanner, &token);) {
        if (token.kind == SL_HTML_TEXT)
            add_text(s, token.raw);
        else if (token.kind == SL_HTML_START)
            add_start_tag(s, &token);
        else if (token.kind == SL_HTML_END)
            add_end_tag(s, &token);
        else
            add_point(s, &token);
    }
    while (!s->failed && s->current > 0)
        close_unasked(s, scanner.at);
    close_block(s);
}

sl_status sl_html_strip(sl_markup *markup, sl_arena *arena, sl_error *error) {
    stripper s = {.markup = markup, .arena = arena, .plain.budget = arena->budget};
    if (!push_element(&s, (element){.tag = GUMBO_TAG_UNKNOWN}) || !sl_buffer_puts(&s.plain, ""))
        return sl_no_memory(error);
    add_tokens(&s);
    markup->text = (sl_text){sl_arena_copy(arena, s.plain.bytes, s.plain.length), s.plain.length};
    sl_buffer_free(&s.plain);
    markup->blocks = s.blocks.spans, markup->block_count = s.blocks.count;
    markup->kept = s.kept.spans, markup->kept_count = s.kept.count;
    return s.failed || !markup->text.bytes ? sl_no_memory(error) : SL_OK;
}
