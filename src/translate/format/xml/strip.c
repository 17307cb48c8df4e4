/* XML does not say which elements stand inside sentences. Those of XLIFF that do are known by name; any other
 * does if it stands among text, unless HTML or DocBook has a block of that name. */
#include "translate/format/xml/xml.h"

#include "base/status.h"
#include "text/unicode.h"
#include "translate/format/html/elements.h"
#include "translate/format/html/html.h"
#include "translate/format/xml/parse.h"

typedef enum {
    TRANSLATED,
    SKIPPED, /* in a block that is not translated */
} text_mode;

enum {
    MOST_CODES = 32
};

/* One of XLIFF's codes that opens a stretch, as <bpt> does. */
typedef struct {
    int piece, depth;
    uint32_t key;
} code;

typedef struct {
    int opener;
    text_mode mode;
    bool is_block, is_mixed, keeps_lines, is_styling;
} element;

typedef struct {
    sl_builder *builder;
    sl_xml_content content;
    int next;     /* token */
    int32_t done; /* byte */
    element open[SL_XML_DEEPEST + 1];
    int depth;
    code codes[MOST_CODES];
    int code_count;
} stripper;

static sl_reference read_reference(sl_text text) {
    const char *end = memchr(text.bytes, ';', text.length);
    if (!end)
        return (sl_reference){0};
    text.length = (size_t)(end + 1 - text.bytes);
    sl_text name = {text.bytes + 1, text.length - 2};
    bool is_known =
        text.bytes[1] == '#' || (sl_is_listed(name, " lt gt amp quot apos ") && text.bytes[1] >= 'a');
    sl_reference reference = is_known ? sl_html_decode(text) : (sl_reference){0};
    return reference.raw_length == (int)text.length ? reference
                                                    : (sl_reference){.raw_length = (int)text.length};
}

static bool is_forbidden(sl_text character) {
    return sl_char_at(character, 0) == 0xfffe || sl_char_at(character, 0) == 0xffff;
}

static void put_character(const sl_pen *pen, sl_text character) {
    sl_html_put_character(pen, is_forbidden(character) ? SL_TEXT("\ufffd") : character);
}

/* "]]>" would end the section, so another begins inside it. */
static void put_in_cdata(const sl_pen *pen, sl_text character) {
    if (character.bytes[0] == '>' && (!pen->out->length || pen->out->bytes[pen->out->length - 1] == ']'))
        sl_buffer_puts(pen->out, "]]><![CDATA[");
    sl_put_text(pen->out, is_forbidden(character) ? SL_TEXT("\ufffd") : character);
}

static const sl_notation in_xml = {"&", read_reference, .put_character = put_character},
                         in_cdata = {.put_character = put_in_cdata};

static sl_text name_of(const stripper *s, const sl_xml_token *token) {
    return sl_slice(s->builder->markup->raw, token->name);
}

static unsigned traits_of(sl_text name) {
    if (sl_is_listed(name, " para simpara listitem entry note seg "))
        return SL_ELEMENT_BLOCK;
    if (sl_is_listed(name, " programlisting screen codeblock script style "))
        return SL_ELEMENT_BLOCK | SL_ELEMENT_PREFORMATTED;
    if (sl_is_listed(name, " xliff:g literal codeph filename command varname "))
        return SL_ELEMENT_CODE;
    if (sl_is_listed(name, " link label source ")) /* as HTML has them, they are no guide */
        return 0;
    return sl_element_traits(gumbo_tagn_enum(name.bytes, (unsigned)name.length));
}

static bool is_xliff_inline(sl_text name) {
    return sl_is_listed(name, " g x bx ex ph bpt ept it mrk pc sc ec sm cp xliff:g ");
}

/* Such an element may begin or end inside a word. */
static bool is_styling(sl_text name) {
    return is_xliff_inline(name) || traits_of(name) & SL_ELEMENT_STYLE;
}

/* Puts a space at `at`, if the words before it and at `next` touch but are two. */
static void part_words(stripper *s, int32_t at, int32_t next) {
    if (sl_builder_parts_words(s->builder, next, true))
        sl_build_space(s->builder, sl_build_piece(s->builder, SL_PIECE_SPACE, (sl_span){at, at}));
}

static void add_text(stripper *s, int32_t end) {
    const element *parent = &s->open[s->depth];
    sl_span raw = {s->done, end};
    s->builder->keeps_lines = parent->keeps_lines;
    if (parent->mode == TRANSLATED)
        sl_build_words(s->builder, raw);
    else if (raw.start < raw.end)
        sl_build_piece(s->builder, SL_PIECE_HIDDEN, raw);
    s->done = end;
}

/* Passes the tokens of the element that `start` began, and returns its end tag. */
static sl_span pass_element(stripper *s, const sl_xml_token *start) {
    const sl_xml_token *last = start;
    for (int depth = start->kind == SL_XML_START; depth > 0;) {
        last = &s->content.tokens[s->next++];
        depth += (last->kind == SL_XML_START) - (last->kind == SL_XML_END);
    }
    s->done = last->raw.end;
    return last->raw;
}

/* It stands where a word could, so it is for a name or a number that a program fills in. */
static bool stands_for_word(sl_text raw, sl_span span) {
    return !sl_is_in_word(sl_char_before(raw, span.start)) && !sl_is_in_word(sl_char_at(raw, span.end)) &&
           (span.start == 0 || sl_is_space(sl_char_before(raw, span.start)) ||
            sl_is_one_of(sl_char_before(raw, span.start), ">(\"'") ||
            sl_char_before(raw, span.start) >= 0x80);
}

static bool holds(sl_text text, const char *part) {
    return memmem(text.bytes, text.length, part, strlen(part));
}

/* Where two codes enclose words as an element could, they move as its tags would. A key of 0, or one that no
 * opener has, takes the last. */
static bool close_code(stripper *s, uint32_t key, sl_span raw) {
    int last = s->code_count - 1, found = last;
    if (last < 0 || s->codes[last].depth != s->depth || s->builder->failed)
        return false;
    while (key && found >= 0 && s->codes[found].key != key)
        found--;
    if (found >= 0 && found < last) { /* they cross, so neither can */
        while (s->code_count > found && s->codes[s->code_count - 1].depth == s->depth)
            s->code_count--;
        return false;
    }
    s->builder->markup->pieces[s->codes[last].piece].kind = SL_PIECE_OPEN;
    sl_build_close(s->builder, s->codes[--s->code_count].piece, SL_PIECE_CLOSE, raw);
    return true;
}

/* XLIFF's codes for the markup of the original, such as <bpt>&lt;b&gt;</bpt>, hold no prose. Angular writes
 * <x id="START_BOLD_TEXT"/> for a tag, and <x id="INTERPOLATION"/> for a value. */
static bool add_code(stripper *s, const sl_xml_token *token) {
    sl_text name = name_of(s, token), raw = s->builder->markup->raw;
    if (!sl_is_listed(name, " ph bpt ept it ") &&
        !(token->kind == SL_XML_EMPTY && sl_is_listed(name, " x bx ex sc ec sm em ")))
        return false;
    sl_span whole = {token->raw.start, pass_element(s, token).end};
    sl_text tag = sl_slice(raw, whole);
    bool opens = sl_is_listed(name, " bpt bx sc sm ") || holds(tag, "\"START_");
    bool closes = sl_is_listed(name, " ept ex ec em ") || holds(tag, "\"CLOSE_");
    if (closes && close_code(s, token->key, whole))
        return true;
    if (!opens && !closes && sl_is_listed(name, " ph x ") && !holds(tag, ">&lt;") &&
        stands_for_word(raw, whole)) {
        sl_build_kept(s->builder, whole, whole, SL_ROLE_NONE);
        return true;
    }
    part_words(s, whole.start, whole.end);
    if (opens && s->code_count < MOST_CODES)
        s->codes[s->code_count++] = (code){s->builder->markup->piece_count, s->depth, token->key};
    sl_build_piece(s->builder, SL_PIECE_POINT, whole);
    return true;
}

static void add_element(stripper *s, const sl_xml_token *token) {
    const element *parent = &s->open[s->depth];
    sl_text name = name_of(s, token);
    unsigned traits = traits_of(name);
    bool is_block =
        parent->mode == SKIPPED || traits & SL_ELEMENT_BLOCK || !(parent->is_mixed || is_xliff_inline(name));
    bool is_code = token->translate == SL_TRANSLATE_NO ||
                   (token->translate != SL_TRANSLATE_YES &&
                    (parent->mode == SKIPPED || traits & (SL_ELEMENT_CODE | SL_ELEMENT_PREFORMATTED)));
    if (!is_block && add_code(s, token))
        return;
    if (!is_block && is_code && token->kind == SL_XML_START) {
        sl_span end = pass_element(s, token), whole = {token->raw.start, end.end};
        sl_build_kept(s->builder, whole, (sl_span){token->raw.end, end.start}, SL_ROLE_NONE);
        return;
    }
    const sl_markup *markup = s->builder->markup;
    bool follows_element =
        markup->piece_count && markup->pieces[markup->piece_count - 1].kind == SL_PIECE_CLOSE;
    if (!is_block && (follows_element || (token->kind == SL_XML_START && !is_styling(name))))
        part_words(s, token->raw.start, token->raw.end);
    if (token->kind == SL_XML_START)
        s->open[++s->depth] = (element){markup->piece_count,
                                        is_code ? SKIPPED : TRANSLATED,
                                        is_block,
                                        token->has_text || !is_block,
                                        token->keeps_lines || parent->keeps_lines,
                                        is_styling(name)};
    sl_markup_piece *piece =
        sl_build_piece(s->builder, token->kind == SL_XML_START ? SL_PIECE_OPEN : SL_PIECE_POINT, token->raw);
    if (is_block)
        sl_build_edge(s->builder, piece);
    else if (token->kind == SL_XML_EMPTY && sl_builder_parts_words(s->builder, token->raw.end, true))
        sl_build_space(s->builder, piece);
}

static void add_token(stripper *s, const sl_xml_token *token) {
    sl_builder *builder = s->builder;
    add_text(s, token->raw.start);
    s->done = token->raw.end;
    if (token->kind == SL_XML_START || token->kind == SL_XML_EMPTY) {
        add_element(s, token);
    } else if (token->kind == SL_XML_END) {
        while (s->code_count && s->codes[s->code_count - 1].depth == s->depth)
            s->code_count--;
        element closed = s->open[s->depth--];
        sl_markup_piece *piece = sl_build_close(builder, closed.opener, SL_PIECE_CLOSE, token->raw);
        if (closed.is_block)
            sl_build_edge(builder, piece);
        else if (!closed.is_styling)
            part_words(s, token->raw.end, token->raw.end);
    } else if (token->kind == SL_XML_OTHER) {
        sl_build_piece(builder, SL_PIECE_POINT, token->raw);
    } else {
        sl_build_edge(builder, sl_build_piece(builder, SL_PIECE_POINT, token->raw));
        builder->notation = token->kind == SL_XML_CDATA_START ? &in_cdata : &in_xml;
    }
}

sl_status sl_xml_strip(sl_builder *builder, sl_error *error) {
    stripper s = {.builder = builder};
    SL_TRY(sl_xml_parse(builder, &s.content, error));
    builder->notation = &in_xml;
    s.open[0] = (element){.is_block = true, .is_mixed = s.content.has_text};
    s.done = s.content.start;
    sl_build_edge(builder, sl_build_piece(builder, SL_PIECE_POINT, (sl_span){0, s.done}));
    while (s.next < s.content.count && !builder->failed)
        add_token(&s, &s.content.tokens[s.next++]);
    add_text(&s, (int32_t)builder->markup->raw.length);
    return SL_OK;
}
