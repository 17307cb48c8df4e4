/* The table of formats. A format only strips its markup before the model reads, and spells what is put back
 * after; where each tag goes is decided for all of them in placement.c. */
#ifndef SL_TRANSLATE_FORMAT_FORMAT_H
#define SL_TRANSLATE_FORMAT_FORMAT_H

#include "base/buffer.h"
#include "searchlight/request.h"
#include "translate/format/markup.h"

typedef struct sl_syntax {
    const char *name; /* for messages */
    bool has_blocks;  /* it says where paragraphs end, and its white space is not the text's */
    /* Fills in a markup that has only its `syntax` and its `raw` text, which is valid UTF-8. */
    sl_status (*strip)(sl_markup *markup, sl_arena *arena, sl_error *error);
    /* Puts back a piece other than text. */
    void (*put_piece)(const sl_markup *markup, const sl_markup_piece *piece, sl_buffer *out);
    /* Puts back some of the source's own text. */
    void (*put_source)(sl_text text, sl_buffer *out);
    /* Puts a character of the translation, so that it cannot become markup. */
    void (*put_character)(sl_text character, sl_buffer *out);
} sl_syntax;

/* NULL for a value that is no format. */
const sl_syntax *sl_format_syntax(sl_format format);

/* `raw` is valid UTF-8, and is borrowed. All that it makes is in `arena`. */
sl_status sl_format_strip(sl_format format, sl_text raw, sl_arena *arena, sl_markup *markup, sl_error *error);

#endif
