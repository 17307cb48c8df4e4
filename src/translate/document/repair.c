/* Plans a run that is steered to mend what an earlier run of the same reading got wrong. */
#include "base/numbers.h"
#include "base/status.h"
#include "text/unicode.h"
#include "translate/document/parts.h"
#include "translate/guards/wording.h"

enum {
    WORDS_BEFORE = 2 /* that may change to agree with a new word: an article and an adjective */
};

typedef struct {
    sl_document *document;
    const sl_attempt *attempt;
    sl_repair *repair;
    sl_steer *steers;
    int settled; /* written tokens that are not to change */
} planner;

static bool is_steered(const planner *p, const sl_steer *steer) {
    for (int i = 0; i < p->repair->count; i++)
        if (p->steers[i].source.start == steer->source.start && p->steers[i].source.end == steer->source.end)
            return true;
    return false;
}

/* How many tokens stand before the last few words that lead up to token `place`. */
static int count_settled(const sl_written *written, int place) {
    for (int words = 0; place > 0; place--) {
        const sl_span *spans = written->tokens.spans;
        if (place == written->tokens.count || spans[place].start < 0)
            continue;
        bool starts = spans[place].start > spans[place - 1].end ||
                      sl_is_unspaced(sl_char_at(written->text, spans[place].start));
        if (starts && words++ == WORDS_BEFORE)
            break;
    }
    return place;
}

static sl_status grant(planner *p, const sl_rendering *rendering, sl_wish wish, sl_term_set term,
                       sl_error *error) {
    if (p->repair->count == SL_MOST_STEERS)
        return SL_OK;
    const sl_document_options *options = &p->document->options;
    int32_t start = options->frame.forced_first >= 0 ? options->frame.forced_first : options->frame.start;
    sl_steer *steer = &p->steers[p->repair->count];
    int place = 0;
    SL_TRY(sl_wish_to_steer(wish, &rendering->written, options->model->tokenizers[SL_TARGET], start,
                            &p->document->arena, steer, &place, error));
    if (!steer->wording_count || is_steered(p, steer))
        return SL_OK;
    p->repair->count++;
    p->repair->terms |= term;
    p->settled = SL_MIN(p->settled, steer->is_exact ? place : count_settled(&rendering->written, place));
    return SL_OK;
}

static sl_status wish_terms(planner *p, const sl_rendering *rendering, sl_error *error) {
    sl_matches terms = p->attempt->mask.terms;
    for (int i = 0; i < terms.count; i++) {
        const sl_match *term = &terms.items[i];
        if (!(rendering->faults.terms & sl_term_bit(i)) || term->stand_in >= 0 ||
            rendering->terms[i].start >= 0)
            continue;
        bool is_heading = term->has_capital && !sl_text_equal(term->target, term->capitalised);
        sl_text texts[] = {term->target, term->capitalised};
        sl_wish wish = {term->span, SL_NO_SPAN, texts, 1 + is_heading, term->capitalised};
        SL_TRY(grant(p, rendering, wish, sl_term_bit(i), error));
    }
    return SL_OK;
}

static sl_status wish_stand_ins(planner *p, const sl_rendering *rendering, sl_error *error) {
    const sl_mask *mask = &p->attempt->mask;
    for (int i = 0; rendering->restored.lost && i < mask->count; i++) {
        const sl_stand_in *stand_in = &mask->stand_ins[i];
        sl_text text = {stand_in->text, strlen(stand_in->text)};
        if (text.length && !rendering->restored.was_copied[i])
            SL_TRY(
                grant(p, rendering, (sl_wish){stand_in->carried.span, SL_NO_SPAN, &text, 1, {0}}, 0, error));
    }
    return SL_OK;
}

static sl_status wish_facts(planner *p, const sl_rendering *rendering, sl_error *error) {
    for (int i = 0; i < rendering->faults.facts.count; i++) {
        const sl_fact_fault *fact = &rendering->faults.facts.items[i];
        sl_wish wish = {fact->source, fact->target, fact->wordings, fact->wording_count, {0}};
        SL_TRY(grant(p, rendering, wish, 0, error));
    }
    sl_spans numbers = rendering->faults.spelled_out;
    for (int i = 0; !rendering->faults.facts.count && i < numbers.count; i++) {
        sl_text digits = sl_slice(p->attempt->mask.rewrite.origin, numbers.spans[i]);
        SL_TRY(grant(p, rendering, (sl_wish){numbers.spans[i], SL_NO_SPAN, &digits, 1, {0}}, 0, error));
    }
    return SL_OK;
}

/* What came before the first change is to stand, and is quick to force. Alternatives may differ anywhere. */
static sl_status resume(planner *p, bool has_earlier, sl_error *error) {
    const sl_written *written = &p->attempt->renderings[0].written;
    int count = p->document->options.request->n_best > 1 ? 0 : p->settled;
    if (has_earlier)
        count = SL_MIN(count, p->attempt->repair.resumed.count);
    p->repair->resumed = (sl_ints){(const int32_t *)sl_arena_copy(&p->document->arena, written->tokens.ids,
                                                                  (size_t)count * sizeof(int32_t)),
                                   count};
    return p->repair->resumed.values ? SL_OK : sl_no_memory(error);
}

sl_status sl_repair_plan(sl_document *document, const sl_attempt *attempt, sl_repair *repair,
                         sl_error *error) {
    const sl_rendering *first = attempt->renderings;
    sl_steer steers[SL_MOST_STEERS];
    planner p = {document, attempt, repair, steers, first->written.tokens.count};
    *repair = attempt->repair;
    /* What steers for facts and stand-ins wrote is resumed with the rest, or else is found at fault again. */
    if (!repair->terms && document->options.request->n_best <= 1)
        *repair = (sl_repair){.widened = repair->widened};
    int earlier = repair->count;
    for (int i = 0; i < earlier; i++)
        steers[i] = repair->steers[i];
    for (int i = 0; i < attempt->rendering_count; i++)
        SL_TRY(wish_terms(&p, &attempt->renderings[i], error));
    SL_TRY(wish_facts(&p, first, error));
    SL_TRY(wish_stand_ins(&p, first, error));
    if (repair->count == earlier) {
        repair->count = 0;
        return SL_OK;
    }
    repair->steers =
        (const sl_steer *)sl_arena_copy(&document->arena, steers, (size_t)repair->count * sizeof *steers);
    return repair->steers ? resume(&p, earlier, error) : sl_no_memory(error);
}
