/* The sentences of an inset are joined before the tag that holds it is written, and are published after, when
 * it is known where they stand. Each call does one sentence's work. */
#include "base/status.h"
#include "text/unicode.h"
#include "translate/document/parts.h"

static bool holds(const sl_inset *inset, const sl_segment *segment) {
    return segment && segment->plain.start < inset->plain.end;
}

static sl_status append(sl_document *document, const sl_inset *inset, sl_segment *segment, sl_error *error) {
    sl_assembly *draft = &document->insets.draft;
    SL_TRY(sl_assembly_add_gap(document, draft, inset->pieces, segment ? segment->plain : SL_NO_SPAN, error));
    if (!segment)
        return SL_OK;
    sl_text text;
    bool unchanged;
    SL_TRY(sl_segment_preview(document, segment, &text, &unchanged, error));
    segment->target_start = draft->length;
    return sl_assembly_add(document, draft, text, error);
}

sl_status sl_insets_join(sl_document *document, int last_piece, bool *joined, bool *more, sl_error *error) {
    sl_insets *state = &document->insets;
    const sl_markup *markup = &document->source.markup;
    *joined = state->joined == markup->inset_count || markup->insets[state->joined].host > last_piece;
    if (*joined)
        return SL_OK;
    sl_inset *inset = &markup->insets[state->joined];
    sl_segment *segment = sl_segment_peek(document, &state->joining, true);
    if (holds(inset, segment)) {
        *more = segment->settled;
        if (segment->settled)
            state->joining.segment = segment->rest;
        return segment->settled ? append(document, inset, segment, error) : SL_OK;
    }
    SL_TRY(append(document, inset, NULL, error));
    sl_buffer *text = &state->draft.text;
    inset->translation = (sl_text){sl_arena_copy(&document->arena, text->bytes, text->length), text->length};
    state->joined++;
    text->length = 0;
    state->draft.length = 0;
    return inset->translation.bytes ? SL_OK : sl_no_memory(error);
}

sl_status sl_insets_locate(sl_document *document, size_t from, int32_t from_offset, size_t origin,
                           sl_error *error) {
    sl_insets *state = &document->insets;
    if (state->located == state->joined)
        return SL_OK;
    const sl_buffer *all = &document->draft.text;
    sl_ruler ruler;
    if (!sl_ruler_create((sl_text){all->bytes + from, all->length - from}, document->options.request->offsets,
                         from_offset, &document->arena, &ruler))
        return sl_no_memory(error);
    for (; state->located < state->joined; state->located++) {
        sl_inset *inset = &document->source.markup.insets[state->located];
        int32_t at = inset->written_at + (int32_t)origin - (int32_t)from;
        inset->written_at = sl_ruler_measure(&ruler, (sl_span){at, at}).start;
    }
    return SL_OK;
}

sl_segment *sl_insets_take(sl_document *document) {
    sl_insets *state = &document->insets;
    const sl_inset *insets = document->source.markup.insets;
    sl_segment *segment =
        state->published < state->located ? sl_segment_peek(document, &state->publishing, true) : NULL;
    while (state->published < state->located && !holds(&insets[state->published], segment))
        state->published++;
    if (!segment || state->published == state->located)
        return NULL;
    state->publishing.segment = segment->rest;
    segment->target_start += insets[state->published].written_at;
    return segment;
}
