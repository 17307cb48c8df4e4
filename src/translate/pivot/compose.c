#include "translate/pivot/compose.h"

#include "base/numbers.h"
#include "text/spans.h"
#include "translate/align/pharaoh.h"

#include <stdlib.h>

/* A token, word or link of the first leg, at its place in the middle text. */
typedef struct {
    sl_span span;
    int32_t reach; /* the furthest end of this one and of all before it */
    int column;    /* of the joined source: where its row begins, or its only one */
    const float *row;
    int width;    /* of `row`; 0: it has only that column */
    float weight; /* of a link */
} stone;

typedef struct {
    stone *stones;
    int count;
} bridge;

static bool lay(bridge *middle, stone one, sl_arena *scratch) {
    if (one.span.start >= one.span.end)
        return true;
    if (!(middle->stones = sl_grow(scratch, middle->stones, middle->count, sizeof one)))
        return false;
    middle->stones[middle->count++] = one;
    return true;
}

static int compare_stones(const void *left, const void *right) {
    const stone *a = left, *b = right;
    return a->span.start != b->span.start ? a->span.start - b->span.start : a->column - b->column;
}

static void put_in_order(bridge *middle) {
    if (middle->count)
        qsort(middle->stones, (size_t)middle->count, sizeof(stone), compare_stones);
    for (int at = 0; at < middle->count; at++)
        middle->stones[at].reach = SL_MAX(at ? middle->stones[at - 1].reach : 0, middle->stones[at].span.end);
}

/* The stones that may overlap `span`, as [start, end). */
static sl_span near(const bridge *middle, sl_span span) {
    int low = 0, high = middle->count;
    while (low < high) {
        int half = low + (high - low) / 2;
        if (middle->stones[half].reach <= span.start)
            low = half + 1;
        else
            high = half;
    }
    while (high < middle->count && middle->stones[high].span.start < span.end)
        high++;
    return (sl_span){low, high};
}

static int overlap(sl_span a, sl_span b) {
    return SL_MAX(SL_MIN(a.end, b.end) - SL_MAX(a.start, b.start), 0);
}

/* A sentence's matrix over tokens or over words. One that was copied has none: it has no tokens, and each
 * word maps to itself. */
typedef struct {
    const float *values;
    int rows, columns;
} plane;

static plane plane_of(const sl_leg_sentence *sentence, bool by_word) {
    const sl_alignment *alignment = sentence->output->alignment;
    if (by_word)
        return (plane){alignment->word_matrix.values, alignment->target_word_count,
                       alignment->source_word_count};
    return (plane){alignment->matrix.values, sentence->output->target.count, sentence->source->count};
}

static bool bridge_rows(sl_leg first, bool by_word, sl_arena *scratch, bridge *middle, int *columns) {
    for (const sl_leg_sentence *one = first.sentences; one < first.sentences + first.count; one++) {
        plane own = plane_of(one, by_word);
        int rows = own.values ? own.rows : SL_MIN(own.rows, own.columns);
        for (int row = 0; row < rows; row++) {
            sl_span span =
                by_word ? one->output->alignment->target_words[row].span : one->output->target.spans[row];
            stone laid = {.span = span, .column = *columns + (own.values ? 0 : row)};
            laid.row = own.values ? own.values + (size_t)row * own.columns : NULL;
            laid.width = own.values ? own.columns : 0;
            if (!lay(middle, laid, scratch))
                return false;
        }
        *columns += own.columns;
    }
    put_in_order(middle);
    return true;
}

/* Adds what passes through one column of the last leg's `own` to its rows of `joined`. */
static void carry(const stone *through, float share, plane own, int column, float *joined, int columns) {
    for (int row = 0; row < own.rows; row++) {
        float weight = share * (own.values ? own.values[(size_t)row * own.columns + column] : row == column);
        float *out = joined + (size_t)row * columns + through->column;
        if (!through->width)
            *out += weight;
        for (int at = 0; at < through->width; at++)
            out[at] += weight * through->row[at];
    }
}

static void multiply(const bridge *middle, const sl_leg_sentence *last, bool by_word, float *joined,
                     int columns) {
    plane own = plane_of(last, by_word);
    for (int column = 0; column < own.columns; column++) {
        sl_span span =
            by_word ? last->output->alignment->source_words[column].span : last->source->spans[column];
        if (span.start < 0 && column == own.columns - 1) /* one end token stands for the other */
            carry(&(stone){.column = columns - 1}, 1, own, column, joined, columns);
        if (!middle->stones)
            continue;
        sl_span range = near(middle, span);
        int total = 0;
        for (int at = range.start; at < range.end; at++)
            total += overlap(middle->stones[at].span, span);
        for (int at = range.start; total && at < range.end; at++)
            carry(&middle->stones[at], (float)overlap(middle->stones[at].span, span) / (float)total, own,
                  column, joined, columns);
    }
}

/* What went to the last leg's task prefix has no place in the source. */
static void normalise_rows(float *row, int rows, int columns) {
    for (; rows--; row += columns) {
        float total = 0;
        for (int at = 0; at < columns; at++)
            total += row[at];
        for (int at = 0; at < columns; at++)
            row[at] = total > 0 ? row[at] / total : 1 / (float)columns;
    }
}

static bool compose_matrix(sl_leg first, sl_leg last, bool by_word, sl_arena *arena, sl_arena *scratch,
                           sl_tensor *matrix) {
    bridge middle = {0};
    int rows = 0, columns = 0;
    for (int at = 0; at < last.count; at++)
        rows += plane_of(&last.sentences[at], by_word).rows;
    if (!bridge_rows(first, by_word, scratch, &middle, &columns))
        return false;
    float *values = SL_NEW(arena, float, (size_t)rows *columns);
    if (!values)
        return false;
    *matrix = (sl_tensor){values, 2, {rows, columns}};
    for (int at = 0; columns && at < last.count; at++) {
        multiply(&middle, &last.sentences[at], by_word, values, columns);
        values += (size_t)plane_of(&last.sentences[at], by_word).rows * columns;
    }
    normalise_rows(matrix->values, rows, columns);
    return true;
}

static bool bridge_links(sl_leg first, sl_arena *scratch, bridge *middle) {
    for (int at = 0, before = 0; at < first.count; at++) {
        const sl_alignment *own = first.sentences[at].output->alignment;
        for (const sl_link *link = own->links; link < own->links + own->link_count; link++)
            if (!lay(middle,
                     (stone){.span = own->target_words[link->target].span,
                             .column = before + link->source,
                             .weight = link->weight},
                     scratch))
                return false;
        before += own->source_word_count;
    }
    put_in_order(middle);
    return true;
}

/* Of several ways between two words, the strongest stays. */
static int merge_links(sl_link *links, int count) {
    int kept = 0;
    if (count)
        qsort(links, (size_t)count, sizeof *links, sl_link_compare);
    for (int at = 0; at < count; at++)
        if (kept && !sl_link_compare(&links[kept - 1], &links[at]))
            links[kept - 1].weight = SL_MAX(links[kept - 1].weight, links[at].weight);
        else
            links[kept++] = links[at];
    return kept;
}

/* A way through a middle word is as strong as its weaker link. */
static bool compose_links(sl_leg first, sl_leg last, sl_arena *arena, sl_arena *scratch,
                          sl_alignment *joined) {
    bridge middle = {0};
    sl_link *ways = NULL;
    int count = 0;
    if (!bridge_links(first, scratch, &middle))
        return false;
    for (int index = 0, before = 0; index < last.count; index++) {
        const sl_alignment *own = last.sentences[index].output->alignment;
        for (const sl_link *link = own->links; link < own->links + own->link_count; link++) {
            sl_span span = own->source_words[link->source].span, range = near(&middle, span);
            for (int at = range.start; at < range.end; at++) {
                const stone *through = &middle.stones[at];
                if (!overlap(through->span, span))
                    continue;
                if (!(ways = sl_grow(scratch, ways, count, sizeof *ways)))
                    return false;
                ways[count++] =
                    (sl_link){through->column, before + link->target, SL_MIN(through->weight, link->weight)};
            }
        }
        before += own->target_word_count;
    }
    joined->link_count = merge_links(ways, count);
    joined->links =
        (sl_link *)sl_arena_copy(arena, ways ? (void *)ways : "", (size_t)joined->link_count * sizeof *ways);
    joined->candidates = joined->links;
    joined->candidate_count = joined->link_count;
    return joined->links;
}

static bool join_words(sl_leg leg, bool of_target, sl_arena *arena, sl_word **words, int *count) {
    for (int index = 0; index < leg.count; index++) {
        const sl_alignment *own = leg.sentences[index].output->alignment;
        const sl_word *from = of_target ? own->target_words : own->source_words;
        int added = of_target ? own->target_word_count : own->source_word_count, chunks = 0;
        if (added && *count) { /* sentences with nothing between them share a chunk */
            const sl_word *before = &(*words)[*count - 1];
            chunks = before->chunks.end - (before->span.end == from->span.start);
        }
        for (int at = 0; at < added; at++) {
            if (!(*words = sl_grow(arena, *words, *count, sizeof **words)))
                return false;
            sl_word *word = &(*words)[(*count)++];
            *word = from[at];
            word->chunks = (sl_span){chunks + word->chunks.start, chunks + word->chunks.end};
        }
    }
    return true;
}

static bool is_aligned(sl_leg leg) {
    for (int at = 0; at < leg.count; at++)
        if (!leg.sentences[at].output->alignment)
            return false;
    return leg.count > 0;
}

static bool has_tokens(sl_leg leg) {
    for (int at = 0; at < leg.count; at++)
        if (leg.sentences[at].output->target.count)
            return true;
    return false;
}

static bool compose(sl_leg first, sl_leg last, bool with_matrices, sl_arena *arena, sl_arena *scratch,
                    sl_alignment *joined) {
    joined->method = last.sentences[0].output->alignment->method;
    if (!join_words(first, false, arena, &joined->source_words, &joined->source_word_count) ||
        !join_words(last, true, arena, &joined->target_words, &joined->target_word_count) ||
        !compose_links(first, last, arena, scratch, joined) ||
        !(joined->pharaoh = sl_pharaoh(joined, arena, scratch)))
        return false;
    return !with_matrices || !has_tokens(last) ||
           (compose_matrix(first, last, false, arena, scratch, &joined->matrix) &&
            compose_matrix(first, last, true, arena, scratch, &joined->word_matrix));
}

bool sl_compose_alignment(sl_leg first, sl_leg last, bool with_matrices, sl_arena *arena,
                          sl_alignment **alignment) {
    *alignment = NULL;
    if (!is_aligned(first) || !is_aligned(last))
        return true;
    sl_arena scratch = {.budget = arena->budget};
    *alignment = SL_NEW(arena, sl_alignment, 1);
    bool done = *alignment && compose(first, last, with_matrices, arena, &scratch, *alignment);
    sl_arena_free(&scratch);
    return done;
}
