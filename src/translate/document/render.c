/* Turns a hypothesis into a translation, and weighs what is wrong with it. */
#include "base/numbers.h"
#include "base/status.h"
#include "text/unicode.h"
#include "translate/document/parts.h"
#include "translate/guards/length.h"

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

static sl_status restore(const sl_document *document, sl_attempt *attempt, sl_rendering *rendering,
                         sl_error *error) {
    const sl_mask *prefix = document->forced.raw.bytes ? &attempt->forced_mask : NULL;
    sl_restored *restored = &rendering->restored;
    rendering->terms = SL_NEW(&attempt->arena, sl_span, attempt->mask.terms.count);
    if (!rendering->terms ||
        !sl_restore(&attempt->mask, prefix, &rendering->written, &attempt->arena, restored))
        return sl_no_memory(error);
    sl_terms_locate(attempt->mask.terms, &rendering->written, attempt->repair.terms, restored->own,
                    rendering->terms);
    return SL_OK;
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
    SL_TRY((document->options.guards ? sl_tokenizer_decode_quotes : sl_tokenizer_decode)(
        tokenizer, decoded->ids, decoded->count, &attempt->arena, &written->text, written->tokens.spans,
        error));
    for (int i = 0; i < SL_MIN(attempt->forced.count, decoded->count); i++)
        written->forced = SL_MAX(written->forced, written->tokens.spans[i].end);
    return sl_written_sum_rows(written, &attempt->arena) ? restore(document, attempt, rendering, error)
                                                         : sl_no_memory(error);
}

sl_status sl_attempt_render_unread(const sl_document *document, sl_attempt *attempt, sl_error *error) {
    attempt->renderings = SL_NEW(&attempt->arena, sl_rendering, 1);
    if (!attempt->renderings)
        return sl_no_memory(error);
    attempt->rendering_count = 1;
    *attempt->renderings =
        (sl_rendering){.decoded.finish = SL_FINISH_COPIED,
                       .written = {.text = attempt->mask.rewrite.text, .unknown = -1, .complete = true},
                       .faults.coverage.neglected = SL_NO_SPAN};
    return restore(document, attempt, attempt->renderings, error);
}

/* What the length of a translation is judged by: the text that was read, and each term, however long. */
static sl_text yardstick(sl_attempt *attempt) {
    const sl_mask *mask = &attempt->mask;
    sl_text text = {mask->rewrite.text.bytes, mask->rewrite.text.length - mask->as_heading};
    sl_buffer joined = {.budget = attempt->arena.budget};
    for (const sl_match *term = mask->terms.items; term && term < mask->terms.items + mask->terms.count;
         term++)
        if (term->target.length > (size_t)(term->span.end - term->span.start))
            sl_buffer_printf(&joined, "%.*s ", (int)term->target.length, term->target.bytes);
    if (joined.length || joined.failed) {
        bool fits = sl_buffer_append(&joined, text.bytes, text.length);
        text = (sl_text){fits ? sl_arena_copy(&attempt->arena, joined.bytes, joined.length) : NULL,
                         joined.length};
    }
    sl_buffer_free(&joined);
    return text;
}

/* Stand-ins and terms are no facts: other guards see to them. */
static sl_text without_carried(sl_attempt *attempt) {
    const sl_mask *mask = &attempt->mask;
    sl_text read = mask->rewrite.text;
    char *copy = sl_arena_copy(&attempt->arena, read.bytes, read.length);
    for (int i = 0; copy && i < mask->count + mask->terms.count; i++) {
        sl_span span =
            i < mask->count ? mask->stand_ins[i].carried.span : mask->terms.items[i - mask->count].span;
        span = sl_rewrite_forward(&mask->rewrite, span);
        memset(copy + span.start, '_', (size_t)(span.end - span.start));
    }
    return (sl_text){copy, read.length};
}

/* A number in words is no changed fact, but a repair is not to bring that about. */
static bool find_spelled_out(sl_attempt *attempt, sl_text read, sl_rendering *rendering) {
    for (int32_t at = 0; attempt->repair.widened && at < (int32_t)read.length;) {
        sl_span number = {at, sl_skip_set(read, at, "0123456789")};
        bool is_small = number.end > at && number.end - at <= 2 && (at == 0 || read.bytes[at - 1] == ' ') &&
                        sl_char_at(read, number.end) == ' ';
        if (is_small &&
            !memmem(rendering->restored.own, rendering->written.text.length, read.bytes + at,
                    (size_t)(number.end - at)) &&
            !sl_spans_add(&rendering->faults.spelled_out, &attempt->arena,
                          sl_rewrite_back(&attempt->mask.rewrite, number)))
            return false;
        at = SL_MAX(number.end, at + 1);
    }
    return true;
}

static sl_status compare_facts(const sl_document *document, sl_attempt *attempt, sl_rendering *rendering,
                               sl_error *error) {
    const sl_frame *frame = &document->options.frame;
    const sl_written *written = &rendering->written;
    sl_passage source = {without_carried(attempt), frame->source_lang};
    sl_passage target = {{rendering->restored.own, written->text.length}, frame->target_lang};
    sl_fact_faults *facts = &rendering->faults.facts;
    if (!source.text.bytes || !sl_facts_compare(source, target, &attempt->arena, facts))
        return sl_no_memory(error);
    int kept = 0;
    for (int i = 0; i < facts->count; i++) {
        facts->items[i].source = sl_rewrite_back(&attempt->mask.rewrite, facts->items[i].source);
        if (facts->items[i].target.start < 0 || facts->items[i].target.start >= written->forced)
            facts->items[kept++] = facts->items[i];
    }
    facts->count = kept;
    return find_spelled_out(attempt, source.text, rendering) ? SL_OK : sl_no_memory(error);
}

static sl_status check(const sl_document *document, sl_attempt *attempt, sl_rendering *rendering,
                       sl_error *error) {
    const sl_written *written = &rendering->written;
    const sl_mask *mask = &attempt->mask;
    sl_faults *faults = &rendering->faults;
    sl_text read = mask->rewrite.text, source = yardstick(attempt);
    if (!source.bytes || !sl_coverage_measure(mask->rewrite.origin, written, rendering->decoded.logprobs,
                                              &attempt->arena, &faults->coverage))
        return sl_no_memory(error);
    faults->empty = mask->has_words && !sl_matches_replace_words(mask->terms) &&
                    !rendering->restored.spelled &&
                    !sl_has_letter((sl_text){rendering->restored.own, written->text.length});
    faults->echoed = mask->has_words && !sl_is_label(read) && sl_text_equal(read, written->text);
    bool may_grow =
        document->options.request->min_tokens || !document->source.masker.may_adapt || has_prefix(document);
    sl_text target = mask->as_heading && !mask->count ? rendering->restored.rewrite.text : written->text;
    faults->overgrown = !may_grow && (sl_plausible_length(source, target) < (int32_t)target.length ||
                                      sl_stammers(source, target));
    int32_t length = faults->overgrown ? sl_plausible_length(source, written->text) : INT32_MAX;
    int count = 0;
    while (count < written->tokens.count && written->tokens.spans[count].end <= length)
        count++;
    if (count < written->tokens.count && document->options.request->task == SL_TRANSLATE) {
        rendering->decoded.count = count;
        rendering->decoded.finish = SL_FINISH_LENGTH;
        rendering->shortened = true;
        SL_TRY(spell_out(document, attempt, rendering, error));
    }
    return compare_facts(document, attempt, rendering, error);
}

static void weigh(const sl_attempt *attempt, sl_rendering *rendering) {
    const sl_restored *restored = &rendering->restored;
    sl_matches terms = attempt->mask.terms;
    sl_faults *faults = &rendering->faults;
    int missing = 0;
    for (int i = 0; rendering->written.complete && i < terms.count; i++)
        if (terms.items[i].stand_in < 0 && rendering->terms[i].start < 0) {
            faults->terms |= sl_term_bit(i);
            missing++;
        }
    faults->weight = 2 * (restored->lost + restored->unknown) + restored->doubled + restored->reordered +
                     faults->echoed + faults->coverage.is_headless + 3 * faults->facts.count +
                     100 * (faults->overgrown + faults->empty) + 1000 * missing;
}

sl_status sl_attempt_render(const sl_document *document, sl_attempt *attempt, const sl_decoded *given,
                            int count, sl_error *error) {
    attempt->renderings = SL_NEW(&attempt->arena, sl_rendering, count);
    if (!attempt->renderings)
        return sl_no_memory(error);
    attempt->rendering_count = count;
    for (int i = 0; i < count; i++) {
        sl_rendering *rendering = &attempt->renderings[i];
        rendering->faults.coverage.neglected = SL_NO_SPAN;
        if (!copy_decoded(attempt, &given[i], &rendering->decoded))
            return sl_no_memory(error);
        if (document->item->target.bytes)
            continue;
        SL_TRY(spell_out(document, attempt, rendering, error));
        if (document->options.guards && rendering->written.complete)
            SL_TRY(check(document, attempt, rendering, error));
        weigh(attempt, rendering);
    }
    return SL_OK;
}

sl_status sl_rendering_copy_facts(const sl_document *document, sl_attempt *attempt, sl_rendering *rendering,
                                  sl_error *error) {
    sl_fact_faults facts = rendering->faults.facts;
    if (!facts.count)
        return SL_OK;
    sl_patch *patches = SL_NEW(&attempt->arena, sl_patch, facts.count);
    if (!patches)
        return sl_no_memory(error);
    for (int i = 0; i < facts.count; i++)
        patches[i] = (sl_patch){facts.items[i].source, facts.items[i].target};
    rendering->written.patches = patches;
    rendering->written.patch_count = facts.count;
    return restore(document, attempt, rendering, error);
}
