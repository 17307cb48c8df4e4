/* A text of any format, taken apart into plain text and the tags that stood in it. tags.h puts them back. */
#ifndef SL_TRANSLATE_FORMAT_MARKUP_H
#define SL_TRANSLATE_FORMAT_MARKUP_H

#include "base/arena.h"

typedef enum {
    SL_PIECE_TEXT,      /* the same bytes in both texts */
    SL_PIECE_REFERENCE, /* such as &amp; */
    SL_PIECE_SPACE,     /* white space, or text that is not to be translated */
    SL_PIECE_OPEN,
    SL_PIECE_CLOSE, /* its raw span is empty where HTML implies the tag */
    SL_PIECE_ADDED, /* closes an element that was left open; its raw span is the element's name */
    SL_PIECE_POINT, /* a void element, a comment, a script, an end tag that closes nothing */
} sl_markup_kind;

/* In order, the pieces' plain spans tile the plain text, and their tags are well nested. */
typedef struct {
    sl_span raw, plain;
    int32_t partner; /* of a tag that opens or closes; else -1 */
    uint8_t kind;
    bool edge;   /* of a block */
    bool frozen; /* it opens an element that moves as one, and is never inside another such */
} sl_markup_piece;

typedef struct {
    const struct sl_syntax *syntax;
    sl_text raw; /* borrowed */
    /* Valid UTF-8. References are decoded, white space within a block is one space, and an empty line
     * stands between blocks. Scripts, comments and untranslated blocks leave nothing here. */
    sl_text text;
    sl_span *blocks; /* of `text`, in order, none empty; no sentence may cross one's edge */
    int block_count;
    sl_span *kept; /* of `text`, in order: inline code and translate="no", to carry across uncut */
    int kept_count;
    int32_t *kept_openers; /* [kept_count]: indices of pieces */
    sl_markup_piece *pieces;
    int piece_count;
} sl_markup;

/* False when the plain text is the raw one, and a translation needs nothing put back. */
static inline bool sl_markup_has_tags(const sl_markup *markup) {
    return markup->text.bytes != markup->raw.bytes;
}

/* The piece that holds a byte of the plain text; piece_count past its end. */
int sl_markup_piece_at(const sl_markup *markup, int32_t plain);

/* Where a span of the plain text stands in the raw one, without the tags at its edges.
 * SL_NO_SPAN stays as it is. */
sl_span sl_markup_raw_span(const sl_markup *markup, sl_span plain);

#endif
