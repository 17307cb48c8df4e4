/* A document's life: read, split, run until each sentence is settled, and assembled in order. */
#include "base/numbers.h"
#include "base/status.h"
#include "text/unicode.h"
#include "translate/document/parts.h"
#include "translate/format/html/tags.h"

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

/* A sentence's halves run in turn, under its own number. NULL when all are settled. */
static sl_segment *first_unsettled(const sl_document *document, int sentence) {
    sl_segment *segment = &document->segments[sentence];
    while (segment && segment->settled)
        segment = segment->rest;
    return segment;
}

const sl_sequence_plan *sl_document_plan(const sl_document *document, int sentence) {
    static const sl_sequence_plan nothing;
    const sl_segment *segment = first_unsettled(document, sentence);
    return segment ? &segment->next->plan : &nothing;
}

sl_status sl_document_accept(sl_document *document, int sentence, const sl_decoded *hypotheses, int count,
                             bool *again, sl_error *error) {
    sl_segment *segment = first_unsettled(document, sentence);
    int *spare = &document->segments[sentence].spare;
    bool halved = false;
    sl_status status = sl_segment_review(document, segment, hypotheses, count, error);
    if (status == SL_OK && segment->settled && *spare && sl_segment_omission(document, segment).start >= 0)
        status = sl_segment_halve(document, segment, &halved, error);
    *spare -= halved;
    document->over_budget |= segment->next && segment->next->arena.over_budget;
    *again = status == SL_OK && first_unsettled(document, sentence);
    return explain(document, status, error);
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
    sl_text plain = document->source.normal.origin;
    size_t from = document->translation.length;
    if (needs_space(document, before, after))
        sl_buffer_puts(&document->translation, " ");
    if (document->source.is_html) {
        sl_tags_gap(&document->source.markup, before, after, &document->translation);
    } else {
        sl_text gap = sl_slice(
            plain, (sl_span){SL_MAX(before.end, 0), after.start < 0 ? (int32_t)plain.length : after.start});
        sl_buffer_append(&document->translation, gap.bytes, gap.length);
    }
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
    sl_segment_release(document, segment);
    document->written++;
    sl_text target = document->item->target.bytes ? document->item->target : sentence->best.target.text;
    size_t from = document->translation.length;
    sl_buffer_append(&document->translation, target.bytes, target.length);
    return count_appended(document, from, error);
}

static sl_status publish(sl_document *document, sl_error *error) {
    if (document->options.request->task == SL_TOKENIZE)
        document->written = document->published = document->count;
    for (; document->published < document->count; document->published++) {
        if (first_unsettled(document, document->published))
            return SL_OK;
        for (sl_segment *segment = &document->segments[document->published]; segment; segment = segment->rest)
            SL_TRY(publish_segment(document, segment, error));
    }
    if (document->result->translation.bytes)
        return SL_OK;
    SL_TRY(keeps_gaps(document) ? append_gap(document, SL_NO_SPAN, error)
                                : count_appended(document, document->translation.length, error));
    document->result->sentence_count = document->written;
    document->result->translation = (sl_text){document->translation.bytes, document->translation.length};
    return SL_OK;
}

sl_status sl_document_publish(sl_document *document, int *final_count, sl_error *error) {
    sl_status status = explain(document, publish(document, error), error);
    *final_count = document->written;
    return status;
}
