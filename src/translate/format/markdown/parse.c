#include "translate/format/markdown/parse.h"

#include "base/status.h"
#include "translate/format/places.h"

/* md4c reads a definition again for each link to it, and fills each short row of a table with empty cells. */
enum {
    MOST_GROWTH = 16,
    FREE_GROWTH = 1 << 20
};

typedef struct {
    sl_builder *builder;
    sl_markdown_reader reader;
    void *user;
    int32_t at; /* past the last text */
    int blocks, spans;
    size_t grown;
    bool is_too_deep, is_overgrown;
} parser;

static int verdict(parser *p) {
    p->is_too_deep |= p->blocks > SL_MARKDOWN_DEEPEST || p->spans > SL_MARKDOWN_DEEPEST;
    p->is_overgrown |= p->grown > FREE_GROWTH + MOST_GROWTH * p->builder->scanned.length;
    return p->is_too_deep || p->is_overgrown || p->builder->failed ? -1 : 0;
}

static int pass_block(parser *p, MD_BLOCKTYPE type, bool enters) {
    if (type == MD_BLOCK_QUOTE || type == MD_BLOCK_LI)
        p->blocks += enters ? 1 : -1;
    p->grown++;
    if (verdict(p) == 0)
        p->reader.block(p->user, type, enters);
    return verdict(p);
}

static int pass_span(parser *p, MD_SPANTYPE type, bool enters) {
    p->spans += enters ? 1 : -1;
    if (verdict(p) == 0 && p->reader.span)
        p->reader.span(p->user, type, enters);
    return verdict(p);
}

static int enter_block(MD_BLOCKTYPE type, void *detail, void *user) {
    (void)detail;
    return pass_block(user, type, true);
}

static int leave_block(MD_BLOCKTYPE type, void *detail, void *user) {
    (void)detail;
    return pass_block(user, type, false);
}

static int enter_span(MD_SPANTYPE type, void *detail, void *user) {
    parser *p = user;
    if (type == MD_SPAN_A)
        p->grown += ((MD_SPAN_A_DETAIL *)detail)->href.size + ((MD_SPAN_A_DETAIL *)detail)->title.size;
    if (type == MD_SPAN_IMG)
        p->grown += ((MD_SPAN_IMG_DETAIL *)detail)->src.size + ((MD_SPAN_IMG_DETAIL *)detail)->title.size;
    return pass_span(p, type, true);
}

static int leave_span(MD_SPANTYPE type, void *detail, void *user) {
    (void)detail;
    return pass_span(user, type, false);
}

static int pass_text(MD_TEXTTYPE type, const MD_CHAR *text, MD_SIZE size, void *user) {
    parser *p = user;
    uintptr_t start = (uintptr_t)text - (uintptr_t)p->builder->scanned.bytes;
    sl_span raw = SL_NO_SPAN;
    if (start < p->builder->scanned.length && size <= p->builder->scanned.length - start) {
        raw = (sl_span){(int32_t)start, (int32_t)(start + size)};
        p->at = raw.end;
    }
    if (verdict(p) == 0)
        p->reader.text(p->user, type, raw);
    return verdict(p);
}

/* For each "]", md4c 0.4 goes through the lines of the paragraph before it. Returns the byte at which that
 * comes to about a second's work, or -1. */
static int32_t find_crowding(sl_text text) {
    int64_t steps = 0, lines = 0;
    bool is_empty = true;
    for (int32_t at = 0; at < (int32_t)text.length; at++) {
        char c = text.bytes[at];
        bool ends_line = c == '\n' || (c == '\r' && sl_char_at(text, at + 1) != '\n');
        if (ends_line)
            lines = is_empty ? 0 : lines + 1;
        is_empty = ends_line || (is_empty && sl_is_ascii_space(c));
        steps += c == ']' ? lines : 0;
        if (steps > INT32_MAX)
            return at;
    }
    return -1;
}

sl_status sl_markdown_parse(sl_builder *builder, int32_t start, sl_markdown_reader reader, void *user,
                            sl_error *error) {
    static const MD_PARSER callbacks = {.flags = MD_FLAG_TABLES | MD_FLAG_STRIKETHROUGH | MD_FLAG_TASKLISTS,
                                        .enter_block = enter_block,
                                        .leave_block = leave_block,
                                        .enter_span = enter_span,
                                        .leave_span = leave_span,
                                        .text = pass_text};
    parser p = {builder, reader, user, .at = start};
    sl_text text = sl_slice(builder->scanned, (sl_span){start, (int32_t)builder->scanned.length});
    int32_t crowded = find_crowding(text);
    if (crowded >= 0)
        return sl_fail(error, SL_TOO_LARGE,
                       "text has too many lines and brackets without an empty line for Markdown, by line %d; "
                       "the limit is about 65000 lines with a link in each",
                       sl_line_place_of(builder->markup->raw, start + crowded).line);
    if (md_parse(text.bytes, (MD_SIZE)text.length, &callbacks, &p) == 0 && verdict(&p) == 0)
        return SL_OK;
    int line = sl_line_place_of(builder->markup->raw, p.at).line;
    if (p.is_too_deep)
        return sl_fail(error, SL_TOO_LARGE,
                       "text has more than the limit of %d levels of nesting in Markdown, from line %d on",
                       SL_MARKDOWN_DEEPEST, line);
    if (p.is_overgrown)
        return sl_fail(error, SL_TOO_LARGE,
                       "text has Markdown references or table cells that come to more than the limit of %d "
                       "times its length, by line %d",
                       MOST_GROWTH, line);
    return sl_no_memory(error);
}
