/* Finds the markup that people type in plain text: Markdown's emphasis and links, BBCode, TeX, and the codes
 * of subtitles. Whatever does not pair up within a line is left as text. */
#ifndef SL_TRANSLATE_FORMAT_TYPED_SCAN_H
#define SL_TRANSLATE_FORMAT_TYPED_SCAN_H

#include "translate/format/builder.h"

typedef enum {
    SL_TYPED_TEXT, /* it looked like an opener, but nothing closed it */
    SL_TYPED_OPEN,
    SL_TYPED_CLOSE,
    SL_TYPED_POINT,
    SL_TYPED_EDGE,  /* a point that ends a sentence */
    SL_TYPED_KEPT,  /* a formula or code */
    SL_TYPED_BREAK, /* a subtitle's \N */
} sl_typed_kind;

typedef struct {
    sl_span span;
    sl_typed_kind kind;
    sl_markup_role role;
    int opener; /* of a closer, among the finds; of an opener, its piece once it has been added */
} sl_typed_find;

typedef struct {
    sl_typed_find *items; /* in order and apart */
    int count;
    bool has_markup;
} sl_typed_finds;

/* Reads a stretch of `builder->scanned`, if its options ask for that. The finds last as long as the builder,
 * which notes a failure. */
sl_typed_finds sl_typed_scan(sl_builder *builder, sl_span within);

#endif
