/* Makes a markup, a piece at a time. Running out of memory sticks until sl_builder_finish. */
#ifndef SL_TRANSLATE_FORMAT_BUILDER_H
#define SL_TRANSLATE_FORMAT_BUILDER_H

#include "text/spans.h"
#include "translate/format/notation.h"
#include "translate/format/options.h"

typedef struct {
    sl_strip_options options;
    sl_markup *markup;
    sl_arena *arena;
    sl_arena scratch;            /* lasts as long as the builder */
    sl_text scanned;             /* the raw text, or a copy with what is not to be seen overwritten */
    const sl_notation *notation; /* of the pieces to come */
    bool silent;                 /* white space adds nothing to the plain text */
    bool keeps_lines;            /* a line end ends a block */
    sl_buffer plain;
    sl_spans blocks, kept;
    int32_t block_start;
    sl_markup_piece spare; /* written in place of a piece once memory has run out */
    bool failed;
} sl_builder;

sl_builder sl_builder_start(sl_strip_options options, sl_arena *arena, sl_markup *markup);
/* Reads the insets, and completes the markup. */
sl_status sl_builder_finish(sl_builder *builder, sl_error *error);
void sl_builder_free(sl_builder *builder);

static inline sl_text sl_builder_plain(const sl_builder *builder) {
    return (sl_text){builder->plain.bytes, builder->plain.length};
}

static inline int32_t sl_builder_end(const sl_builder *builder) {
    return (int32_t)builder->plain.length;
}

/* A copy of the raw text for a scanner to overwrite, which becomes `scanned`. Some NULs follow it. */
char *sl_builder_copy_raw(sl_builder *builder);

/* Adds a piece with no plain text. The pointer is good until the next is added. */
sl_markup_piece *sl_build_piece(sl_builder *builder, sl_markup_kind kind, sl_span raw);
/* These three give the last piece its plain text: some, one space between words, or the end of a block. */
void sl_build_plain(sl_builder *builder, sl_markup_piece *piece, sl_text text);
void sl_build_space(sl_builder *builder, sl_markup_piece *piece);
void sl_build_edge(sl_builder *builder, sl_markup_piece *piece);

/* Text that the model reads as it stands. */
void sl_build_text(sl_builder *builder, sl_span raw);
/* Words, the notation's references, and white space, of which a run is one space. */
void sl_build_words(sl_builder *builder, sl_span raw);

/* Closes the element that the piece `opener` began. */
sl_markup_piece *sl_build_close(sl_builder *builder, int opener, sl_markup_kind kind, sl_span raw);
/* An element that comes out unchanged, where the model puts the stand-in for its text `inner`. */
void sl_build_kept(sl_builder *builder, sl_span raw, sl_span inner, sl_markup_role role);
/* Prose inside the last piece. */
void sl_build_inset(sl_builder *builder, sl_span raw, const sl_notation *notation);

/* Whether a new word starts at `next`, though only tags part it from the last. Between two elements that is
 * likely, and elsewhere it takes two whole words. */
bool sl_builder_parts_words(sl_builder *builder, int32_t next, bool between_elements);

static inline bool sl_is_ascii_space(int c) {
    return c == ' ' || c == '\t' || c == '\n' || c == '\f' || c == '\r';
}

#endif
