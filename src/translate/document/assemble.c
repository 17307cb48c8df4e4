/* Joins settled sentences and the gaps between them into the translation. */
#include "base/status.h"
#include "text/spacing.h"
#include "text/unicode.h"
#include "translate/document/parts.h"
#include "translate/format/extent.h"
#include "translate/format/tags.h"
#include "translate/review/findings.h"

sl_segment *sl_document_unsettled(const sl_document *document, int sentence) {
    sl_segment *segment = &document->segments[sentence];
    while (segment && segment->settled)
        segment = segment->rest;
    return segment;
}

static sl_gap_change change_gap(const sl_document *document, const sl_assembly *draft, sl_span after) {
    if (draft->last.start < 0 || after.start < draft->last.end)
        return SL_GAP_KEPT;
    return sl_change_gap(document->source.normal.origin, (sl_span){draft->last.end, after.start},
                         (sl_text){draft->text.bytes, draft->text.length},
                         document->options.frame.target_lang);
}

static sl_status count_appended(const sl_document *document, sl_assembly *draft, size_t from,
                                sl_error *error) {
    sl_buffer *out = &draft->text;
    if (!sl_buffer_append(out, "", 0))
        return sl_no_memory(error);
    draft->length +=
        sl_length_in(document->options.request->offsets, (sl_text){out->bytes + from, out->length - from});
    return SL_OK;
}

sl_status sl_assembly_add(const sl_document *document, sl_assembly *draft, sl_text text, sl_error *error) {
    size_t from = draft->text.length;
    sl_buffer_append(&draft->text, text.bytes, text.length);
    return count_appended(document, draft, from, error);
}

sl_status sl_assembly_add_gap(const sl_document *document, sl_assembly *draft, sl_piece_range part,
                              sl_span after, sl_error *error) {
    size_t from = draft->text.length;
    sl_gap_change change = change_gap(document, draft, after);
    if (change == SL_GAP_ADDED)
        sl_buffer_puts(&draft->text, " ");
    sl_tags_gap(&document->source.markup, part, draft->last, after, &draft->text);
    if (change == SL_GAP_DROPPED && draft->text.length == from + 1) /* with no tag beside it */
        draft->text.bytes[--draft->text.length] = 0;
    draft->last = after;
    return count_appended(document, draft, from, error);
}

/* With one sequence that is shown step by step, or a given target, the target is the whole translation. */
static bool keeps_gaps(const sl_document *document) {
    return document->options.request->task == SL_TRANSLATE && !document->is_forced && !document->is_unchanged;
}

static sl_status publish_segment(sl_document *document, sl_segment *segment, sl_error *error) {
    sl_sentence *sentence = &document->result->sentences[document->written];
    SL_TRY(sl_segment_write(document, segment, sentence, error));
    SL_TRY(sl_segment_warn(document, segment, sentence, error));
    const sl_frame *frame = &document->options.frame;
    sl_reviewer reviewer = {document->options.request, frame->source_lang, frame->target_lang,
                            document->translates};
    SL_TRY(sl_review_create(&reviewer, sentence, &document->arena, error));
    sl_segment_release(segment);
    document->written++;
    return SL_OK;
}

sl_segment *sl_segment_peek(const sl_document *document, sl_segment_cursor *cursor, bool in_insets) {
    for (; !cursor->segment && cursor->next < document->count; cursor->next++) {
        sl_segment *segment = &document->segments[cursor->next];
        if (sl_markup_is_inset(&document->source.markup, segment->plain.start) == in_insets)
            cursor->segment = segment;
    }
    return cursor->segment;
}

/* A text whose pieces were rearranged stays as it was given if no sentence of it changes. */
static sl_status compare_next(sl_document *document, bool *more, sl_error *error) {
    sl_segment *segment = sl_segment_peek(document, &document->comparing, false);
    document->is_unchanged = !segment;
    *more = !segment || segment->settled;
    if (!segment || !segment->settled)
        return SL_OK;
    document->comparing.segment = segment->rest;
    sl_text text;
    bool unchanged;
    SL_TRY(sl_segment_preview(document, segment, &text, &unchanged, error));
    document->is_changed = !unchanged;
    return SL_OK;
}

/* `segment` is NULL for the last gap. */
static sl_status add_gap(sl_document *document, const sl_segment *segment, bool *more, sl_error *error) {
    const sl_markup *markup = &document->source.markup;
    sl_assembly *draft = &document->draft, before = *draft;
    int last = segment ? sl_extent_of(markup, segment->plain).first - 1 : markup->body.last;
    SL_TRY(sl_insets_join(document, last, &document->has_gap, more, error));
    if (!document->has_gap)
        return SL_OK;
    SL_TRY(sl_assembly_add_gap(document, draft, markup->body, segment ? segment->plain : SL_NO_SPAN, error));
    return sl_insets_locate(document, before.text.length, before.length, 0, error);
}

static sl_status add_sentence(sl_document *document, sl_segment *segment, bool *more, sl_error *error) {
    const sl_markup *markup = &document->source.markup;
    sl_assembly *draft = &document->draft, before = *draft;
    bool joined = true;
    if (markup->inset_count)
        SL_TRY(sl_insets_join(document, sl_extent_of(markup, segment->plain).last, &joined, more, error));
    if (!joined)
        return SL_OK;
    document->publishing.segment = segment->rest;
    document->has_gap = false;
    segment->target_start = draft->length;
    const sl_sentence *sentence = &document->result->sentences[document->written];
    SL_TRY(publish_segment(document, segment, error));
    SL_TRY(sl_assembly_add(document, draft,
                           document->item->target.bytes ? document->item->target : sentence->best.target.text,
                           error));
    return sl_insets_locate(document, before.text.length, before.length, before.text.length, error);
}

static sl_status finish(sl_document *document, sl_error *error) {
    sl_assembly *draft = &document->draft;
    if (document->is_unchanged)
        draft->text.length = 0;
    SL_TRY(
        sl_assembly_add(document, draft, document->is_unchanged ? document->source.raw : SL_TEXT(""), error));
    document->result->sentence_count = document->written;
    document->result->translation = (sl_text){draft->text.bytes, draft->text.length};
    return SL_OK;
}

sl_status sl_document_assemble(sl_document *document, bool *more, sl_error *error) {
    *more = !document->result->translation.bytes;
    if (!*more)
        return SL_OK;
    if (document->options.request->task == SL_TOKENIZE)
        document->written = document->publishing.next = document->count;
    if (document->source.markup.rearranged && keeps_gaps(document) && !document->is_changed)
        return compare_next(document, more, error);
    sl_segment *segment = sl_insets_take(document);
    if (segment)
        return publish_segment(document, segment, error);
    segment = sl_segment_peek(document, &document->publishing, false);
    *more = !segment || segment->settled;
    if (*more && keeps_gaps(document) && !document->has_gap)
        return add_gap(document, segment, more, error);
    if (segment)
        return *more ? add_sentence(document, segment, more, error) : SL_OK;
    *more = false;
    return finish(document, error);
}
