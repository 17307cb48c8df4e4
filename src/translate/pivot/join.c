#include "translate/pivot/join.h"

#include "base/numbers.h"
#include "text/offsets.h"
#include "text/spans.h"
#include "text/unicode.h"
#include "translate/pivot/compose.h"
#include "translate/pivot/risks.h"
#include "translate/review/findings.h"

#include <stdlib.h>

/* A sentence of either leg, at its place in the middle text. */
typedef struct {
    const sl_sentence *sentence;
    sl_span middle;
    bool of_last;
} member;

struct sl_pivot {
    const sl_request *request;
    sl_ruler source, target;
    member *members; /* in order */
    int *starts;     /* [joined sentences + 1]: each one's first member */
    sl_arena *arena;
    sl_result *joined;
};

static int compare_members(const void *left, const void *right) {
    const member *a = left, *b = right;
    if (a->middle.start != b->middle.start)
        return a->middle.start - b->middle.start;
    return a->of_last != b->of_last ? a->of_last - b->of_last : (int)(a->sentence - b->sentence);
}

/* A run of members that overlap begins a sentence if both legs are in it, and else joins its neighbour. */
static int group_members(const member *members, int count, int *starts) {
    int groups = 0;
    for (int start = 0, end = 0; start < count; start = end) {
        bool has_first = false, has_last = false;
        for (int32_t reach = 0; end < count && (end == start || members[end].middle.start < reach); end++) {
            reach = SL_MAX(reach, members[end].middle.end);
            *(members[end].of_last ? &has_last : &has_first) = true;
        }
        if (has_first && has_last) {
            starts[groups] = groups ? start : 0;
            groups++;
        }
    }
    groups = groups ? groups : count > 0;
    starts[groups] = count;
    return groups;
}

sl_pivot *sl_pivot_create(const sl_request *request, const sl_item *item, const sl_result *first,
                          const sl_result *last, sl_arena *arena, sl_result *joined) {
    int count = first->sentence_count + last->sentence_count;
    sl_pivot *pivot = SL_NEW(arena, sl_pivot, 1);
    member *members = SL_NEW(arena, member, count);
    int *starts = SL_NEW(arena, int, count + 1);
    if (!pivot || !members || !starts)
        return NULL;
    for (int at = 0; at < count; at++) {
        bool of_last = at >= first->sentence_count;
        const sl_sentence *one =
            of_last ? &last->sentences[at - first->sentence_count] : &first->sentences[at];
        members[at] = (member){one, of_last ? one->source.span : one->best.target.span, of_last};
    }
    qsort(members, (size_t)count, sizeof *members, compare_members);
    *pivot = (sl_pivot){
        .request = request, .members = members, .starts = starts, .arena = arena, .joined = joined};
    joined->translation = last->translation;
    joined->projected = last->projected;
    joined->model = last->model;
    joined->source_lang = first->source_lang;
    joined->target_lang = last->target_lang;
    joined->via = first->target_lang;
    joined->via_model = first->model;
    joined->sampling = last->sampling.top_k ? last->sampling : first->sampling;
    joined->seed = last->sampling.top_k ? last->seed : first->seed;
    joined->sentence_count = group_members(members, count, starts);
    joined->sentences = SL_NEW(arena, sl_sentence, joined->sentence_count);
    return joined->sentences && sl_ruler_create(item->text, request->offsets, 0, arena, &pivot->source) &&
                   sl_ruler_create(last->translation, request->offsets, 0, arena, &pivot->target)
               ? pivot
               : NULL;
}

static const sl_side *side_of(const sl_leg_sentence *sentence, bool of_target) {
    return of_target ? &sentence->output->target : sentence->source;
}

static bool join_tokens(sl_leg leg, bool of_target, sl_arena *arena, sl_side *joined) {
    for (int at = 0; at < leg.count; at++)
        joined->count += side_of(&leg.sentences[at], of_target)->count;
    if (!(joined->tokens = SL_NEW(arena, const char *, joined->count)) ||
        !(joined->ids = SL_NEW(arena, int32_t, joined->count)) ||
        !(joined->spans = SL_NEW(arena, sl_span, joined->count)) ||
        (of_target && !(joined->logprobs = SL_NEW(arena, float, joined->count))))
        return false;
    for (int at = 0, put = 0; at < leg.count; at++) {
        const sl_side *side = side_of(&leg.sentences[at], of_target);
        for (int token = 0; token < side->count; token++, put++) {
            joined->tokens[put] = side->tokens[token];
            joined->ids[put] = side->ids[token];
            joined->spans[put] = side->spans[token];
            if (of_target)
                joined->logprobs[put] = side->logprobs[token];
        }
    }
    return true;
}

static bool join_side(sl_leg leg, bool of_target, sl_arena *arena, sl_side *joined) {
    if (leg.count == 1) {
        *joined = *side_of(leg.sentences, of_target);
        return true;
    }
    sl_span hull = leg.count ? side_of(leg.sentences, of_target)->span : (sl_span){0, 0};
    for (int at = 1; at < leg.count; at++) {
        sl_span span = side_of(&leg.sentences[at], of_target)->span;
        hull = (sl_span){SL_MIN(hull.start, span.start), SL_MAX(hull.end, span.end)};
    }
    *joined = (sl_side){.span = hull};
    return join_tokens(leg, of_target, arena, joined);
}

static bool join_output(const sl_pivot *pivot, sl_leg first, sl_leg last, sl_output *joined) {
    if (!join_side(last, true, pivot->arena, &joined->target))
        return false;
    double sum = 0;
    for (int at = 0; at < joined->target.count; at++)
        sum += joined->target.logprobs[at];
    joined->score = (float)(sum / SL_MAX(joined->target.count, 1));
    joined->finish = joined->target.count ? SL_FINISH_END : SL_FINISH_COPIED;
    for (int at = 0; at < first.count + last.count; at++) {
        const sl_leg_sentence *one =
            at < first.count ? &first.sentences[at] : &last.sentences[at - first.count];
        if (one->output->finish == SL_FINISH_LENGTH)
            joined->finish = SL_FINISH_LENGTH;
    }
    return pivot->request->alignment == SL_OFF ||
           sl_compose_alignment(first, last, pivot->request->matrix != SL_OFF, pivot->arena,
                                &joined->alignment);
}

static sl_text text_at(const sl_ruler *whole, sl_span span) {
    return sl_slice(whole->text, sl_ruler_bytes(whole, span));
}

/* What stands before the alternative in the best translation, and then its own text. */
static bool spell_alternative(const sl_pivot *pivot, const sl_side *own, sl_side *joined) {
    sl_text before = text_at(&pivot->target, (sl_span){joined->span.start, own->span.start});
    char *text = SL_NEW(pivot->arena, char, before.length + own->text.length + 1);
    if (!text)
        return false;
    memcpy(mempcpy(text, before.bytes, before.length), own->text.bytes, own->text.length);
    joined->text = (sl_text){text, before.length + own->text.length};
    return true;
}

/* Each takes the place of the last sentence, so that the spans of those before it still hold. */
static bool join_alternatives(const sl_pivot *pivot, sl_leg first, sl_leg_sentence *sentences, int count,
                              const sl_sentence *final, sl_sentence *joined) {
    if (!(joined->alternatives = SL_NEW(pivot->arena, sl_output, final->alternative_count)))
        return false;
    for (int at = 0; at < count - 1; at++)
        if (sentences[at].output->target.span.end > final->best.target.span.start)
            return true; /* it lies inside another, as an attribute's does, and cannot change alone */
    for (int rank = 0; rank < final->alternative_count; rank++) {
        sl_output *output = &joined->alternatives[joined->alternative_count++];
        sentences[count - 1].output = &final->alternatives[rank];
        if (!join_output(pivot, first, (sl_leg){sentences, count}, output) ||
            (count > 1 && !spell_alternative(pivot, &final->alternatives[rank].target, &output->target)))
            return false;
    }
    return true;
}

static bool is_among(const sl_warning *warning, const sl_warning *others, int count) {
    for (int at = 0; at < count; at++)
        if (!strcmp(others[at].code, warning->code) && !strcmp(others[at].detail, warning->detail))
            return true;
    return false;
}

/* Both legs may carry the same string across, and one warning says so. */
static bool join_warnings(const member *members, int count, sl_arena *arena, sl_sentence *joined) {
    int most = 0;
    for (int at = 0; at < count; at++)
        most += members[at].sentence->warning_count;
    if (!(joined->warnings = SL_NEW(arena, sl_warning, most)))
        return false;
    for (int at = 0; at < count; at++) {
        const sl_sentence *own = members[at].sentence, *before = at ? members[at - 1].sentence : NULL;
        for (const sl_warning *one = own->warnings; one < own->warnings + own->warning_count; one++)
            if (!before || !is_among(one, before->warnings, before->warning_count))
                joined->warnings[joined->warning_count++] = *one;
    }
    return true;
}

/* A term of the first leg stands where the last leg put the words that it became. */
static bool join_terms(const member *members, int count, sl_arena *arena, sl_sentence *joined) {
    for (const member *first = members; first < members + count; first++)
        for (int i = 0; !first->of_last && i < first->sentence->term_count; i++) {
            sl_term_place term = first->sentence->terms[i];
            const sl_term_place *kept = NULL;
            for (const member *last = members; last < members + count; last++)
                for (int j = 0; last->of_last && j < last->sentence->term_count; j++) {
                    sl_span middle = last->sentence->terms[j].source;
                    if (middle.start < term.target.end && term.target.start < middle.end)
                        kept = &last->sentence->terms[j];
                }
            if (!kept)
                continue;
            if (!(joined->terms = sl_grow(arena, joined->terms, joined->term_count, sizeof term)))
                return false;
            joined->terms[joined->term_count++] = (sl_term_place){term.source, kept->target, term.text};
        }
    return true;
}

/* The terms that either leg lost. */
static bool report_lost_terms(const member *members, int count, sl_arena *arena, sl_sentence *joined) {
    bool ok = true;
    int kept = 0;
    for (const member *one = members; one < members + count; one++) {
        const sl_sentence *own = one->sentence;
        for (int i = 0; !one->of_last && i < own->review->finding_count; i++)
            if (strcmp(own->review->findings[i].code, "term") == 0)
                ok &= sl_review_add(joined->review, arena, own->review->findings[i]);
        for (int i = 0; !one->of_last && i < own->term_count; i++)
            if (kept < joined->term_count && joined->terms[kept].source.start == own->terms[i].source.start)
                kept++;
            else
                ok &= sl_review_add_term(joined->review, arena, own->terms[i].source, own->terms[i].text);
    }
    return ok;
}

bool sl_pivot_join(const sl_pivot *pivot, int sentence) {
    const member *members = pivot->members + pivot->starts[sentence];
    int count = pivot->starts[sentence + 1] - pivot->starts[sentence], firsts = 0, lasts = 0;
    sl_leg_sentence *of_first = SL_NEW(pivot->arena, sl_leg_sentence, count);
    sl_leg_sentence *of_last = SL_NEW(pivot->arena, sl_leg_sentence, count);
    const sl_sentence *final = NULL;
    if (!of_first || !of_last)
        return false;
    for (int at = 0; at < count; at++) {
        const sl_sentence *own = members[at].sentence;
        *(members[at].of_last ? &of_last[lasts++] : &of_first[firsts++]) =
            (sl_leg_sentence){&own->source, &own->best, own->review};
        final = members[at].of_last ? own : final;
    }
    sl_leg first = {of_first, firsts}, last = {of_last, lasts};
    sl_sentence *joined = &pivot->joined->sentences[sentence];
    if (!join_side(first, false, pivot->arena, &joined->source) ||
        !join_output(pivot, first, last, &joined->best) ||
        !join_warnings(members, count, pivot->arena, joined) ||
        !join_terms(members, count, pivot->arena, joined))
        return false;
    if (firsts != 1)
        joined->source.text = text_at(&pivot->source, joined->source.span);
    if (lasts != 1)
        joined->best.target.text = text_at(&pivot->target, joined->best.target.span);
    if (pivot->request->review && (!(joined->review = SL_NEW(pivot->arena, sl_review, 1)) ||
                                   !sl_compose_risks(first, last, pivot->arena, joined->review) ||
                                   !report_lost_terms(members, count, pivot->arena, joined)))
        return false;
    sl_reviewer reviewer = {pivot->request, pivot->joined->source_lang, pivot->joined->target_lang, true};
    if (sl_review_create(&reviewer, joined, pivot->arena, &(sl_error){0}) != SL_OK)
        return false;
    return !final || join_alternatives(pivot, first, of_last, lasts, final, joined);
}
