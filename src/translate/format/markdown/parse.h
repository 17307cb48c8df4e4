/* Runs md4c over part of a builder's scanned text, within limits that keep its time linear. */
#ifndef SL_TRANSLATE_FORMAT_MARKDOWN_PARSE_H
#define SL_TRANSLATE_FORMAT_MARKDOWN_PARSE_H

#include "translate/format/builder.h"

#include <md4c.h>

enum {
    SL_MARKDOWN_DEEPEST = 64 /* of lists and quotations, and again of inline elements */
};

typedef struct {
    void (*block)(void *user, MD_BLOCKTYPE type, bool enters);
    void (*span)(void *user, MD_SPANTYPE type, bool enters); /* may be NULL */
    /* `raw` is SL_NO_SPAN for line ends and indentation, which md4c does not take from the text. */
    void (*text)(void *user, MD_TEXTTYPE type, sl_span raw);
} sl_markdown_reader;

/* Reads from byte `start` to the end. */
sl_status sl_markdown_parse(sl_builder *builder, int32_t start, sl_markdown_reader reader, void *user,
                            sl_error *error);

#endif
