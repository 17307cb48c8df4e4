#include "translate/align/project.h"

#include "base/numbers.h"
#include "base/status.h"
#include "searchlight/limits.h"
#include "text/offsets.h"
#include "text/unicode.h"
#include "translate/align/affinity.h"
#include "translate/align/links.h"

#include <stdlib.h>

static bool is_none(sl_span span) {
    return span.start == -1 && span.end == -1;
}

static sl_status check_span(const sl_ruler *ruler, sl_span span, const char *field, int index,
                            sl_error *error) {
    static const char *const UNITS[] = {"code points", "UTF-8 bytes", "UTF-16 units"};
    int32_t length = sl_ruler_measure(ruler, sl_whole(ruler->text)).end;
    if (span.start > span.end)
        return sl_fail(error, SL_INVALID, "%s[%d] is [%d, %d], which is reversed; give the start first",
                       field, index, span.start, span.end);
    if (span.start < 0 || span.end > length)
        return sl_fail(
            error, SL_INVALID,
            "%s[%d] is [%d, %d], which is outside the text; that has %d %s, and offsets chooses the unit",
            field, index, span.start, span.end, length, UNITS[ruler->unit]);
    sl_span whole = sl_ruler_measure(ruler, sl_ruler_bytes(ruler, span));
    if (whole.start != span.start || whole.end != span.end)
        return sl_fail(
            error, SL_INVALID,
            "%s[%d] is [%d, %d], which %s inside a character; it counts %s, and offsets chooses the unit",
            field, index, span.start, span.end, whole.start != span.start ? "starts" : "ends",
            UNITS[ruler->unit]);
    return SL_OK;
}

sl_status sl_spans_check(sl_span_list spans, sl_text text, sl_offsets unit, const char *field,
                         sl_error *error) {
    if (spans.count < 0 || (spans.count && !spans.values))
        return sl_fail(error, SL_INVALID, "%s: the list is missing or its length is negative", field);
    if (spans.count > SL_MOST_SPANS)
        return sl_fail(error, SL_TOO_LARGE,
                       "%s has %d entries, and the limit is %d for one text; send the text in parts", field,
                       spans.count, SL_MOST_SPANS);
    if (!spans.count)
        return SL_OK;
    sl_arena scratch = {0};
    sl_ruler ruler;
    sl_status status = sl_ruler_create(text, unit, 0, &scratch, &ruler) ? SL_OK : sl_no_memory(error);
    for (int i = 0; i < spans.count && status == SL_OK; i++)
        if (!is_none(spans.values[i]))
            status = check_span(&ruler, spans.values[i], field, i, error);
    sl_arena_free(&scratch);
    return status;
}

typedef struct sl_sought {
    sl_span span;
    int32_t reach; /* the furthest end of this one and of all before it */
    int index;
    sl_span found; /* the source words that have been projected so far */
} sought;

static int compare_starts(const void *left, const void *right) {
    return ((const sought *)left)->span.start - ((const sought *)right)->span.start;
}

bool sl_projection_create(sl_span_list spans, sl_arena *arena, sl_projection *projection) {
    *projection =
        (sl_projection){spans.count, SL_NEW(arena, sought, spans.count), SL_NEW(arena, sl_span, spans.count)};
    sought *all = projection->sought;
    if (!all || !projection->projected)
        return false;
    for (int i = 0; i < spans.count; i++) {
        all[i] = (sought){.span = spans.values[i], .index = i, .found = SL_NO_SPAN};
        projection->projected[i] = SL_NO_SPAN;
    }
    qsort(all, (size_t)spans.count, sizeof *all, compare_starts);
    for (int i = 0; i < spans.count; i++)
        all[i].reach = SL_MAX(i ? all[i - 1].reach : 0, all[i].span.end);
    return true;
}

static int first_reaching(const sl_projection *projection, int32_t at) {
    int low = 0, high = projection->count;
    while (low < high) {
        int middle = low + (high - low) / 2;
        if (projection->sought[middle].reach <= at)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* A tag must go somewhere, but a span whose words were left out has no place. */
static bool has_source(const sl_affinity *affinity, sl_span sources, sl_span run) {
    for (int word = run.start; word < run.end; word++)
        if (sl_affinity_score(affinity, word, sources) > 0 ||
            sl_affinity_chance(affinity, word, sources) > SL_LINK_THRESHOLD)
            return true;
    return false;
}

static sl_span project(const sl_affinity *affinity, sl_span span, sl_span sources) {
    const sl_alignment *alignment = affinity->alignment;
    sl_span all = {0, affinity->target.count};
    sl_span run = sources.end - sources.start == affinity->source.count
                      ? all
                      : sl_affinity_run(affinity, sources, all, NULL);
    if (!has_source(affinity, sources, run))
        return SL_NO_SPAN;
    const sl_word *first = &alignment->source_words[sources.start],
                  *last = &alignment->source_words[sources.end - 1];
    const sl_word *opening = &alignment->target_words[run.start],
                  *closing = &alignment->target_words[run.end - 1];
    /* Part of a word stands for all of its translation, unless the word was copied. */
    sl_span found = {opening->span.start, closing->span.end};
    if (sl_text_equal(first->text, opening->text))
        found.start += SL_MAX(span.start - first->span.start, 0);
    if (sl_text_equal(last->text, closing->text))
        found.end -= SL_MAX(last->span.end - span.end, 0);
    return found.start < found.end ? found : (sl_span){opening->span.start, closing->span.end};
}

static sl_span hull(sl_span a, sl_span b) {
    return is_none(a) ? b : is_none(b) ? a : (sl_span){SL_MIN(a.start, b.start), SL_MAX(a.end, b.end)};
}

/* The branches of a plural share words, and the first branch then stands for all. */
static void widen(const sl_affinity *affinity, sought *one, sl_span *projected) {
    sl_span sources = sl_words_touched(affinity->source, one->span);
    if (one->span.start == one->span.end || sources.start >= sources.end)
        return;
    sl_span words = {affinity->source.spans[sources.start].start,
                     affinity->source.spans[sources.end - 1].end};
    if (!is_none(*projected) && words.start >= one->found.start && words.end <= one->found.end)
        return;
    one->found = hull(one->found, words);
    *projected = hull(*projected, project(affinity, one->span, sources));
}

sl_status sl_projection_add(const sl_projection *projection, const sl_alignment *alignment, sl_budget *budget,
                            sl_error *error) {
    if (!alignment || !alignment->source_word_count || !alignment->target_word_count)
        return SL_OK;
    int32_t start = alignment->source_words[0].span.start,
            end = alignment->source_words[alignment->source_word_count - 1].span.end;
    sought *one = projection->sought + first_reaching(projection, start),
           *past = projection->sought + projection->count;
    if (one == past || one->span.start >= end)
        return SL_OK;
    sl_alignment by_links = *alignment;
    by_links.word_matrix.values = NULL; /* so that `matrix` changes no span */
    sl_arena scratch = {.budget = budget};
    sl_affinity affinity;
    sl_status status = sl_affinity_create((sl_text){0}, (sl_text){0}, &by_links, &scratch, &affinity, error);
    for (; status == SL_OK && one < past && one->span.start < end; one++)
        if (one->span.end > start)
            widen(&affinity, one, &projection->projected[one->index]);
    sl_arena_free(&scratch);
    return status;
}
