/* How text is spelled in one kind of place: between HTML's tags, in a quoted attribute, in a table's cell.
 * Each piece has one, since a Markdown file holds HTML and YAML too. */
#ifndef SL_TRANSLATE_FORMAT_NOTATION_H
#define SL_TRANSLATE_FORMAT_NOTATION_H

#include "base/buffer.h"
#include "translate/format/markup.h"

typedef struct {
    int raw_length; /* 0: there is none */
    int length;     /* 0: it means something unknown, and is carried across */
    char bytes[16];
    bool reusable; /* the translation may spell the character this way anywhere */
} sl_reference;

/* A place in a translated sentence that is being written. */
typedef struct {
    const sl_markup *markup;
    sl_buffer *out;
    sl_text source;                         /* the sentence's plain text */
    sl_text behind, ahead;                  /* the translation on either side, as far as the nearest piece */
    const sl_markup_piece *previous, *next; /* those pieces; NULL where only text is beyond */
} sl_pen;

typedef struct {
    bool before, after;
} sl_padding;

typedef struct {
    const char *before, *after;
} sl_quotes;

/* Any member may be NULL, for text that stands as it is. */
typedef struct sl_notation {
    const char *escapes; /* the bytes with which a reference can start */
    sl_reference (*read_reference)(sl_text text);

    /* Puts the character that starts `pen->ahead`, so that it cannot become markup. */
    void (*put_character)(const sl_pen *pen, sl_text character);
    /* Puts a stretch of the source's own text. */
    void (*put_source)(sl_text raw, sl_span span, sl_buffer *out);
    /* Puts a piece that is not always its raw bytes. False leaves it to the caller. */
    bool (*put_piece)(const sl_markup *markup, const sl_markup_piece *piece, sl_buffer *out);
    /* The spaces without which a piece would lose its meaning among its new neighbours. */
    sl_padding (*pad)(const sl_pen *pen, const sl_markup_piece *piece);
    /* For an inset without quotes: those that its translation needs. */
    sl_quotes (*quote)(sl_text value);
    /* The byte of the translation before which an accelerator goes. */
    int32_t (*find_accelerator)(const sl_markup *markup, const sl_markup_piece *piece, sl_text target);
    /* Puts it at the pen, where it may have no letter to mark. */
    void (*put_accelerator)(const sl_pen *pen, const sl_markup_piece *piece);
} sl_notation;

static inline void sl_put_text(sl_buffer *out, sl_text text) {
    sl_buffer_append(out, text.bytes, text.length);
}

#endif
