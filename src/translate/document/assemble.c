/* Joins settled sentences and the gaps between them into the translation. */
#include "base/status.h"
#include "text/unicode.h"
#include "translate/document/parts.h"
#include "translate/format/tags.h"

sl_segment *sl_document_unsettled(const sl_document *document, int sentence) {
    sl_segment *segment = &document->segments[sentence];
    while (segment && segment->settled)
        segment = segment->rest;
    return segment;
}

/* A script without spaces leaves none between its sentences, but their translations may need one. */
static bool needs_space(const sl_document *document, sl_span before, sl_span after) {
    sl_text written = {document->translation.bytes, document->translation.length};
    return before.start >= 0 && before.end == after.start &&
           sl_char_before(document->source.normal.origin, before.end) >= 0x3000 &&
           sl_is_one_of(sl_char_before(written, (int32_t)written.length), ".!?,;:");
}

static sl_status count_appended(sl_document *document, size_t from, sl_error *error) {
    sl_buffer *out = &document->translation;
    if (!sl_buffer_append(out, "", 0))
        return sl_no_memory(error);
    sl_text added = {out->bytes + from, out->length - from};
    document->translation_length += sl_length_in(document->options.request->offsets, added);
    return SL_OK;
}

/* What stands before the sentence `after`, or after the last for SL_NO_SPAN, just as it came. */
static sl_status append_gap(sl_document *document, sl_span after, sl_error *error) {
    sl_span before = document->last_written;
    document->last_written = after;
    size_t from = document->translation.length;
    if (needs_space(document, before, after))
        sl_buffer_puts(&document->translation, " ");
    sl_tags_gap(&document->source.markup, before, after, &document->translation);
    return count_appended(document, from, error);
}

/* With one sequence that is shown step by step, or a given target, the target is the whole translation. */
static bool keeps_gaps(const sl_document *document) {
    return document->options.request->task == SL_TRANSLATE && !document->is_forced;
}

static sl_status publish_segment(sl_document *document, sl_segment *segment, sl_error *error) {
    sl_sentence *sentence = &document->result->sentences[document->written];
    if (keeps_gaps(document))
        SL_TRY(append_gap(document, segment->plain, error));
    SL_TRY(sl_segment_write(document, segment, sentence, error));
    SL_TRY(sl_segment_warn(document, segment, sentence, error));
    sl_segment_release(segment);
    document->written++;
    sl_text target = document->item->target.bytes ? document->item->target : sentence->best.target.text;
    size_t from = document->translation.length;
    sl_buffer_append(&document->translation, target.bytes, target.length);
    return count_appended(document, from, error);
}

sl_status sl_document_assemble(sl_document *document, bool *more, sl_error *error) {
    if (document->options.request->task == SL_TOKENIZE)
        document->written = document->published = document->count;
    if (document->published < document->count) {
        *more = !sl_document_unsettled(document, document->published);
        sl_segment *first = *more ? &document->segments[document->published++] : NULL;
        for (sl_segment *segment = first; segment; segment = segment->rest)
            SL_TRY(publish_segment(document, segment, error));
        if (document->published < document->count)
            return SL_OK;
    }
    *more = false;
    if (document->result->translation.bytes)
        return SL_OK;
    SL_TRY(keeps_gaps(document) ? append_gap(document, SL_NO_SPAN, error)
                                : count_appended(document, document->translation.length, error));
    document->result->sentence_count = document->written;
    document->result->translation = (sl_text){document->translation.bytes, document->translation.length};
    return SL_OK;
}
