#include "translate/format/html/scan.h"

#include "base/numbers.h"
#include "text/unicode.h"
#include "translate/format/builder.h"

#include <assert.h>
#include <ctype.h>
#include <stdalign.h>
#include <strings.h>

static bool starts_with(sl_text html, int32_t at, const char *prefix) {
    size_t length = strlen(prefix);
    return (size_t)at + length <= html.length && strncasecmp(html.bytes + at, prefix, length) == 0;
}

static bool spells(sl_text html, sl_span span, const char *word) {
    return (size_t)(span.end - span.start) == strlen(word) && starts_with(html, span.start, word);
}

/* -1 past the end. */
static int byte_at(sl_text html, int32_t at) {
    return (size_t)at < html.length ? (unsigned char)html.bytes[at] : -1;
}

static int32_t skip_spaces(sl_text html, int32_t at) {
    while ((size_t)at < html.length && sl_is_ascii_space(html.bytes[at]))
        at++;
    return at;
}

static int32_t skip_until(sl_text html, int32_t at, const char *stops) {
    while ((size_t)at < html.length && !sl_is_one_of(html.bytes[at], stops))
        at++;
    return at;
}

#define SPACES " \t\n\f\r"

static bool has_class(sl_text html, sl_span value, const char *name) {
    html.length = (size_t)value.end;
    for (int32_t at = skip_spaces(html, value.start), end; at < value.end; at = skip_spaces(html, end)) {
        end = skip_until(html, at, SPACES);
        if (spells(html, (sl_span){at, end}, name))
            return true;
    }
    return false;
}

static int32_t scan_value(sl_text html, int32_t at, sl_span *value) {
    int quote = byte_at(html, at);
    if (quote != '"' && quote != '\'') {
        *value = (sl_span){at, skip_until(html, at, SPACES ">")};
        return value->end;
    }
    *value = (sl_span){at + 1, skip_until(html, at + 1, quote == '"' ? "\"" : "'")};
    return value->end + 1;
}

static int32_t scan_attribute(sl_text html, int32_t at, sl_html_token *token) {
    sl_span name = {at, skip_until(html, at + 1, SPACES "/>=")}, value = {0, 0};
    at = skip_spaces(html, name.end);
    if (byte_at(html, at) == '=')
        at = scan_value(html, skip_spaces(html, at + 1), &value);
    if (spells(html, name, "translate") && spells(html, value, "no"))
        token->translate = SL_TRANSLATE_NO;
    if (spells(html, name, "translate") && (spells(html, value, "yes") || spells(html, value, "")))
        token->translate = SL_TRANSLATE_YES;
    if (spells(html, name, "class") && has_class(html, value, "notranslate"))
        token->translate = SL_TRANSLATE_NO;
    if (token->prose_count < SL_HTML_MOST_PROSE && value.start < value.end &&
        sl_is_listed(sl_slice(html, name), " alt title placeholder aria-label "))
        token->prose[token->prose_count++] = value;
    return at;
}

/* False when the text ends first. */
static bool scan_tag(sl_text html, int32_t name, sl_html_token *token) {
    int32_t at = skip_until(html, name, SPACES "/>");
    token->name = (sl_span){name, at};
    token->tag = gumbo_tagn_enum(html.bytes + name, (unsigned)(at - name));
    for (int c; (c = byte_at(html, at)) != '>';) {
        if (c < 0)
            return false;
        token->self_closing = c == '/';
        at = c == '/' || sl_is_ascii_space((char)c) ? at + 1 : scan_attribute(html, at, token);
    }
    token->raw.end = at + 1;
    return true;
}

static bool names_element(sl_text html, int32_t at, GumboTag tag) {
    const char *name = gumbo_normalized_tagname(tag);
    return starts_with(html, at, name) &&
           sl_is_one_of(byte_at(html, at + (int32_t)strlen(name)), SPACES "/>");
}

/* Where the end tag of an element that holds no markup starts. In a script, one that stands between
 * "<!--" and "-->" may belong to a script that the first one writes. */
static int32_t find_end_tag(sl_text html, int32_t at, GumboTag tag) {
    bool commented = false, inner = false;
    for (; (size_t)(at = skip_until(html, at, "<-")) < html.length; at++) {
        if (starts_with(html, at, "</") && names_element(html, at + 2, tag)) {
            if (!inner)
                break;
            inner = false;
        } else if (starts_with(html, at, "<!--")) {
            commented = tag == GUMBO_TAG_SCRIPT;
        } else if (starts_with(html, at, "-->")) {
            commented = inner = false;
        } else if (commented && html.bytes[at] == '<' && names_element(html, at + 1, tag)) {
            inner = true;
        }
    }
    return at;
}

static int32_t past_bracket(sl_text html, int32_t at) {
    at = skip_until(html, at, ">");
    return at + ((size_t)at < html.length);
}

static int32_t past_comment(sl_text html, int32_t start) {
    int32_t at = start + 2;
    while ((size_t)at < html.length && !starts_with(html, at, "-->") &&
           !(at >= start + 4 && starts_with(html, at, "--!>")))
        at = skip_until(html, at + 1, "-");
    return past_bracket(html, at);
}

static void take_content(sl_html_scanner *scanner, sl_html_token *token) {
    switch (token->tag) {
    case GUMBO_TAG_TITLE:
        if (!token->self_closing)
            scanner->text_until = find_end_tag(scanner->html, token->raw.end, token->tag);
        break;
    case GUMBO_TAG_SCRIPT:
    case GUMBO_TAG_STYLE:
    case GUMBO_TAG_TEXTAREA:
    case GUMBO_TAG_XMP:
    case GUMBO_TAG_IFRAME:
    case GUMBO_TAG_NOEMBED:
    case GUMBO_TAG_NOFRAMES:
        token->kind = SL_HTML_OPAQUE;
        token->raw.end = past_bracket(scanner->html, find_end_tag(scanner->html, token->raw.end, token->tag));
        break;
    default:
        break;
    }
}

/* Past the code of a template, "<% a %>" or "<?php a->b ?>"; 0 if another begins before it ends. */
static int32_t past_code(sl_text html, int32_t start) {
    char mark[] = {html.bytes[start + 1], '\0'};
    for (int32_t at = start + 1; (size_t)(at = skip_until(html, at + 1, mark)) < html.length;) {
        if (byte_at(html, at + 1) == '>')
            return at + 2;
        if (html.bytes[at - 1] == '<')
            break;
    }
    return 0;
}

/* False when the "<" at the scanner's place is text. */
static bool scan_markup(sl_html_scanner *scanner, sl_html_token *token) {
    sl_text html = scanner->html;
    int32_t at = scanner->at;
    bool closing = byte_at(html, at + 1) == '/';
    if (isalpha(byte_at(html, at + 1 + closing))) {
        token->kind = closing ? SL_HTML_END : SL_HTML_START;
        if (!scan_tag(html, at + 1 + closing, token)) {
            scanner->text_until = (int32_t)html.length; /* a browser would drop it all */
            return false;
        }
        if (!closing)
            take_content(scanner, token);
        return true;
    }
    int32_t code_end = sl_is_one_of(byte_at(html, at + 1), "%?") ? past_code(html, at) : 0;
    if (!code_end && !sl_is_one_of(byte_at(html, at + 1), "!?/"))
        return false;
    token->kind = SL_HTML_OPAQUE;
    token->raw.end = code_end                        ? code_end
                     : starts_with(html, at, "<!--") ? past_comment(html, at)
                                                     : past_bracket(html, at);
    return true;
}

bool sl_html_next(sl_html_scanner *scanner, sl_html_token *token) {
    int32_t at = scanner->at;
    if ((size_t)at >= scanner->html.length)
        return false;
    *token = (sl_html_token){.raw.start = at, .tag = GUMBO_TAG_UNKNOWN};
    if (at < scanner->text_until || scanner->html.bytes[at] != '<' || !scan_markup(scanner, token)) {
        int32_t end = skip_until(scanner->html, SL_MAX(at + 1, scanner->text_until), "<");
        *token = (sl_html_token){.kind = SL_HTML_TEXT, .raw = {at, end}};
    }
    scanner->at = token->raw.end;
    return true;
}

/* Gumbo cannot survive a failed allocation, so it gets memory that is ample for one reference. */
typedef struct {
    alignas(max_align_t) char bytes[16384];
    size_t used;
} pool;

static void *pool_take(void *user, size_t size) {
    pool *from = user;
    void *taken = from->bytes + from->used;
    from->used += SL_ROUND_UP(size, alignof(max_align_t));
    assert(from->used <= sizeof from->bytes);
    return taken;
}

static void pool_give(void *user, void *bytes) {
    (void)user, (void)bytes;
}

enum {
    LONGEST_REFERENCE = 34,
    MOST_DIGITS = 7 /* more would overflow Gumbo's int */
};

/* How many bytes could belong to the reference. */
static int candidate_length(sl_text text) {
    bool numeric = byte_at(text, 1) == '#', hex = numeric && tolower(byte_at(text, 2)) == 'x';
    int start = 1 + numeric + hex, end = start;
    for (int c; end < LONGEST_REFERENCE && (c = byte_at(text, end)) >= 0; end++)
        if (!(hex ? isxdigit(c) : numeric ? isdigit(c) : isalnum(c)))
            break;
    int significant = start;
    while (significant < end && text.bytes[significant] == '0')
        significant++;
    if (end == start || (numeric && end - significant > MOST_DIGITS))
        return 0;
    return end + (byte_at(text, end) == ';');
}

static const char *body_text(const GumboOutput *output) {
    const GumboNode *body = output->root->v.element.children.data[1];
    const GumboNode *text = body->v.element.children.data[0];
    return text->v.text.text;
}

sl_reference sl_html_decode(sl_text text) {
    int raw_length = candidate_length(text);
    if (raw_length == 0)
        return (sl_reference){0};
    char page[LONGEST_REFERENCE + 2] = "x"; /* the letter opens the body, whatever follows */
    memcpy(page + 1, text.bytes, (size_t)raw_length);
    pool memory;
    memory.used = 0;
    GumboOptions options = kGumboDefaultOptions;
    options.allocator = pool_take, options.deallocator = pool_give, options.userdata = &memory;
    options.max_errors = 0;
    const char *decoded = body_text(gumbo_parse_with_options(&options, page, (size_t)raw_length + 1)) + 1;
    int length = (int)strlen(decoded);
    if (length == raw_length && memcmp(decoded, text.bytes, (size_t)length) == 0)
        return (sl_reference){0};
    /* Of "&copyright", only "&copy" is a reference. */
    while (length > 1 && decoded[length - 1] == text.bytes[raw_length - 1])
        length--, raw_length--;
    sl_reference reference = {
        raw_length, length, {0}, text.bytes[raw_length - 1] == ';' && !sl_is_ascii_space(*decoded)};
    assert(length <= (int)sizeof reference.bytes);
    memcpy(reference.bytes, decoded, (size_t)length);
    return reference;
}
