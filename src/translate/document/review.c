/* Decides whether another run of a sentence might do better, and which of its runs stands. Other readings
 * come first; then the best run so far is searched more widely or steered; and last its text is edited. */
#include "base/numbers.h"
#include "base/status.h"
#include "text/unicode.h"
#include "translate/document/parts.h"
#include "translate/guards/length.h"

#include <math.h>

enum {
    LONGEST_WIDENED = 48, /* tokens; a longer sentence that lost text is halved */
    MOST_READINGS = 4,
    MOST_RUNS = 8 /* and one more to hide terms */
};

/* These are amounts of sl_coverage.doubt. A wider search costs three or four greedy ones, so a long sentence
 * needs more doubt for each token to get it: about one in twenty-five of news does. */
static const float LEAST_DOUBT = 1.3f, DOUBT_PER_TOKEN = 0.38f, SPARED_TOKENS = 2.6f;
static const float LEAST_GAIN = 0.25f;                 /* the part of it that a wider search must take away */
static const float STUMBLE = 0.8f, MOST_NEW_DOUBT = 4; /* added by steering */

static bool is_oddly_cased(sl_text text) {
    return sl_is_lower(sl_char_at(text, 0)) ||
           (text.length > 1 && sl_skip(text, 0, sl_is_upper) == (int32_t)text.length);
}

/* Changes `reading` to meet the faults of the run that it gave. False when nothing is left to try. */
static bool reread(const sl_attempt *attempt, sl_reading *reading) {
    const sl_rendering *first = &attempt->renderings[0];
    const sl_restored *restored = &first->restored;
    sl_text read = attempt->mask.rewrite.text;
    bool astray = first->faults.overgrown || first->faults.empty;
    bool bans = restored->unknown && !reading->bans_unknown;

    if ((astray || first->faults.coverage.is_headless) && !reading->recased && is_oddly_cased(read))
        return reading->recased = true;
    if (astray && !reading->as_heading && sl_is_label(read))
        return reading->as_heading = true;
    if (bans)
        return reading->bans_unknown = true;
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

static const sl_faults *faults_of(const sl_attempt *attempt) {
    return &attempt->renderings[0].faults;
}

bool sl_attempt_is_doubtful(const sl_attempt *attempt) {
    const sl_faults *faults = faults_of(attempt);
    return !attempt->repair.count &&
           (faults->overgrown ||
            faults->coverage.doubt >
                fmaxf(LEAST_DOUBT, DOUBT_PER_TOKEN * ((float)attempt->text_tokens - SPARED_TOKENS)));
}

/* In nats, as if it had as many tokens as its source. */
static float cost_of(const sl_attempt *attempt, const sl_rendering *rendering) {
    float sum = 0;
    for (int i = 0; i < rendering->decoded.count; i++)
        sum -= rendering->decoded.logprobs[i];
    return sum * (float)(attempt->text_tokens + 1) / (float)SL_MAX(rendering->decoded.count, 1) +
           rendering->faults.coverage.doubt + (float)rendering->faults.spelled_out.count;
}

/* Keeps the best hypothesis of a search that was wider than the request asked. */
static void keep_best(sl_attempt *attempt) {
    sl_rendering *best = attempt->renderings;
    for (const sl_rendering *other = best + 1; other < best + attempt->rendering_count; other++)
        if (other->faults.weight != best->faults.weight ? other->faults.weight < best->faults.weight
                                                        : cost_of(attempt, other) < cost_of(attempt, best))
            *best = *other;
    attempt->rendering_count = 1;
}

/* Those that any of its hypotheses lacks. */
static sl_term_set missing_terms(const sl_attempt *attempt) {
    sl_term_set missing = 0;
    for (int i = 0; i < attempt->rendering_count; i++)
        missing |= attempt->renderings[i].faults.terms;
    return missing;
}

/* A later run has to do better to be taken, since the first may have been right. */
static bool improves(const sl_attempt *later, const sl_attempt *best) {
    int gain = __builtin_popcountll(missing_terms(best)) - __builtin_popcountll(missing_terms(later));
    if (gain)
        return gain > 0;
    /* Steering may throw the model off, and an edit is then the lesser harm. */
    if (later->repair.count &&
        faults_of(later)->coverage.doubt > faults_of(best)->coverage.doubt + MOST_NEW_DOUBT)
        return false;
    if (faults_of(later)->weight != faults_of(best)->weight)
        return faults_of(later)->weight < faults_of(best)->weight;
    if (faults_of(later)->spelled_out.count < faults_of(best)->spelled_out.count && later->repair.widened)
        return true;
    if (later->reading.swapped_terms != best->reading.swapped_terms)
        return faults_of(later)->coverage.doubt < faults_of(best)->coverage.doubt - STUMBLE / 2;
    return later->repair.widened && !best->repair.widened &&
           faults_of(later)->coverage.doubt < (1 - LEAST_GAIN) * faults_of(best)->coverage.doubt &&
           cost_of(later, later->renderings) < cost_of(best, best->renderings);
}

/* A reading that no longer fits the model is not tried. */
static sl_status try_again(sl_document *document, sl_segment *segment, sl_reading reading, sl_repair repair,
                           sl_error *error) {
    sl_status status = sl_attempt_create(document, segment, reading, repair, error);
    if (status == SL_OK && segment->next->plan.source.values &&
        segment->next->source.count <= document->source_limit)
        return SL_OK;
    sl_attempt_free(segment->next);
    segment->next = NULL;
    return status == SL_TOO_LARGE ? SL_OK : status;
}

/* A search that the caller chose is not widened. */
static bool may_widen(const sl_document *document, const sl_attempt *attempt) {
    const sl_request *request = document->options.request;
    return attempt->text_tokens <= LONGEST_WIDENED && document->options.beam == 1 && !request->beam_size &&
           !request->min_tokens && !request->max_tokens && document->options.limits->beam > 1 &&
           document->source.masker.may_adapt && !attempt->renderings->written.forced &&
           !attempt->repair.widened && !attempt->was_widened;
}

/* Plans the next remedy for the best run, if one is left. */
static sl_status mend(sl_document *document, sl_segment *segment, sl_error *error) {
    sl_attempt *best = segment->best;
    bool may_run = segment->runs < MOST_RUNS && !document->options.samples &&
                   !hit_a_wall(document, &best->renderings[0].decoded);
    sl_repair unswapped = segment->unswapped;
    segment->unswapped = (sl_repair){0};
    /* The model knows a term's gender best when it reads the source term, but may stumble over it. */
    if (may_run && unswapped.count &&
        (missing_terms(best) || faults_of(best)->coverage.doubt > segment->unsteered_doubt + STUMBLE)) {
        sl_reading swapped = best->reading;
        swapped.swapped_terms = unswapped.terms;
        return try_again(document, segment, swapped, unswapped, error);
    }
    if (may_run && may_widen(document, best) && sl_attempt_is_doubtful(best)) {
        best->was_widened = true;
        return try_again(document, segment, best->reading, (sl_repair){.widened = true}, error);
    }
    if (may_run && !best->was_steered &&
        (faults_of(best)->weight || faults_of(best)->spelled_out.count || missing_terms(best))) {
        sl_repair repair;
        best->was_steered = true;
        SL_TRY(sl_repair_plan(document, best, &repair, error));
        if (repair.count) {
            segment->unswapped = repair.terms & ~best->reading.swapped_terms ? repair : (sl_repair){0};
            segment->unsteered_doubt = faults_of(best)->coverage.doubt;
            return try_again(document, segment, best->reading, repair, error);
        }
    }
    if (!missing_terms(best) || best->was_hidden)
        return SL_OK;
    sl_reading reading = best->reading;
    reading.hidden_terms |= segment->runs < MOST_RUNS ? missing_terms(best) : ~(sl_term_set)0;
    best->was_hidden = true;
    return try_again(document, segment, reading, (sl_repair){0}, error);
}

sl_status sl_segment_review(sl_document *document, sl_segment *segment, const sl_decoded *hypotheses,
                            int count, int *spare, sl_error *error) {
    sl_attempt *latest = segment->next;
    SL_TRY(sl_attempt_render(document, latest, hypotheses, count, error));
    if (latest->repair.widened)
        keep_best(latest);
    /* Steps may be on their way to the client, so only a translation is run again. */
    bool may_run = document->options.request->task == SL_TRANSLATE;
    sl_reading reading = latest->reading;
    bool rereads = may_run && ++segment->runs < (reading.hidden_terms ? MOST_RUNS : MOST_READINGS) &&
                   !latest->repair.widened && !latest->repair.count && !hit_a_wall(document, hypotheses) &&
                   reread(latest, &reading);
    bool is_best = !segment->best || improves(latest, segment->best);
    sl_attempt_free(is_best ? segment->best : latest);
    segment->best = is_best ? latest : segment->best;
    segment->next = NULL;
    if (rereads)
        SL_TRY(try_again(document, segment, reading, (sl_repair){0}, error));
    bool halved = false;
    if (!segment->next && *spare && sl_segment_omission(document, segment).start >= 0)
        SL_TRY(sl_segment_halve(document, segment, &halved, error));
    *spare -= halved;
    if (halved)
        return SL_OK;
    if (may_run && !segment->next)
        SL_TRY(mend(document, segment, error));
    segment->settled = !segment->next;
    for (int i = 0; may_run && segment->settled && i < segment->best->rendering_count; i++)
        SL_TRY(sl_rendering_copy_facts(document, segment->best, &segment->best->renderings[i], error));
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
        !document->source.masker.may_adapt || sl_matches_replace_words(segment->best->mask.terms))
        return false;
    const sl_rendering *first = &segment->best->renderings[0];
    return first->faults.empty ||
           (first->faults.overgrown &&
            (sl_is_label(segment->best->mask.rewrite.text) || !sl_has_letter(first->written.text)));
}
