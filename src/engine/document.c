/* A document's life: read, split, run until each sentence is settled, and assembled in order. */
#include "align/tags.h"
#include "base/numbers.h"
#include "base/status.h"
#include "engine/document_parts.h"
#include "text/unicode.h"

#include <stdlib.h>

/* Says why memory ran out, when it was the budget and not the system. */
static sl_status explain(const sl_document *document, sl_status status, sl_error *error) {
    if (status != SL_NO_MEMORY || !(document->over_budget || document->arena.over_budget))
        return status;
    size_t limit = document->options.budget->limit;
    if (document->arena.bytes > limit / 2)
        return sl_fail(error, SL_TOO_LARGE,
                       "text needs more than the memory limit of %zu bytes; send it in parts", limit);
    return sl_fail(error, SL_BUSY, "the memory limit of %zu bytes is in use; try again, or send less text",
                   limit);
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
    result->sentences = SL_NEW(&document->arena, sl_sentence, document->count);
    if (!result->sentences)
        return sl_no_memory(error);
    result->sentence_count = document->count;
    sl_task task = document->options.request->task;
    if (task == SL_INSPECT || task == SL_TOKENIZE)
        SL_TRY(sl_unit_write_source(document, &document->units[0], &result->sentences[0].source, error));
    return task == SL_TOKENIZE ? sl_unit_warn(document, &document->units[0], &result->sentences[0], error)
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

static void release_unit(sl_document *document, sl_unit *unit) {
    sl_attempt_free(document, unit->next);
    sl_attempt_free(document, unit->best);
    unit->next = unit->best = NULL;
}

void sl_document_free(sl_document *document) {
    if (!document)
        return;
    for (int i = 0; i < document->count; i++)
        release_unit(document, &document->units[i]);
    sl_buffer_free(&document->translation);
    sl_arena_free(&document->arena);
    free(document);
}

int64_t sl_document_tokens(const sl_document *document) {
    return document->tokens;
}

const sl_sequence_plan *sl_document_plan(const sl_document *document, int sentence) {
    static const sl_sequence_plan nothing;
    const sl_unit *unit = &document->units[sentence];
    return unit->settled ? &nothing : &unit->next->plan;
}

sl_status sl_document_accept(sl_document *document, int sentence, const sl_decoded *hypotheses, int count,
                             bool *again, sl_error *error) {
    sl_unit *unit = &document->units[sentence];
    sl_status status = sl_unit_review(document, unit, hypotheses, count, error);
    document->over_budget |= unit->next && unit->next->arena.over_budget;
    *again = status == SL_OK && !unit->settled;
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

/* What stands before sentence `index`, or after the last, just as it came. */
static sl_status append_gap(sl_document *document, int index, sl_error *error) {
    sl_span before = index ? document->units[index - 1].plain : SL_NO_SPAN;
    sl_span after = index < document->count ? document->units[index].plain : SL_NO_SPAN;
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

static sl_status publish_next(sl_document *document, sl_error *error) {
    sl_unit *unit = &document->units[document->published];
    sl_sentence *sentence = &document->result->sentences[document->published];
    if (keeps_gaps(document))
        SL_TRY(append_gap(document, document->published, error));
    SL_TRY(sl_unit_write(document, unit, sentence, error));
    SL_TRY(sl_unit_warn(document, unit, sentence, error));
    release_unit(document, unit);
    sl_text target = document->item->target.bytes ? document->item->target : sentence->best.target.text;
    size_t from = document->translation.length;
    sl_buffer_append(&document->translation, target.bytes, target.length);
    return count_appended(document, from, error);
}

static sl_status publish(sl_document *document, sl_error *error) {
    if (document->options.request->task == SL_TOKENIZE)
        document->published = document->count;
    for (; document->published < document->count; document->published++) {
        if (!document->units[document->published].settled)
            return SL_OK;
        SL_TRY(publish_next(document, error));
    }
    if (document->result->translation.bytes)
        return SL_OK;
    SL_TRY(keeps_gaps(document) ? append_gap(document, document->count, error)
                                : count_appended(document, document->translation.length, error));
    document->result->translation = (sl_text){document->translation.bytes, document->translation.length};
    return SL_OK;
}

sl_status sl_document_publish(sl_document *document, int *final_count, sl_error *error) {
    sl_status status = explain(document, publish(document, error), error);
    *final_count = document->published;
    return status;
}
