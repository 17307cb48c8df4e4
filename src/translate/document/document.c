/* A document's life: read, split, run until each sentence is settled, and assembled in order. */
#include "translate/document/document.h"
#include "base/numbers.h"
#include "base/status.h"
#include "text/unicode.h"
#include "translate/document/parts.h"

#include <stdlib.h>

static void settle_options(sl_document *document) {
    const sl_request *request = document->options.request;
    const sl_item *item = document->item;
    document->translates = document->options.frame.translates;
    document->is_forced = item->target.bytes || item->target_ids.values;
    bool splits = request->task == SL_TRANSLATE && !document->is_forced && !item->prefix.bytes &&
                  !item->prefix_ids.values;
    sl_split usual = document->translates ? SL_SPLIT_SENTENCES : SL_SPLIT_NONE;
    document->split = !splits ? SL_SPLIT_NONE : request->split == SL_SPLIT_DEFAULT ? usual : request->split;
    document->may_cut = splits && (document->translates || document->split != SL_SPLIT_NONE);
    document->source_limit = document->options.shared.source_limit;
    document->target_limit = document->options.shared.target_limit;
}

static sl_status size_result(sl_document *document, sl_error *error) {
    sl_result *result = document->result;
    size_t room = (size_t)document->count; /* a stream's reader holds the array, so it cannot move later */
    for (int i = 0; i < document->count; i++)
        room += (size_t)document->segments[i].spare;
    result->sentences = SL_NEW(&document->arena, sl_sentence, room);
    if (!result->sentences)
        return sl_no_memory(error);
    result->sentence_count = document->count;
    sl_task task = document->options.request->task;
    if (task == SL_INSPECT || task == SL_TOKENIZE)
        SL_TRY(
            sl_segment_write_source(document, &document->segments[0], &result->sentences[0].source, error));
    return task == SL_TOKENIZE
               ? sl_segment_warn(document, &document->segments[0], &result->sentences[0], error)
               : SL_OK;
}

sl_status sl_document_create(const sl_document_options *options, int item, sl_result *result,
                             sl_document **document, sl_error *error) {
    sl_document *made = *document = malloc(sizeof *made);
    if (!made)
        return sl_no_memory(error);
    *made = (sl_document){.options = *options,
                          .item = &options->request->items[item],
                          .result = result,
                          .draft = {.text.budget = options->budget, .last = SL_NO_SPAN},
                          .insets.draft = {.text.budget = options->budget, .last = SL_NO_SPAN},
                          .arena = {.budget = options->budget}};
    settle_options(made);
    return sl_document_read_inputs(made, error);
}

sl_status sl_document_prepare(sl_document *document, bool *more, sl_error *error) {
    *more = !document->is_split || document->taken < document->found.count;
    if (!document->is_split)
        return sl_document_split(document, error);
    return *more ? sl_document_take_sentence(document, error) : size_result(document, error);
}

void sl_document_free(sl_document *document) {
    if (!document)
        return;
    for (int i = 0; i < document->count; i++)
        for (sl_segment *segment = &document->segments[i]; segment; segment = segment->rest)
            sl_segment_release(segment);
    sl_buffer_free(&document->draft.text);
    sl_buffer_free(&document->insets.draft.text);
    sl_arena_free(&document->arena);
    free(document);
}

void sl_document_set_reverse(sl_document *document, const sl_result *reverse) {
    if (reverse && reverse->sentence_count == 1 && reverse->sentences->best.alignment)
        document->reverse = reverse;
}

int64_t sl_document_tokens(const sl_document *document) {
    return document->tokens;
}

int64_t sl_document_reply_bytes(const sl_document *document) {
    return (int64_t)document->source.raw.length + document->repeated_bytes;
}

const sl_sequence_plan *sl_document_plan(const sl_document *document, int sentence) {
    static const sl_sequence_plan nothing;
    const sl_segment *segment = sl_document_unsettled(document, sentence);
    return segment ? &segment->next->plan : &nothing;
}

sl_status sl_document_accept(sl_document *document, int sentence, const sl_decoded *hypotheses, int count,
                             bool *again, sl_error *error) {
    sl_segment *segment = sl_document_unsettled(document, sentence);
    sl_status status =
        sl_segment_review(document, segment, hypotheses, count, &document->segments[sentence].spare, error);
    *again = status == SL_OK && sl_document_unsettled(document, sentence);
    return status;
}

/* A sentence a call, once every word has its last place in the translation. */
static sl_status project_some(sl_document *document, bool *more, sl_error *error) {
    sl_result *result = document->result;
    sl_projection *projection = &document->projection;
    if (!projection->projected && !sl_projection_create(document->item->spans, &document->arena, projection))
        return sl_no_memory(error);
    result->projected = (sl_span_list){projection->projected, projection->count};
    *more = document->projected < result->sentence_count;
    return *more ? sl_projection_add(projection, result->sentences[document->projected++].best.alignment,
                                     document->options.budget, error)
                 : SL_OK;
}

sl_status sl_document_publish(sl_document *document, int *final_count, bool *more, sl_error *error) {
    sl_status status = sl_document_assemble(document, more, error);
    *final_count = document->written;
    bool projects = status == SL_OK && document->result->translation.bytes && document->item->spans.values;
    return projects ? project_some(document, more, error) : status;
}
