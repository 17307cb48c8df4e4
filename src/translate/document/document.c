/* A document's life: read, split, run until each sentence is settled, and assembled in order. */
#include "base/numbers.h"
#include "base/status.h"
#include "text/unicode.h"
#include "translate/document/parts.h"

#include <stdlib.h>

/* Says why memory ran out, when it was the budget and not the system. */
static sl_status explain(const sl_document *document, sl_status status, sl_error *error) {
    if (status != SL_NO_MEMORY || !(document->over_budget || document->arena.over_budget))
        return status;
    return sl_fail(error, SL_BUSY, "the memory budget of %zu bytes is full; try again, or send less at once",
                   document->options.budget->limit);
}

/* A prompt such as "summarize: " sets another task. */
static bool asks_for_translation(const sl_document_options *options) {
    sl_text prompt = options->request->prompt;
    return options->model->info.translates &&
           (!prompt.length || memmem(prompt.bytes, prompt.length, "ranslat", 7));
}

static void settle_options(sl_document *document) {
    const sl_request *request = document->options.request;
    const sl_model_info *info = &document->options.model->info;
    const sl_item *item = document->item;
    document->translates = asks_for_translation(&document->options);
    document->is_forced = item->target.bytes || item->target_ids.values;
    bool splits = request->task == SL_TRANSLATE && !document->is_forced && !item->prefix.bytes &&
                  !item->prefix_ids.values;
    sl_split usual = document->translates ? SL_SPLIT_SENTENCES : SL_SPLIT_NONE;
    document->split = !splits ? SL_SPLIT_NONE : request->split == SL_SPLIT_DEFAULT ? usual : request->split;
    document->may_cut = splits && (document->translates || document->split != SL_SPLIT_NONE);
    int64_t limit = document->options.limits->sequence_tokens;
    document->source_limit = (int)SL_MIN(limit, info->max_source_tokens);
    document->target_limit = (int)SL_MIN(limit, info->max_target_tokens);
    if (request->task == SL_TOKENIZE) /* counting tokens is how a caller learns that a text is too long */
        document->source_limit = (int)SL_MIN(document->options.limits->request_tokens, INT32_MAX / 64);
}

static sl_status prepare(sl_document *document, sl_error *error) {
    settle_options(document);
    SL_TRY(sl_document_read_inputs(document, error));
    SL_TRY(sl_document_split(document, error));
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
                          .last_written = SL_NO_SPAN,
                          .arena = {.budget = options->budget}};
    sl_status status = explain(made, prepare(made, error), error);
    if (status != SL_OK) {
        sl_document_free(made);
        *document = NULL;
        result->sentences = NULL;
        result->sentence_count = 0;
    }
    return status;
}

void sl_document_free(sl_document *document) {
    if (!document)
        return;
    for (int i = 0; i < document->count; i++)
        for (sl_segment *segment = &document->segments[i]; segment; segment = segment->rest)
            sl_segment_release(document, segment);
    sl_buffer_free(&document->translation);
    sl_arena_free(&document->arena);
    free(document);
}

int64_t sl_document_tokens(const sl_document *document) {
    return document->tokens;
}

const sl_sequence_plan *sl_document_plan(const sl_document *document, int sentence) {
    static const sl_sequence_plan nothing;
    const sl_segment *segment = sl_document_unsettled(document, sentence);
    return segment ? &segment->next->plan : &nothing;
}

sl_status sl_document_accept(sl_document *document, int sentence, const sl_decoded *hypotheses, int count,
                             bool *again, sl_error *error) {
    sl_segment *segment = sl_document_unsettled(document, sentence);
    int *spare = &document->segments[sentence].spare;
    bool halved = false;
    sl_status status = sl_segment_review(document, segment, hypotheses, count, error);
    if (status == SL_OK && segment->settled && *spare && sl_segment_omission(document, segment).start >= 0)
        status = sl_segment_halve(document, segment, &halved, error);
    *spare -= halved;
    document->over_budget |= segment->next && segment->next->arena.over_budget;
    *again = status == SL_OK && sl_document_unsettled(document, sentence);
    return explain(document, status, error);
}

sl_status sl_document_publish(sl_document *document, int *final_count, sl_error *error) {
    sl_status status = explain(document, sl_document_assemble(document, error), error);
    *final_count = document->written;
    return status;
}
