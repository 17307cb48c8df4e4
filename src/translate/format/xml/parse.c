#include "translate/format/xml/parse.h"

#include "base/numbers.h"
#include "base/status.h"
#include "text/unicode.h"
#include "translate/format/places.h"

#include <expat.h>

enum {
    MOST_DECLARED_ATTRIBUTES = 1024 /* Expat goes through an element's for each of its tags */
};

typedef struct {
    sl_builder *builder;
    XML_Parser parser;
    sl_xml_content *content;
    int32_t shift;                /* from Expat's offsets to the text's */
    bool is_fragment;             /* it was given a root element of ours */
    int open[SL_XML_DEEPEST + 1]; /* tokens */
    int depth;                    /* -1 outside that root */
    int declared;
    bool in_cdata;      /* which is a block of its own, and so no text beside its neighbours */
    const char *excess; /* what passed its limit */
    int limit;
} reader;

static int32_t offset_of(const reader *r) {
    return (int32_t)XML_GetCurrentByteIndex(r->parser) + r->shift;
}

static void refuse(reader *r, const char *excess, int limit) {
    r->excess = excess, r->limit = limit;
    XML_StopParser(r->parser, XML_FALSE);
}

static sl_xml_token *add_token(reader *r, sl_xml_kind kind) {
    sl_xml_content *content = r->content;
    sl_xml_token *tokens = sl_grow(&r->builder->scratch, content->tokens, content->count, sizeof *tokens);
    if (!tokens) {
        r->builder->failed = true;
        XML_StopParser(r->parser, XML_FALSE);
        return NULL;
    }
    content->tokens = tokens;
    int32_t start = offset_of(r);
    tokens[content->count] =
        (sl_xml_token){.kind = kind, .raw = {start, start + XML_GetCurrentByteCount(r->parser)}};
    return &tokens[content->count++];
}

static uint32_t hash_of(const char *value) {
    uint32_t hash = 1;
    for (; *value; value++)
        hash = hash * 31 + (unsigned char)*value;
    return hash;
}

static void read_attribute(sl_xml_token *token, const char *name, const char *value) {
    const char *colon = strchr(name, ':'), *local = colon ? colon + 1 : name;
    if (strcmp(local, "translate") == 0 || strcmp(local, "translatable") == 0)
        token->translate =
            !strcmp(value, "no") || !strcmp(value, "false") ? SL_TRANSLATE_NO : SL_TRANSLATE_YES;
    if (strcmp(name, "mtype") == 0 && strcmp(value, "protected") == 0)
        token->translate = SL_TRANSLATE_NO;
    if (!strcmp(name, "rid") || !strcmp(name, "startRef") || (!strcmp(name, "id") && !token->key))
        token->key = hash_of(value);
    token->keeps_lines |= strcmp(name, "xml:space") == 0 && strcmp(value, "preserve") == 0;
}

static void XMLCALL on_start(void *user, const char *name, const char **attributes) {
    reader *r = user;
    if (r->depth < 0) {
        r->depth = 0;
        return;
    }
    if (r->depth == SL_XML_DEEPEST) {
        refuse(r, "levels of elements", SL_XML_DEEPEST);
        return;
    }
    sl_xml_token *token = add_token(r, SL_XML_START);
    if (!token)
        return;
    if (r->depth == 0 && !r->is_fragment)
        r->content->start = token->raw.start;
    token->name = (sl_span){token->raw.start + 1, token->raw.start + 1 + (int32_t)strlen(name)};
    for (; *attributes; attributes += 2)
        read_attribute(token, attributes[0], attributes[1]);
    r->open[r->depth++] = r->content->count - 1;
}

static void XMLCALL on_end(void *user, const char *name) {
    (void)name;
    reader *r = user;
    if (r->depth <= 0 || r->excess || r->builder->failed)
        return;
    r->depth--;
    if (XML_GetCurrentByteCount(r->parser) == 0)
        r->content->tokens[r->open[r->depth]].kind = SL_XML_EMPTY;
    else
        add_token(r, SL_XML_END);
}

static void XMLCALL on_text(void *user, const char *text, int length) {
    reader *r = user;
    if (r->builder->failed || r->in_cdata ||
        sl_skip_set((sl_text){text, (size_t)length}, 0, " \t\r\n") == length)
        return;
    *(r->depth > 0 ? &r->content->tokens[r->open[r->depth - 1]].has_text : &r->content->has_text) = true;
}

static void XMLCALL on_cdata_start(void *user) {
    ((reader *)user)->in_cdata = true;
    add_token(user, SL_XML_CDATA_START);
}

static void XMLCALL on_cdata_end(void *user) {
    ((reader *)user)->in_cdata = false;
    add_token(user, SL_XML_CDATA_END);
}

static void XMLCALL on_comment(void *user, const char *text) {
    (void)text;
    reader *r = user;
    if (r->is_fragment || r->content->count) /* else it is in the prolog */
        add_token(r, SL_XML_OTHER);
}

static void XMLCALL on_instruction(void *user, const char *target, const char *data) {
    (void)target;
    on_comment(user, data);
}

static void XMLCALL on_declared_attribute(void *user, const char *element, const char *name, const char *type,
                                          const char *value, int required) {
    (void)element, (void)name, (void)type, (void)value, (void)required;
    reader *r = user;
    if (++r->declared > MOST_DECLARED_ATTRIBUTES)
        refuse(r, "declared attributes", MOST_DECLARED_ATTRIBUTES);
}

/* Where the DOCTYPE would be, past any declaration, comments and instructions. */
static int32_t skip_prolog(sl_text text, int32_t at) {
    for (;;) {
        at = sl_skip_set(text, at, " \t\r\n");
        const char *close = sl_starts_with(text, at, "<?")     ? "?>"
                            : sl_starts_with(text, at, "<!--") ? "-->"
                                                               : NULL;
        const char *end =
            close ? memmem(text.bytes + at, text.length - (size_t)at, close, strlen(close)) : NULL;
        if (!end)
            return at;
        at = (int32_t)(end + strlen(close) - text.bytes);
    }
}

static bool is_in_name(UChar32 c) {
    return c >= 0x80 || sl_is_wordy(c) || sl_is_one_of(c, "_-.:");
}

/* A DOCTYPE may declare entities. Expat sees no reference to one, so it has none to expand or fetch. */
static void hide_entities(sl_text text, char *copy) {
    for (int32_t at = 0; at < (int32_t)text.length; at++) {
        int32_t end = text.bytes[at] == '&' ? sl_skip(text, at + 1, is_in_name) : at;
        if (end > at + 1 && sl_char_at(text, end) == ';')
            copy[at] = copy[end] = '_';
    }
}

static sl_status explain(const reader *r, sl_error *error) {
    enum XML_Error code = XML_GetErrorCode(r->parser);
    if (r->builder->failed || code == XML_ERROR_NO_MEMORY)
        return sl_no_memory(error);
    sl_text raw = r->builder->markup->raw;
    sl_line_place place = sl_line_place_of(raw, offset_of(r));
    if (r->excess)
        return sl_fail(error, SL_TOO_LARGE,
                       "text has more than the limit of %d %s in XML, at line %d, column %d", r->limit,
                       r->excess, place.line, place.column);
    if (r->depth > 0 && offset_of(r) >= (int32_t)raw.length) {
        sl_span name = r->content->tokens[r->open[r->depth - 1]].name;
        place = sl_line_place_of(raw, name.start - 1);
        return sl_fail(error, SL_INVALID,
                       "text is not well-formed XML: <%.*s> at line %d, column %d is never closed",
                       SL_MIN(name.end - name.start, 64), raw.bytes + name.start, place.line, place.column);
    }
    return sl_fail(error, SL_INVALID, "text is not well-formed XML: %s at line %d, column %d",
                   code == XML_ERROR_INVALID_TOKEN ? "a character that must be escaped or left out"
                                                   : XML_ErrorString(code),
                   place.line, place.column);
}

static bool feed(reader *r, sl_text text, bool is_last) {
    return XML_Parse(r->parser, text.bytes, (int)text.length, is_last) == XML_STATUS_OK;
}

static bool read_all(reader *r, sl_text text) {
    /* A name that no end tag of the text will have. */
    sl_text open = SL_TEXT("<searchlight-fragment>"), close = SL_TEXT("</searchlight-fragment>");
    XML_SetUserData(r->parser, r);
    XML_SetElementHandler(r->parser, on_start, on_end);
    XML_SetCharacterDataHandler(r->parser, on_text);
    XML_SetCdataSectionHandler(r->parser, on_cdata_start, on_cdata_end);
    XML_SetCommentHandler(r->parser, on_comment);
    XML_SetProcessingInstructionHandler(r->parser, on_instruction);
    XML_SetAttlistDeclHandler(r->parser, on_declared_attribute);
    if (!r->is_fragment)
        return feed(r, text, true);
    r->shift -= (int32_t)open.length;
    r->depth = -1;
    return feed(r, open, false) && feed(r, text, false) && feed(r, close, true);
}

sl_status sl_xml_parse(sl_builder *builder, sl_xml_content *content, sl_error *error) {
    sl_text text = builder->markup->raw;
    int32_t start = sl_skip_set(text, sl_starts_with(text, 0, "\ufeff") ? 3 : 0, " \t\r\n");
    bool has_doctype = sl_starts_with(text, skip_prolog(text, start), "<!DOCTYPE");
    if (has_doctype) {
        char *copy = sl_builder_copy_raw(builder);
        if (!copy)
            return sl_no_memory(error);
        hide_entities(text, copy);
        builder->scanned = text;
        text.bytes = copy;
    }
    *content = (sl_xml_content){.start = start};
    reader r = {.builder = builder,
                .parser = XML_ParserCreate("UTF-8"), /* whatever the declaration says */
                .content = content,
                .shift = start,
                .is_fragment = !has_doctype && !sl_starts_with(text, start, "<?xml ")};
    if (!r.parser)
        return sl_no_memory(error);
    sl_status status =
        read_all(&r, sl_slice(text, (sl_span){start, (int32_t)text.length})) ? SL_OK : explain(&r, error);
    XML_ParserFree(r.parser);
    return status;
}
