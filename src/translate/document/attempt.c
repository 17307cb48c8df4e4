/* Turns one reading of a sentence into the ids and bounds that the scheduler runs. */
#include "base/numbers.h"
#include "base/status.h"
#include "text/unicode.h"
#include "translate/document/parts.h"
#include "translate/guards/foreign.h"

#include <stdlib.h>

/* No language takes more than GROWTH times the tokens of another, and SLACK over. */
enum {
    GROWTH = 3,
    SLACK = 16
};

enum {
    WIDER_BEAM = 4,
    STEERED_BEAM = 8,
    LANGUAGE_SAMPLE = 1024 /* bytes */
};

bool sl_document_aligns(const sl_document *document) {
    const sl_request *request = document->options.request;
    return document->options.profile &&
           (request->alignment != SL_OFF || document->item->spans.count || request->review) &&
           (request->task == SL_TRANSLATE || request->task == SL_ALIGN);
}

static void append(sl_tokens *tokens, int32_t id, sl_span span) {
    tokens->ids[tokens->count] = id;
    tokens->spans[tokens->count++] = span;
}

static sl_status reserve(sl_tokens *tokens, int count, sl_arena *arena, sl_error *error) {
    *tokens = (sl_tokens){0, SL_NEW(arena, int32_t, count), SL_NEW(arena, sl_span, count)};
    return tokens->ids && tokens->spans ? SL_OK : sl_no_memory(error);
}

/* A span of the prompt and the masked text, in the sentence. */
static sl_span unmask(const sl_mask *mask, int32_t prompt, sl_span span) {
    if (span.start < prompt && span.end <= prompt)
        return SL_NO_SPAN;
    sl_span own =
        sl_rewrite_back(&mask->rewrite, (sl_span){SL_MAX(span.start - prompt, 0), span.end - prompt});
    return own.start == own.end && span.start < span.end ? SL_NO_SPAN : own;
}

static sl_status encode_source(const sl_document *document, sl_attempt *attempt, sl_error *error) {
    if (document->given.count) {
        attempt->source = document->given;
        attempt->text_tokens = document->given.count;
        return SL_OK;
    }
    const sl_frame *frame = &document->options.frame;
    sl_text prompt = frame->prompt, text = attempt->mask.rewrite.text;
    char *joined = SL_NEW(&attempt->arena, char, prompt.length + text.length + 1);
    if (!joined)
        return sl_no_memory(error);
    if (prompt.length)
        memcpy(joined, prompt.bytes, prompt.length);
    memcpy(joined + prompt.length, text.bytes, text.length);
    sl_tokens own, *all = &attempt->source;
    SL_TRY(sl_tokenizer_encode(document->options.model->tokenizers[SL_SOURCE],
                               (sl_text){joined, prompt.length + text.length}, &attempt->arena, &own, error));
    SL_TRY(reserve(all, frame->before_count + own.count + frame->after_count, &attempt->arena, error));
    for (int i = 0; i < frame->before_count; i++)
        append(all, frame->before[i], SL_NO_SPAN);
    for (int i = 0; i < own.count; i++) {
        append(all, own.ids[i], unmask(&attempt->mask, (int32_t)prompt.length, own.spans[i]));
        attempt->text_tokens += all->spans[all->count - 1].start >= 0;
    }
    for (int i = 0; i < frame->after_count; i++)
        append(all, frame->after[i], SL_NO_SPAN);
    return SL_OK;
}

static sl_status encode_forced_text(const sl_document *document, sl_attempt *attempt, sl_error *error) {
    const sl_model *model = document->options.model;
    sl_reading reading = {.style = attempt->reading.style};
    SL_TRY(sl_mask_create(&document->forced.masker, document->forced_span, reading, &attempt->mask,
                          &attempt->arena, &attempt->forced_mask, error));
    sl_tokens own, *all = &attempt->forced;
    SL_TRY(sl_tokenizer_encode(model->tokenizers[SL_TARGET], attempt->forced_mask.rewrite.text,
                               &attempt->arena, &own, error));
    SL_TRY(reserve(all, own.count + 2, &attempt->arena, error));
    if (document->options.frame.forced_first >= 0)
        append(all, document->options.frame.forced_first, SL_NO_SPAN);
    for (int i = 0; i < own.count; i++)
        append(all, own.ids[i], unmask(&attempt->forced_mask, 0, own.spans[i]));
    if (document->is_forced)
        append(all, model->generation.end, SL_NO_SPAN);
    return SL_OK;
}

static sl_status encode_forced(const sl_document *document, sl_attempt *attempt, sl_error *error) {
    const sl_item *item = document->item;
    sl_ints given = item->target_ids.values ? item->target_ids : item->prefix_ids;
    const char *field = item->target_ids.values ? "target_ids"
                        : given.values          ? "prefix_ids"
                                                : document->forced.field;
    const int32_t *first = &document->options.frame.forced_first;
    if (document->forced.raw.bytes)
        SL_TRY(encode_forced_text(document, attempt, error));
    else if (given.count || document->is_forced)
        attempt->forced = (sl_tokens){given.count, (int32_t *)given.values, NULL};
    else
        attempt->forced = (sl_tokens){*first >= 0, (int32_t *)first, NULL};
    if (field && attempt->forced.count > document->target_limit)
        return sl_fail(error, SL_TOO_LARGE,
                       "%s has %d tokens, and the limit is %d in one sequence; shorten it", field,
                       attempt->forced.count, document->target_limit);
    return SL_OK;
}

static bool needs_attention(const sl_document *document, const sl_attempt *attempt) {
    if (!document->options.profile)
        return false;
    bool steers = attempt->mask.count || attempt->mask.terms.count ||
                  sl_markup_has_tags(&document->source.markup) ||
                  (document->options.guards && document->translates);
    return sl_document_aligns(document) || (steers && !document->is_forced);
}

static bool needs_heads(const sl_document *document) {
    const sl_document_options *options = &document->options;
    if (!options->own_profile)
        return false;
    if (options->request->review || !options->own_profile->network.weights)
        return options->request->review;
    return (sl_document_aligns(document) && options->profile == options->own_profile) ||
           (sl_markup_has_tags(&document->source.markup) && !document->is_forced);
}

static sl_status plan_steering(const sl_document *document, sl_attempt *attempt, sl_error *error) {
    sl_alignment_method gaze = document->options.shared.gaze;
    const sl_tokens *source = &attempt->source;
    sl_steer *steers = SL_NEW(&attempt->arena, sl_steer, attempt->repair.count);
    if (!steers)
        return sl_no_memory(error);
    bool are_exact = true;
    for (int i = 0; i < attempt->repair.count; i++) {
        steers[i] = attempt->repair.steers[i];
        steers[i].source = sl_tokens_touching(source->spans, source->count, 0, steers[i].source);
        are_exact &= steers[i].is_exact;
    }
    attempt->plan.steering =
        (sl_steering){.steers = steers,
                      .count = attempt->repair.count,
                      .beam = (int)SL_MIN(are_exact ? 2 : STEERED_BEAM, document->options.limits->beam),
                      .source_length = source->count,
                      .text = sl_tokens_touching(source->spans, source->count, 0, (sl_span){0, INT32_MAX}),
                      .heads = gaze.heads,
                      .head_count = gaze.head_count};
    return SL_OK;
}

/* A term may be far longer than its source. No token is shorter than a byte. */
static int count_term_bytes(const sl_mask *mask) {
    int bytes = 0;
    for (int i = 0; i < mask->terms.count; i++)
        bytes += (int)mask->terms.items[i].target.length;
    return bytes;
}

static void write_plan(const sl_document *document, sl_attempt *attempt) {
    const sl_request *request = document->options.request;
    bool guards = document->options.guards && !document->is_forced;

    bool bounds = guards && document->translates && !request->min_tokens;
    attempt->banned = sl_tokenizer_unknown(document->options.model->tokenizers[SL_TARGET]);
    attempt->plan = (sl_sequence_plan){
        .source = {attempt->source.ids, attempt->source.count},
        .forced = {attempt->forced.ids, attempt->forced.count},
        .whole = document->is_forced,
        .max_tokens = bounds ? SL_MIN(GROWTH * attempt->text_tokens + SLACK + attempt->forced.count +
                                          count_term_bytes(&attempt->mask),
                                      document->target_limit)
                             : 0,
        .banned = {&attempt->banned, attempt->reading.bans_unknown},
        .stop_loops = guards,
        .needs_attention = needs_attention(document, attempt),
        .needs_heads = needs_heads(document),
        .beam = attempt->repair.widened ? (int)SL_MIN(WIDER_BEAM, document->options.limits->beam) : 0,
        .resumed = attempt->repair.resumed};
}

static bool is_copied(const sl_document *document, const sl_mask *mask) {
    const sl_item *item = document->item;
    if (document->is_forced || item->prefix.bytes || item->prefix_ids.values || mask->has_words)
        return false;
    if (!document->options.guards)
        return mask->count > 0;
    return document->translates || !mask->rewrite.origin.length;
}

sl_status sl_attempt_create(sl_document *document, sl_segment *segment, sl_reading reading, sl_repair repair,
                            sl_error *error) {
    sl_attempt *made = segment->next = malloc(sizeof *made);
    if (!made)
        return sl_no_memory(error);
    *made = (sl_attempt){.arena = {.budget = document->options.budget}, .reading = reading, .repair = repair};
    SL_TRY(sl_mask_create(&document->source.masker, segment->span, reading, NULL, &made->arena, &made->mask,
                          error));
    sl_task task = document->options.request->task;
    bool runs = task != SL_TOKENIZE && !is_copied(document, &made->mask) && !segment->is_foreign;
    if (runs || sl_task_shows_positions(task))
        SL_TRY(encode_source(document, made, error));
    if (made->mask.terms.count && is_copied(document, &made->mask))
        return sl_attempt_render_unread(document, made, error);
    if (!runs)
        return SL_OK;
    SL_TRY(encode_forced(document, made, error));
    write_plan(document, made);
    return repair.count ? plan_steering(document, made, error) : SL_OK;
}

/* Code, links and strings to keep are in no language. Only the start of a long sentence is read. */
static sl_status check_language(const sl_document *document, sl_segment *segment, sl_error *error) {
    const sl_input *source = &document->source;
    sl_carried_list carried = sl_carried_within(source->masker.carried, segment->span);
    char sample[LANGUAGE_SAMPLE + U8_MAX_LENGTH];
    int32_t length = 0;
    for (int32_t at = segment->span.start, next = 0; at < segment->span.end && length < LANGUAGE_SAMPLE;) {
        bool is_carried = next < carried.count && carried.items[next].span.start <= at;
        UChar32 c = is_carried ? ' ' : sl_char_next(source->normal.text, &at);
        at = is_carried ? carried.items[next++].span.end : at;
        U8_APPEND_UNSAFE(sample, length, c);
    }
    return sl_is_foreign((sl_text){sample, (size_t)length}, document->options.frame.source_lang,
                         &segment->is_foreign, error);
}

sl_status sl_segment_start(sl_document *document, sl_segment *segment, sl_error *error) {
    /* A prompt may ask for another language than the frame's. */
    if (document->options.request->task == SL_TRANSLATE && document->source.masker.may_adapt &&
        document->options.frame.source_lang && !document->options.request->prompt.length)
        SL_TRY(check_language(document, segment, error));
    sl_reading first = {.hidden_terms = document->options.samples ? ~(sl_term_set)0 : 0};
    return sl_attempt_create(document, segment, first, (sl_repair){0}, error);
}

void sl_attempt_free(sl_attempt *attempt) {
    if (!attempt)
        return;
    sl_arena_free(&attempt->arena);
    free(attempt);
}

void sl_segment_release(sl_segment *segment) {
    sl_attempt_free(segment->next);
    sl_attempt_free(segment->best);
    segment->next = segment->best = NULL;
}
