#include "translate/review/findings.h"

#include "base/numbers.h"
#include "base/status.h"
#include "text/language.h"
#include "text/offsets.h"
#include "text/spans.h"
#include "text/unicode.h"
#include "translate/format/format.h"
#include "translate/guards/carried.h"
#include "translate/guards/facts/facts.h"
#include "translate/guards/foreign.h"
#include "translate/guards/length.h"
#include "translate/review/risks.h"

enum {
    LONGEST_QUOTED = 80, /* bytes of a string in a detail */
    MOST_CARRIED = 1024  /* on a side; more than a sequence holds */
};

typedef struct {
    sl_markup markup;
    sl_ruler ruler; /* of the raw text */
    sl_carried_list carried;
    sl_language language;
    char *blanked; /* the plain text without what is carried, whose digits are no facts */
} reviewed;

typedef struct {
    reviewed source, target;
    sl_review *review;
    sl_arena *arena, scratch;
} reading;

bool sl_review_add(sl_review *review, sl_arena *arena, sl_finding finding) {
    sl_finding *findings = sl_grow(arena, review->findings, review->finding_count, sizeof finding);
    if (!findings || !finding.detail)
        return false;
    findings[review->finding_count++] = finding;
    review->findings = findings;
    return true;
}

bool sl_review_add_term(sl_review *review, sl_arena *arena, sl_span source, sl_text term) {
    if (!review)
        return true;
    const char *detail = sl_arena_printf(
        arena, "The glossary's term \"%.*s\" is missing from the translation.", (int)term.length, term.bytes);
    return sl_review_add(review, arena, (sl_finding){"term", detail, source, SL_NO_SPAN});
}

static sl_span locate(const reviewed *side, sl_span plain) {
    return sl_ruler_measure(&side->ruler, sl_markup_raw_span(&side->markup, plain));
}

static bool add(reading *r, const char *code, const char *detail, sl_span source, sl_span target) {
    return sl_review_add(r->review, r->arena,
                         (sl_finding){code, detail, locate(&r->source, source), locate(&r->target, target)});
}

static sl_status read_side(reading *r, const sl_request *request, const sl_side *given, const char *language,
                           reviewed *side, sl_error *error) {
    sl_text raw = given->text.bytes ? given->text : SL_TEXT("");
    sl_status status = sl_format_strip((sl_strip_options){.format = request->format}, raw, &r->scratch,
                                       &side->markup, error);
    if (status == SL_INVALID) /* a sentence alone need not be well formed; its tags are then placeholders */
        status = sl_format_strip((sl_strip_options){0}, raw, &r->scratch, &side->markup, error);
    SL_TRY(status);
    sl_text plain = side->markup.text;
    bool ok = sl_ruler_create(raw, request->offsets, given->span.start, &r->scratch, &side->ruler) &&
              (side->blanked = sl_arena_copy(&r->scratch, plain.bytes, plain.length)) &&
              sl_carried_add_patterns(&side->carried, &r->scratch, plain);
    for (int i = 0; ok && i < side->markup.kept_count; i++)
        ok = sl_carried_add(&side->carried, &r->scratch, (sl_carried){.span = side->markup.kept[i]});
    sl_carried_sort(&side->carried);
    side->carried.count = SL_MIN(side->carried.count, MOST_CARRIED);
    if (!language || !sl_language_parse(language, &side->language))
        side->language = (sl_language){0};
    return ok ? SL_OK : sl_no_memory(error);
}

static int count_copies(const reviewed *side, sl_text string, int before) {
    int count = 0;
    for (int i = 0; i < before; i++)
        count += sl_text_equal(string, sl_slice(side->markup.text, side->carried.items[i].span));
    return count;
}

static bool holds(const reviewed *side, sl_text string) {
    return memmem(side->markup.text.bytes, side->markup.text.length, string.bytes, string.length);
}

/* "and/or" and "km/h" look like paths, but are there to be translated. */
static bool is_plainly_an_address(sl_text string) {
    return memmem(string.bytes, string.length, "://", 3) || memchr(string.bytes, '@', string.length) ||
           memchr(string.bytes, '_', string.length) || sl_is_one_of(string.bytes[0], "/`~") ||
           sl_starts_with(string, 0, "www.") || sl_starts_with(string, 0, "--");
}

static bool check_carried(reading *r, bool of_source) {
    const reviewed *side = of_source ? &r->source : &r->target, *other = of_source ? &r->target : &r->source;
    for (int i = 0; i < side->carried.count; i++) {
        sl_carried item = side->carried.items[i];
        sl_text string = sl_slice(side->markup.text, item.span);
        int copies = count_copies(other, string, other->carried.count);
        bool is_there = copies ? count_copies(side, string, i) < copies || item.kind == SL_CARRY_NAME
                               : !string.length || holds(other, string);
        bool is_kept = sl_spans_after(side->markup.kept, side->markup.kept_count, item.span.start) !=
                       sl_spans_after(side->markup.kept, side->markup.kept_count, item.span.end);
        bool must_stay = !item.nested && (item.kind != SL_CARRY_NAME || is_kept ||
                                          (string.length && is_plainly_an_address(string)));
        if (is_there || must_stay)
            memset(side->blanked + item.span.start, '_', string.length);
        if (is_there || !must_stay)
            continue;
        int32_t shown = (int32_t)SL_MIN(string.length, LONGEST_QUOTED);
        if (shown < (int32_t)string.length)
            U8_SET_CP_START((const uint8_t *)string.bytes, 0, shown);
        const char *detail =
            sl_arena_printf(r->arena, "\"%.*s\" is %s.", shown, string.bytes,
                            of_source ? "missing from the translation" : "not in the source");
        if (!add(r, "placeholder", detail, of_source ? item.span : SL_NO_SPAN,
                 of_source ? SL_NO_SPAN : item.span))
            return false;
    }
    return true;
}

static sl_passage passage_of(const reviewed *side) {
    return (sl_passage){{side->blanked, side->markup.text.length},
                        *side->language.iso ? side->language.iso : NULL};
}

static bool check_facts(reading *r) {
    sl_fact_faults faults;
    bool ok = sl_facts_compare(passage_of(&r->source), passage_of(&r->target), &r->scratch, &faults);
    for (int i = 0; ok && i < faults.count; i++) {
        const sl_fact_fault *fault = &faults.items[i];
        sl_span target = fault->target.start < 0 ? SL_NO_SPAN : sl_trim(r->target.markup.text, fault->target);
        ok = add(r, sl_fact_names[fault->kind], sl_arena_printf(r->arena, "%s", fault->detail), fault->source,
                 target);
    }
    return ok;
}

static sl_span all_of(const reviewed *side) {
    sl_span span = sl_trim(side->markup.text, sl_whole(side->markup.text));
    return span.start < span.end ? span : SL_NO_SPAN;
}

static bool check_length(reading *r) {
    int order = sl_compare_lengths(r->source.markup.text, r->target.markup.text);
    return !order || add(r, "length",
                         order > 0 ? "The translation is much longer than its source."
                                   : "The translation is much shorter than its source.",
                         all_of(&r->source), all_of(&r->target));
}

static sl_status check_languages(reading *r, sl_error *error) {
    for (int of_target = 0; of_target < 2; of_target++) {
        const reviewed *side = of_target ? &r->target : &r->source;
        sl_passage passage = passage_of(side);
        bool is_foreign = false;
        if (passage.language)
            SL_TRY(sl_is_foreign(passage.text, passage.language, &is_foreign, error));
        if (is_foreign && !add(r, "language",
                               sl_arena_printf(r->arena, "The %s is not in the language \"%s\".",
                                               of_target ? "translation" : "source", passage.language),
                               of_target ? SL_NO_SPAN : all_of(side), of_target ? all_of(side) : SL_NO_SPAN))
            return sl_no_memory(error);
    }
    return SL_OK;
}

sl_status sl_review_create(const sl_reviewer *reviewer, sl_sentence *sentence, sl_arena *arena,
                           sl_error *error) {
    if (!reviewer->request->review)
        return SL_OK;
    reading r = {.review = sentence->review, .arena = arena, .scratch = {.budget = arena->budget}};

    sl_status status =
        read_side(&r, reviewer->request, &sentence->source, reviewer->source_lang, &r.source, error);
    if (status == SL_OK)
        status =
            read_side(&r, reviewer->request, &sentence->best.target, reviewer->target_lang, &r.target, error);
    bool is_copy = sl_text_equal(sentence->source.text, sentence->best.target.text);
    /* A plural's branch has the whole message for its source, and languages differ in their branches. */
    bool is_uneven = reviewer->request->format == SL_FORMAT_MESSAGE &&
                     r.source.markup.block_count != r.target.markup.block_count &&
                     r.target.markup.block_count;
    if (status == SL_OK && !is_uneven &&
        !(check_carried(&r, true) && check_carried(&r, false) && (is_copy || check_facts(&r)) &&
          (!reviewer->translates || check_length(&r))))
        status = sl_no_memory(error);
    if (status == SL_OK && reviewer->translates)
        status = check_languages(&r, error);
    sl_arena_free(&r.scratch);
    sl_risks_add_findings(r.review);
    return status;
}
