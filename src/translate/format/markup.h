/* A text of any format, taken apart into plain text and the tags that stood in it. tags.h puts them back. */
#ifndef SL_TRANSLATE_FORMAT_MARKUP_H
#define SL_TRANSLATE_FORMAT_MARKUP_H

#include "base/arena.h"

typedef enum {
    SL_PIECE_TEXT,      /* the same bytes in both texts */
    SL_PIECE_REFERENCE, /* other bytes, as with &amp; */
    SL_PIECE_SPACE,     /* white space, which a translated sentence does not keep */
    SL_PIECE_HIDDEN,    /* text that is not to be translated */
    SL_PIECE_OPEN,
    SL_PIECE_CLOSE, /* its raw span is empty where the format implies the tag */
    SL_PIECE_ADDED, /* closes an HTML element that was left open; its raw span is the element's name */
    SL_PIECE_POINT, /* a void element, a comment, a script, an end tag that closes nothing */
} sl_markup_kind;

typedef enum {
    SL_ROLE_NONE,
    SL_ROLE_SPELLING,    /* a reference that the translation is to use for the same character */
    SL_ROLE_EMPHASIS,    /* a mark that opens or closes only beside certain characters */
    SL_ROLE_LABEL,       /* closes a link whose text is also its label */
    SL_ROLE_ADDRESS,     /* opens or closes a bare link, which would swallow a word that touched it */
    SL_ROLE_LINE,        /* what follows it starts a line, and could start a block */
    SL_ROLE_SAMPLE,      /* opens a number that the model reads in place of a plural's count */
    SL_ROLE_ACCELERATOR, /* marks the letter after it */
} sl_markup_role;

/* In order, the pieces' plain spans tile the plain text, and their tags are well nested. Raw spans are in
 * order within a sentence. */
typedef struct {
    sl_span raw, plain;
    const struct sl_notation *notation;
    const char *spelled; /* is written in place of the raw bytes; usually NULL */
    int32_t partner;     /* of a tag that opens or closes; else -1 */
    uint8_t kind, role;
    bool edge;   /* of a block */
    bool frozen; /* it opens an element that moves as one, and is never inside another such */
} sl_markup_piece;

/* [first, last] */
typedef struct {
    int first, last;
} sl_piece_range;

/* Prose inside a tag, such as an attribute's value. It is translated apart from the text around the tag. */
typedef struct {
    sl_span raw, plain;
    const struct sl_notation *notation;
    int host; /* the piece that holds it */
    sl_piece_range pieces;
    sl_text translation; /* set before its host is written; NULL bytes: it stays as it is */
    int32_t written_at;  /* where in its buffer that translation was first put; -1 until then */
} sl_inset;

typedef struct {
    const char *name; /* of the format, for messages */
    sl_text raw;      /* borrowed */
    bool has_blocks;  /* the format says where paragraphs end */
    bool rearranged;  /* the pieces, written in order, do not give the raw text again */
    /* Valid UTF-8. References are decoded, and an empty line stands between blocks. Scripts, comments and
     * untranslated blocks leave nothing here. The insets' text comes after all the rest. */
    sl_text text;
    sl_span *blocks; /* of `text`, in the raw text's order, none empty; no sentence may cross one's edge */
    int block_count;
    sl_span *kept; /* of `text`, in order: inline code and the like, to carry across uncut */
    int kept_count;
    int32_t *kept_openers; /* [kept_count]: indices of pieces */
    sl_markup_piece *pieces;
    int piece_count;
    sl_piece_range body; /* the pieces that are no inset's */
    sl_inset *insets;    /* in order */
    int inset_count;
} sl_markup;

/* False when the plain text is the raw one, and a translation needs nothing put back. */
static inline bool sl_markup_has_tags(const sl_markup *markup) {
    return markup->text.bytes != markup->raw.bytes;
}

static inline bool sl_markup_is_inset(const sl_markup *markup, int32_t plain) {
    return markup->inset_count && plain >= markup->insets[0].plain.start;
}

static inline bool sl_piece_closes(const sl_markup_piece *piece) {
    return piece->kind == SL_PIECE_CLOSE || piece->kind == SL_PIECE_ADDED;
}

/* The piece that holds a byte of the plain text; piece_count past its end. */
int sl_markup_piece_at(const sl_markup *markup, int32_t plain);

/* Where a span of the plain text stands in the raw one, without the tags at its edges.
 * SL_NO_SPAN stays as it is. */
sl_span sl_markup_raw_span(const sl_markup *markup, sl_span plain);

#endif
