/* Puts a source's tags back on the words that they were translated into. A translation is its gaps and
 * its sentences in turn, with a gap first and last. Source spans are in bytes of the markup's plain text. */
#ifndef SL_TRANSLATE_FORMAT_TAGS_H
#define SL_TRANSLATE_FORMAT_TAGS_H

#include "base/buffer.h"
#include "searchlight/result.h"
#include "translate/format/markup.h"

/* Appends the markup and white space between two neighbouring sentences of `part`, which is the markup's body
 * or an inset's pieces. `before` is SL_NO_SPAN for the first gap and `after` for the last. Failure shows in
 * `out`. */
void sl_tags_gap(const sl_markup *markup, sl_piece_range part, sl_span before, sl_span after, sl_buffer *out);

/* Whether any tag moves with the sentence, so that it takes an alignment to place. */
bool sl_tags_within(const sl_markup *markup, sl_span sentence);

typedef struct {
    sl_text text;
    int32_t *starts,
        *ends; /* [plain length + 1]: where in `text` a span starts or ends at that byte; NULL: there */
} sl_tagged;

/* Puts tags into `target`, a plain translation of `sentence`. `alignment` is as sl_align_words left it;
 * without one, tags keep their relative places. It serves alternatives too, after the best. */
sl_status sl_tags_place(const sl_markup *markup, sl_span sentence, sl_text target,
                        const sl_alignment *alignment, sl_arena *arena, sl_tagged *tagged, sl_error *error);

/* Where a span of the plain target stands in `tagged->text`. SL_NO_SPAN stays as it is. */
sl_span sl_tagged_span(const sl_tagged *tagged, sl_span plain);

#endif
