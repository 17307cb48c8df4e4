/* Writes a settled sentence into the result: its sides and alignments, with spans in the caller's terms. */
#include "base/numbers.h"
#include "base/status.h"
#include "text/unicode.h"
#include "translate/align/candidates.h"
#include "translate/align/links.h"
#include "translate/document/document.h"
#include "translate/document/parts.h"
#include "translate/format/tags.h"
#include "translate/guards/direction.h"
#include "translate/review/findings.h"
#include "translate/review/risks.h"

enum {
    EDGES = 2 /* what is set aside before a sentence, and after it */
};

/* One side as plain text, and how its spans become the caller's. */
typedef struct {
    sl_spelled spelled;
    const int32_t *ids;
    const sl_input *input; /* the caller's text, in whose plain form it starts at `start`; or NULL */
    int32_t start;
    const sl_tagged *tagged; /* with its tags, if the model wrote it */
    sl_ruler ruler;
} placed;

/* Without the spaces around it, but with the marks of direction that a carried string has brought. */
static sl_span body_of(sl_text restored) {
    return sl_with_direction_marks(restored, sl_trim(restored, sl_whole(restored)));
}

static sl_span raw_span(const placed *side, sl_span span) {
    if (span.start < 0 || !side->input)
        return side->tagged ? sl_tagged_span(side->tagged, span) : span;
    span = (sl_span){span.start + side->start, span.end + side->start};
    return sl_markup_raw_span(&side->input->markup, span);
}

static sl_word locate(const placed *side, sl_span raw) {
    return (sl_word){.text = sl_slice(side->ruler.text, raw), .span = sl_ruler_measure(&side->ruler, raw)};
}

static void locate_words(const placed *side, sl_word *words, int count) {
    for (int i = 0; i < count; i++) {
        sl_word found = locate(side, raw_span(side, words[i].span));
        words[i] = (sl_word){found.text, found.span, words[i].chunks, words[i].text};
    }
}

/* A span of `text`, trimmed and counted from the start of `whole`. */
static sl_span inside(sl_text text, sl_span whole, sl_span span) {
    span = sl_trim(text, span);
    return (sl_span){SL_MIN(SL_MAX(span.start, whole.start), whole.end) - whole.start,
                     SL_MIN(SL_MAX(span.end, whole.start), whole.end) - whole.start};
}

/* `tokens` has spans in `sentence`, a span of the input's normal form that is `whole` in its plain form. */
static sl_status place_input(sl_document *document, const sl_input *input, sl_span sentence, sl_span whole,
                             const sl_tokens *tokens, placed *side, sl_error *error) {
    sl_text plain = input->normal.origin;

    sl_span *spans = SL_NEW(&document->arena, sl_span, tokens->count);
    if (!spans)
        return sl_no_memory(error);
    for (int i = 0; i < tokens->count; i++) {
        sl_span span = spans[i] = tokens->spans[i];
        if (span.start < 0)
            continue;
        span = sl_rewrite_back(&input->normal,
                               (sl_span){sentence.start + span.start, sentence.start + span.end});
        spans[i] = inside(plain, whole, span);
    }
    *side = (placed){.spelled = {.text = sl_slice(plain, whole), .spans = spans, .count = tokens->count},
                     .ids = tokens->ids,
                     .input = input,
                     .start = whole.start,
                     .ruler = input->ruler};
    return SL_OK;
}

/* A span of the input's `sentence` in the normal form, counted from the start of `whole` in the plain. */
static sl_span to_plain(const sl_input *input, sl_span sentence, sl_span whole, sl_span span) {
    span = (sl_span){sentence.start + span.start, sentence.start + span.end};
    return inside(input->normal.origin, whole, sl_rewrite_back(&input->normal, span));
}

/* What was carried across, with the two edges first, in the sentence's plain form. */
static sl_span *carried_in_source(sl_document *document, const sl_segment *segment, const sl_mask *mask) {
    sl_span *spans = SL_NEW(&document->arena, sl_span, mask->count + EDGES);
    if (!spans)
        return NULL;
    spans[0] = (sl_span){0, mask->body.start};
    spans[1] = (sl_span){mask->body.end, segment->span.end - segment->span.start};
    for (int i = 0; i < mask->count; i++)
        spans[i + EDGES] = mask->stand_ins[i].carried.span;
    for (int i = 0; i < mask->count + EDGES; i++)
        spans[i] = to_plain(&document->source, segment->span, segment->plain, spans[i]);
    return spans;
}

static sl_span *carried_in_target(sl_document *document, const sl_mask *mask, const sl_restored *restored) {
    sl_text written = restored->rewrite.text;
    sl_span *spans = SL_NEW(&document->arena, sl_span, mask->count + EDGES);
    if (!spans)
        return NULL;
    spans[0] = (sl_span){0, (int32_t)mask->lead.length};
    spans[1] = (sl_span){(int32_t)(written.length - mask->tail.length), (int32_t)written.length};
    for (int i = 0; i < mask->count; i++)
        spans[i + EDGES] = restored->places[i];
    sl_span whole = body_of(written);
    for (int i = 0; i < mask->count + EDGES; i++)
        spans[i] = spans[i].start < spans[i].end ? inside(written, whole, spans[i]) : SL_NO_SPAN;
    return spans;
}

/* Carried words link without attention. `rendering` is NULL for a sentence that is copied. */
static sl_status pin_carried(sl_document *document, const sl_segment *segment, const sl_rendering *rendering,
                             placed *source, placed *target, sl_error *error) {
    const sl_mask *mask = segment->best ? &segment->best->mask : &segment->next->mask;
    source->spelled.carried = carried_in_source(document, segment, mask);
    target->spelled.carried =
        rendering ? carried_in_target(document, mask, &rendering->restored) : source->spelled.carried;
    source->spelled.carried_count = target->spelled.carried_count = mask->count + EDGES;
    return source->spelled.carried && target->spelled.carried ? SL_OK : sl_no_memory(error);
}

/* The same for a given target, `whole` in its plain form: a string that both sides hold has one stand-in. */
static sl_status pin_shared(sl_document *document, const sl_segment *segment, sl_span whole, placed *source,
                            placed *target, sl_error *error) {
    const sl_mask *mask = &segment->best->forced_mask;
    sl_span *from = SL_NEW(&document->arena, sl_span, mask->count),
            *to = SL_NEW(&document->arena, sl_span, mask->count);
    if (!from || !to)
        return sl_no_memory(error);
    int count = 0;
    for (const sl_stand_in *own = mask->stand_ins; own < mask->stand_ins + mask->count; own++) {
        if (!own->twin)
            continue;
        from[count] = to_plain(&document->source, segment->span, segment->plain, own->twin->span);
        to[count++] = to_plain(&document->forced, document->forced_span, whole, own->carried.span);
    }
    source->spelled.carried = from;
    target->spelled.carried = to;
    source->spelled.carried_count = target->spelled.carried_count = count;
    return SL_OK;
}

static sl_status place_source(sl_document *document, const sl_segment *segment, placed *side,
                              sl_error *error) {
    const sl_attempt *attempt = segment->best ? segment->best : segment->next;
    const sl_tokens *tokens = sl_segment_is_abandoned(document, segment) ? &(sl_tokens){0} : &attempt->source;
    return place_input(document, &document->source, segment->span, segment->plain, tokens, side, error);
}

static sl_status place_written(sl_document *document, const sl_rendering *rendering, placed *side,
                               sl_error *error) {
    const sl_tokens *tokens = &rendering->written.tokens;
    const sl_rewrite *rewrite = &rendering->restored.rewrite;
    sl_span whole = body_of(rewrite->text);
    sl_text text = sl_slice(rewrite->text, whole);
    sl_span *spans = SL_NEW(&document->arena, sl_span, tokens->count);
    text.bytes = sl_arena_copy(&document->arena, text.bytes, text.length);
    if (!spans || !text.bytes)
        return sl_no_memory(error);
    for (int i = 0; i < tokens->count; i++) {
        sl_span span = spans[i] = sl_rewrite_forward(rewrite, tokens->spans[i]);
        if (span.start < 0)
            continue;
        spans[i] = inside(rewrite->text, whole, span);
    }
    *side = (placed){.spelled = {.text = text, .spans = spans, .count = tokens->count}, .ids = tokens->ids};
    return SL_OK;
}

static sl_status write_side(sl_document *document, sl_side_name name, const placed *from, sl_side *side,
                            sl_error *error) {
    int count = from->spelled.count;
    sl_span raw = from->input ? raw_span(from, sl_whole(from->spelled.text)) : sl_whole(from->ruler.text);
    sl_word whole = locate(from, raw);
    *side = (sl_side){.text = whole.text,
                      .span = whole.span,
                      .count = count,
                      .tokens = SL_NEW(&document->arena, const char *, count),
                      .ids = SL_NEW(&document->arena, int32_t, count),
                      .spans = SL_NEW(&document->arena, sl_span, count),
                      .logprobs = name == SL_TARGET ? SL_NEW(&document->arena, float, count) : NULL};
    if (!side->tokens || !side->ids || !side->spans || (name == SL_TARGET && !side->logprobs))
        return sl_no_memory(error);
    for (int i = 0; i < count; i++) {
        side->ids[i] = from->ids[i];
        side->tokens[i] = sl_tokenizer_piece(document->options.model->tokenizers[name], from->ids[i]);
        sl_span span = raw_span(from, from->spelled.spans[i]);
        if (span.start > raw.end) /* an empty one at the end, which a closing tag has pushed out */
            span = (sl_span){raw.end, raw.end};
        side->spans[i] = sl_ruler_measure(&from->ruler, span);
    }
    return SL_OK;
}

sl_status sl_segment_write_source(sl_document *document, const sl_segment *segment, sl_side *side,
                                  sl_error *error) {
    placed source;
    SL_TRY(place_source(document, segment, &source, error));
    return write_side(document, SL_SOURCE, &source, side, error);
}

/* `rendering` is NULL for a sentence that is copied. */
static sl_status link_words(const sl_document *document, const sl_profile *profile,
                            const sl_rendering *rendering, const placed *source, const placed *target,
                            sl_arena *arena, sl_linking *linking, sl_error *error) {
    sl_observed observed = {0};
    if (rendering) {
        const sl_decoded *decoded = &rendering->decoded;
        bool is_own = profile != document->options.profile && decoded->own_attention;
        observed = (sl_observed){is_own ? decoded->own_attention : decoded->attention, decoded->heads,
                                 decoded->logprobs, document->options.frame.target_lang};
    }
    SL_TRY(sl_linking_create(profile, observed, source->spelled, target->spelled, arena, linking, error));
    bool has_reverse = document->reverse && observed.matrix && profile->network.weights;
    return !has_reverse || sl_linking_add_reverse(linking, document->reverse, arena) ? SL_OK
                                                                                     : sl_no_memory(error);
}

/* Tags follow the model's own heads, so that no request for an alignment can move them. */
static sl_status add_tags(sl_document *document, const sl_segment *segment, const sl_rendering *rendering,
                          const placed *source, placed *target, sl_error *error) {
    const sl_document_options *options = &document->options;
    const sl_profile *profile = options->own_profile ? options->own_profile : options->profile;
    const float *matrix = rendering ? rendering->written.attention : NULL;
    sl_arena scratch = {.budget = options->budget};
    sl_linking linking;
    sl_alignment alignment;
    sl_tagged *tagged = SL_NEW(&document->arena, sl_tagged, 1);
    sl_status status = tagged ? SL_OK : sl_no_memory(error);
    bool aligns = profile && matrix && sl_tags_within(&document->source.markup, segment->plain);
    if (status == SL_OK && aligns)
        status = link_words(document, profile, rendering, source, target, &scratch, &linking, error);
    if (status == SL_OK && aligns)
        status = sl_linking_write(&linking, true, &scratch, &alignment, error);
    if (status == SL_OK)
        status = sl_tags_place(&document->source.markup, segment->plain, target->spelled.text,
                               aligns ? &alignment : NULL, &document->arena, tagged, error);
    sl_arena_free(&scratch);
    target->tagged = tagged;
    return status;
}

static void locate_risks(const placed *side, sl_word_risk *words, int count) {
    for (int i = 0; i < count; i++)
        words[i].span = locate(side, raw_span(side, words[i].span)).span;
}

/* Risks rest on the model's own heads and on a network's links, whatever linked the words of the reply. */
static sl_status write_risks(sl_document *document, const sl_rendering *rendering, const placed *source,
                             const placed *target, const sl_linking *shown, sl_arena *scratch,
                             sl_review *review, sl_error *error) {
    const sl_profile *own = document->options.own_profile;
    sl_profile reviewing = own ? *own : (sl_profile){0};
    sl_linking linking;
    if (!shown || shown->profile != own || !reviewing.network.weights) {
        reviewing.network = reviewing.network.weights ? reviewing.network : sl_default_link_network();
        SL_TRY(link_words(document, &reviewing, rendering, source, target, scratch, &linking, error));
        shown = &linking;
    }
    if (!sl_risks_estimate(shown, !rendering, &document->arena, review))
        return sl_no_memory(error);
    locate_risks(source, review->source_words, review->source_word_count);
    locate_risks(target, review->target_words, review->target_word_count);
    return SL_OK;
}

/* `review` is NULL unless risks are wanted too. */
static sl_status write_alignment(sl_document *document, const sl_rendering *rendering, const placed *source,
                                 const placed *target, sl_arena *scratch, sl_output *output,
                                 sl_review *review, sl_error *error) {
    const sl_request *request = document->options.request;
    if (!sl_document_aligns(document))
        return review ? write_risks(document, rendering, source, target, NULL, scratch, review, error)
                      : SL_OK;
    sl_linking linking;
    sl_alignment *alignment = output->alignment = SL_NEW(&document->arena, sl_alignment, 1);
    if (!alignment)
        return sl_no_memory(error);
    SL_TRY(
        link_words(document, document->options.profile, rendering, source, target, scratch, &linking, error));
    SL_TRY(sl_linking_write(&linking, request->matrix != SL_OFF && request->alignment != SL_OFF,
                            &document->arena, alignment, error));
    locate_words(source, alignment->source_words, alignment->source_word_count);
    locate_words(target, alignment->target_words, alignment->target_word_count);
    return review ? write_risks(document, rendering, source, target, &linking, scratch, review, error)
                  : SL_OK;
}

static sl_status write_explained_words(sl_document *document, const placed *source, const placed *target,
                                       sl_explanation *explanation, sl_error *error) {
    sl_grid *grid = SL_NEW(&document->arena, sl_grid, 1);
    if (!grid)
        return sl_no_memory(error);
    SL_TRY(sl_grid_create(source->spelled, target->spelled, &document->arena, grid, error));
    if (!(explanation->source_words = sl_axis_words(&grid->source, &document->arena)) ||
        !(explanation->target_words = sl_axis_words(&grid->target, &document->arena)))
        return sl_no_memory(error);
    document->grid = grid;
    locate_words(source, explanation->source_words,
                 explanation->source_word_count = grid->source.words.count);
    locate_words(target, explanation->target_words,
                 explanation->target_word_count = grid->target.words.count);
    return SL_OK;
}

void sl_document_pool(const sl_document *document, const float *matrix, bool sums, float *words) {
    const sl_axis *target = &document->grid->target;
    int columns = document->grid->source.words.count;
    sl_grid_pool(document->grid, matrix, words);
    for (int word = 0; sums && word < target->words.count; word++, words += columns) {
        int tokens = 0;
        for (int token = target->tokens[word].start; token < target->tokens[word].end; token++)
            tokens += target->shares[token] > 0;
        for (int column = 0; column < columns; column++)
            words[column] *= (float)tokens;
    }
}

static sl_status place_target(sl_document *document, const sl_segment *segment, const sl_rendering *rendering,
                              placed *source, placed *target, sl_error *error) {
    if (document->item->target.bytes) {
        const sl_input *forced = &document->forced;
        sl_span whole =
            sl_trim(forced->normal.origin, sl_rewrite_back(&forced->normal, document->forced_span));
        SL_TRY(place_input(document, forced, document->forced_span, whole, &segment->best->forced, target,
                           error));
        return pin_shared(document, segment, whole, source, target, error);
    }
    *target = (placed){.spelled = {.text = source->spelled.text}};
    if (rendering)
        SL_TRY(place_written(document, rendering, target, error));
    SL_TRY(pin_carried(document, segment, rendering, source, target, error));
    if (document->is_unchanged && sl_text_equal(target->spelled.text, source->spelled.text)) {
        target->input = source->input, target->start = source->start, target->ruler = source->ruler;
        return SL_OK;
    }
    if (!document->is_forced)
        SL_TRY(add_tags(document, segment, rendering, source, target, error));
    sl_text raw = target->tagged ? target->tagged->text : target->spelled.text;
    return sl_ruler_create(raw, document->options.request->offsets, segment->target_start, &document->arena,
                           &target->ruler)
               ? SL_OK
               : sl_no_memory(error);
}

sl_status sl_segment_preview(sl_document *document, const sl_segment *segment, sl_text *text, bool *unchanged,
                             sl_error *error) {
    const sl_attempt *attempt = segment->best ? segment->best : segment->next;
    placed source, target;
    SL_TRY(place_source(document, segment, &source, error));
    SL_TRY(place_target(document, segment,
                        sl_segment_is_abandoned(document, segment) ? NULL : attempt->renderings, &source,
                        &target, error));
    *text = target.ruler.text;
    *unchanged = sl_text_equal(target.spelled.text, source.spelled.text);
    return SL_OK;
}

/* `rendering` is NULL for a sentence that is copied. */
static sl_status write_output(sl_document *document, const sl_segment *segment, const sl_rendering *rendering,
                              placed *source, placed *target, sl_output *output, sl_review *review,
                              sl_error *error) {
    SL_TRY(place_target(document, segment, rendering, source, target, error));
    SL_TRY(write_side(document, SL_TARGET, target, &output->target, error));
    output->finish = rendering ? rendering->decoded.finish : SL_FINISH_COPIED;
    double sum = 0;
    for (int i = 0; rendering && i < output->target.count; i++) {
        output->target.logprobs[i] = rendering->decoded.logprobs[i];
        sum += output->target.logprobs[i];
    }
    output->score = (float)(sum / SL_MAX(output->target.count, 1));
    if (rendering && document->options.request->task == SL_EXPLAIN)
        return write_explained_words(document, source, target, document->result->sentences->explanation,
                                     error);
    sl_arena scratch = {.budget = document->options.budget};
    sl_status status = write_alignment(document, rendering, source, target, &scratch, output, review, error);
    sl_arena_free(&scratch);
    return status;
}

static sl_status write_terms(sl_document *document, const sl_segment *segment, const placed *source,
                             const placed *target, sl_sentence *sentence, sl_error *error) {
    const sl_attempt *attempt = segment->best ? segment->best : segment->next;
    sl_matches terms = attempt->mask.terms;
    const sl_span *places = sl_segment_term_places(document, segment, &document->arena);
    sentence->terms = SL_NEW(&document->arena, sl_term_place, terms.count);
    if (!places || !sentence->terms)
        return sl_no_memory(error);
    sl_text written = attempt->renderings[0].restored.rewrite.text;
    sl_span given = {target->start, target->start + (int32_t)target->spelled.text.length};
    for (int i = 0; i < terms.count; i++) {
        if (terms.items[i].is_kept)
            continue;
        sl_span from = to_plain(&document->source, segment->span, segment->plain, terms.items[i].span);
        if (places[i].start < 0) {
            if (!sl_review_add_term(sentence->review, &document->arena,
                                    locate(source, raw_span(source, from)).span, terms.items[i].target))
                return sl_no_memory(error);
            continue;
        }
        sl_span to = target->input ? to_plain(target->input, document->forced_span, given, places[i])
                                   : inside(written, body_of(written), places[i]);
        sl_text text = terms.items[i].target; /* the attempt is freed before the result is */
        if (!(text.bytes = sl_arena_copy(&document->arena, text.bytes, text.length)))
            return sl_no_memory(error);
        sentence->terms[sentence->term_count++] = (sl_term_place){
            locate(source, raw_span(source, from)).span, locate(target, raw_span(target, to)).span, text};
    }
    return SL_OK;
}

sl_status sl_segment_write(sl_document *document, const sl_segment *segment, sl_sentence *sentence,
                           sl_error *error) {
    placed source, target;
    SL_TRY(place_source(document, segment, &source, error));
    if (document->options.request->task != SL_INSPECT) /* whose source may be being read already */
        SL_TRY(write_side(document, SL_SOURCE, &source, &sentence->source, error));
    if (document->options.request->review && !(sentence->review = SL_NEW(&document->arena, sl_review, 1)))
        return sl_no_memory(error);
    const sl_attempt *attempt = segment->best ? segment->best : segment->next;
    if (!attempt->renderings || sl_segment_is_abandoned(document, segment))
        return write_output(document, segment, NULL, &source, &target, &sentence->best, sentence->review,
                            error);
    SL_TRY(write_output(document, segment, &attempt->renderings[0], &source, &target, &sentence->best,
                        sentence->review, error));
    SL_TRY(write_terms(document, segment, &source, &target, sentence, error));
    sentence->alternatives = SL_NEW(&document->arena, sl_output, attempt->rendering_count - 1);
    if (!sentence->alternatives)
        return sl_no_memory(error);
    for (int i = 1; i < attempt->rendering_count; i++)
        SL_TRY(write_output(document, segment, &attempt->renderings[i], &source, &target,
                            &sentence->alternatives[sentence->alternative_count++], NULL, error));
    return SL_OK;
}
