/* What md4c does not know: maths, footnotes, templates, links whose definitions are elsewhere. A first
 * reading tells prose from code; these are then found in the prose, and disguised for the second. */
#ifndef SL_TRANSLATE_FORMAT_MARKDOWN_EXTENSIONS_H
#define SL_TRANSLATE_FORMAT_MARKDOWN_EXTENSIONS_H

#include "translate/format/builder.h"

typedef enum {
    SL_EXTENSION_KEPT,    /* a word of its sentence that comes out unchanged */
    SL_EXTENSION_ADDRESS, /* the same, and a bare link */
    SL_EXTENSION_POINT,   /* no part of its sentence */
    SL_EXTENSION_FIXED,   /* stays where it is, and ends a sentence */
} sl_extension_kind;

typedef struct {
    sl_span span;
    sl_extension_kind kind;
} sl_extension;

typedef struct {
    sl_extension *items; /* in order and apart; they last as long as the builder */
    int count;
    sl_spans tables; /* that md4c took for paragraphs */
} sl_extensions;

/* Reads from byte `start`, and writes the disguises into `copy`, which is the builder's scanned text. */
sl_status sl_extensions_find(sl_builder *builder, char *copy, int32_t start, sl_extensions *found,
                             sl_error *error);

#endif
