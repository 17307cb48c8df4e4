/* Reads what a run gave, and decides whether another reading of the sentence might do better. */
#include "base/numbers.h"
#include "base/status.h"
#include "text/unicode.h"
#include "translate/document/parts.h"
#include "translate/guards/checks.h"

enum {
    MOST_RUNS = 4,
};

static void *copy_of(sl_arena *arena, const void *values, size_t count, bool *ok) {
    void *copy = values ? sl_arena_copy(arena, values, count * sizeof(float)) : NULL;
    *ok &= copy || !values;
    return copy;
}

static bool copy_decoded(sl_attempt *attempt, const sl_decoded *given, sl_decoded *copy) {
    size_t count = (size_t)given->count, cells = count * (size_t)attempt->source.count;
    bool ok = true;
    *copy = *given;
    copy->ids = copy_of(&attempt->arena, given->ids, count, &ok);
    copy->logprobs = copy_of(&attempt->arena, given->logprobs, count, &ok);
    copy->attention = copy_of(&attempt->arena, given->attention, cells, &ok);
    copy->own_attention = copy_of(&attempt->arena, given->own_attention, cells, &ok);
    if (given->heads.roots)
        copy->heads.roots =
            (uint8_t *)sl_arena_copy(&attempt->arena, given->heads.roots, cells * given->heads.count);
    return ok && (copy->heads.roots || !given->heads.roots);
}

/* The caller's own bound cut it short, so nothing can be missed in it. */
static bool is_cut_by_request(const sl_document *document, const sl_decoded *decoded) {
    return decoded->finish == SL_FINISH_LENGTH && document->options.request->max_tokens;
}

/* The caller has written its beginning, which no guard is to judge or change. */
static bool has_prefix(const sl_document *document) {
    return document->item->prefix.bytes || document->item->prefix_ids.values;
}

static sl_status spell_out(const sl_document *document, sl_attempt *attempt, sl_rendering *rendering,
                           sl_error *error) {
    const sl_decoded *decoded = &rendering->decoded;
    const sl_tokenizer *tokenizer = document->options.model->tokenizers[SL_TARGET];
    sl_written *written = &rendering->written;
    *written = (sl_written){
        .tokens = {decoded->count, (int32_t *)decoded->ids, SL_NEW(&attempt->arena, sl_span, decoded->count)},
        .unknown = document->options.guards ? sl_tokenizer_unknown(tokenizer) : -1,
        .source_spans = attempt->source.spans,
        .source_count = attempt->source.count,
        .attention = decoded->own_attention ? decoded->own_attention : decoded->attention,
        .language = document->options.frame.target_lang,
        .mends_edges = document->source.masker.may_adapt && !has_prefix(document),
        .complete = document->translates && !document->is_forced && !is_cut_by_request(document, decoded)};
    if (!written->tokens.spans)
        return sl_no_memory(error);
    SL_TRY(sl_tokenizer_decode(tokenizer, decoded->ids, decoded->count, &attempt->arena, &written->text,
                               written->tokens.spans, error));
    for (int i = 0; i < SL_MIN(attempt->forced.count, decoded->count); i++)
        written->forced = SL_MAX(written->forced, written->tokens.spans[i].end);
    if (!sl_written_sum_rows(written, &attempt->arena))
        return sl_no_memory(error);
    const sl_mask *prefix = document->forced.raw.bytes ? &attempt->forced_mask : NULL;
    return sl_restore(&attempt->mask, prefix, written, &attempt->arena, &rendering->restored)
               ? SL_OK
               : sl_no_memory(error);
}

/* Any but the first reading changes the source, so it has to do better to be taken. */
static void weigh(const sl_document *document, const sl_segment *segment, const sl_attempt *attempt,
                  sl_rendering *rendering) {
    const sl_written *written = &rendering->written;
    const sl_restored *restored = &rendering->restored;
    const sl_mask *mask = &attempt->mask;
    sl_faults *faults = &rendering->faults;
    if (document->options.guards && written->complete) {
        sl_text read = mask->rewrite.text;
        /* In an ordinary sentence, a small number may rightly be written out in words. */
        for (int i = 0; i <= mask->count; i++)
            faults->numbers +=
                sl_count_missing_numbers(sl_slice(mask->rewrite.origin, sl_mask_stretch(mask, i)),
                                         restored->own, segment->is_piece || mask->count ? 1 : 3);
        faults->numbers +=
            sl_count_missing_currencies(mask->rewrite.origin, restored->rewrite.text, written->language);
        faults->empty = mask->has_words && !sl_has_own_words(mask, restored);
        faults->echoed = mask->has_words && !sl_is_label(read) && sl_text_equal(read, written->text);
        bool may_grow = document->options.request->min_tokens || !document->source.masker.may_adapt ||
                        has_prefix(document);
        sl_text source = mask->as_heading ? (sl_text){read.bytes, read.length - 1} : read;
        sl_text target = mask->as_heading && !mask->count ? restored->rewrite.text : written->text;
        faults->overgrown = !may_grow && (sl_plausible_length(source, target) < (int32_t)target.length ||
                                          sl_stammers(source, target));
    }
    faults->weight = 2 * (restored->lost + restored->unknown) + restored->doubled + restored->reordered +
                     faults->echoed + 3 * faults->numbers + 100 * (faults->overgrown + faults->empty);
}

/* Keeps the tokens of the words that could be a translation. */
static sl_status shorten(const sl_document *document, sl_attempt *attempt, sl_rendering *rendering,
                         sl_error *error) {
    const sl_written *written = &rendering->written;
    int32_t length = sl_plausible_length(attempt->mask.rewrite.text, written->text);
    int count = 0;
    while (count < written->tokens.count && written->tokens.spans[count].end <= length)
        count++;
    if (count == written->tokens.count)
        return SL_OK;
    rendering->decoded.count = count;
    rendering->decoded.finish = SL_FINISH_LENGTH;
    rendering->shortened = true;
    return spell_out(document, attempt, rendering, error);
}

static sl_status take_hypotheses(const sl_document *document, const sl_segment *segment,
                                 const sl_decoded *given, int count, sl_error *error) {
    sl_attempt *attempt = segment->next;
    attempt->renderings = SL_NEW(&attempt->arena, sl_rendering, count);
    if (!attempt->renderings)
        return sl_no_memory(error);
    attempt->rendering_count = count;
    for (int i = 0; i < count; i++) {
        sl_rendering *rendering = &attempt->renderings[i];
        if (!copy_decoded(attempt, &given[i], &rendering->decoded))
            return sl_no_memory(error);
        if (document->item->target.bytes)
            continue;
        SL_TRY(spell_out(document, attempt, rendering, error));
        weigh(document, segment, attempt, rendering);
        if (rendering->faults.overgrown && document->options.request->task == SL_TRANSLATE)
            SL_TRY(shorten(document, attempt, rendering, error));
    }
    return SL_OK;
}

static bool is_oddly_cased(sl_text text) {
    return sl_is_lower(sl_char_at(text, 0)) ||
           (text.length > 1 && sl_skip(text, 0, sl_is_upper) == (int32_t)text.length);
}

/* Changes `reading` to meet the faults of the run that it gave. False when nothing is left to try. */
static bool revise(const sl_attempt *attempt, sl_reading *reading) {
    const sl_rendering *first = &attempt->renderings[0];
    const sl_restored *restored = &first->restored;
    sl_text read = attempt->mask.rewrite.text;
    bool astray = first->faults.overgrown || first->faults.empty;
    bool bans = restored->unknown && !reading->bans_unknown;

    if (astray && !reading->recased && is_oddly_cased(read))
        return reading->recased = true;
    if (astray && !reading->as_heading && sl_is_label(read))
        return reading->as_heading = true;
    if (bans)
        return reading->bans_unknown = true;
    if (first->faults.numbers && !reading->hides_numbers)
        return reading->hides_numbers = true;
    bool miscopied = restored->lost || restored->doubled || restored->reordered;
    bool confused = (astray || first->faults.echoed) && attempt->mask.count;
    return (miscopied || confused) && ++reading->style < SL_STAND_IN_STYLES;
}

/* The model stopped because it can write no more, wherever the sentence had got to. */
static bool hit_a_wall(const sl_document *document, const sl_decoded *decoded) {
    int longest = document->options.model->quirks.longest_output;
    return (longest && decoded->count == longest) ||
           (decoded->finish == SL_FINISH_LENGTH && decoded->count == document->target_limit);
}

/* A reading that no longer fits the model is not tried. */
static sl_status try_again(sl_document *document, sl_segment *segment, sl_reading reading, sl_error *error) {
    sl_status status = sl_attempt_create(document, segment, reading, error);
    if (status == SL_OK && segment->next->plan.source.values &&
        segment->next->source.count <= document->source_limit)
        return SL_OK;
    sl_attempt_free(segment->next);
    segment->next = NULL;
    return status == SL_TOO_LARGE ? SL_OK : status;
}

sl_status sl_segment_review(sl_document *document, sl_segment *segment, const sl_decoded *hypotheses,
                            int count, sl_error *error) {
    SL_TRY(take_hypotheses(document, segment, hypotheses, count, error));
    sl_attempt *latest = segment->next;
    sl_reading reading = latest->reading;
    int weight = latest->renderings[0].faults.weight;
    /* Steps may be on their way to the client, so only a translation is run again. */
    bool again = weight && document->options.request->task == SL_TRANSLATE && ++segment->runs < MOST_RUNS &&
                 !hit_a_wall(document, &hypotheses[0]) && revise(latest, &reading);
    bool improves = !segment->best || weight < segment->best->renderings[0].faults.weight;
    sl_attempt_free(improves ? segment->best : latest);
    segment->best = improves ? latest : segment->best;
    segment->next = NULL;
    if (again)
        SL_TRY(try_again(document, segment, reading, error));
    segment->settled = !segment->next;
    return SL_OK;
}

sl_span sl_segment_omission(const sl_document *document, const sl_segment *segment) {
    const sl_rendering *first = &segment->best->renderings[0];
    if (!document->options.guards || !first->written.complete)
        return SL_NO_SPAN;
    sl_text sentence = segment->best->mask.rewrite.origin;
    sl_span missed = sl_find_untranslated(sentence, &first->written);
    bool lacks_end = missed.start < 0 && hit_a_wall(document, &first->decoded);
    return lacks_end ? (sl_span){(int32_t)sentence.length, (int32_t)sentence.length} : missed;
}

bool sl_segment_is_abandoned(const sl_document *document, const sl_segment *segment) {
    if (!segment->best || document->options.request->task != SL_TRANSLATE ||
        !document->source.masker.may_adapt)
        return false;
    const sl_rendering *first = &segment->best->renderings[0];
    return first->faults.empty ||
           (first->faults.overgrown &&
            (sl_is_label(segment->best->mask.rewrite.text) || !sl_has_letter(first->written.text)));
}
