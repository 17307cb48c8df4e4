#include "translate/align/grid.h"

#include "base/numbers.h"
#include "base/status.h"
#include "text/spans.h"

#include <string.h>

enum {
    MOST_CARRIED_WORDS = 8, /* in one string, before it counts as one word */
    MOST_SPARE_WORDS = 64,  /* on one side, beyond its tokens */
};

/* A token with an empty span, such as a lone "▁", belongs to the word that follows it. */
static void assign_token(sl_axis *axis, int token) {
    sl_span span = axis->spelled.spans[token];
    if (span.start < 0)
        return;
    int first = sl_spans_after(axis->words.spans, axis->words.count, span.start), word = first;
    for (; word < axis->words.count; word++) {
        if (axis->words.spans[word].start >= span.end && (word > first || span.start < span.end))
            break;
        if (axis->tokens[word].end == 0)
            axis->tokens[word].start = token;
        axis->tokens[word].end = token + 1;
    }
    if (word > first)
        axis->shares[token] = 1.0f / (float)(word - first);
}

static bool is_ascii_space(char c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static bool starts_chunk(const char *text, int32_t at) {
    return !is_ascii_space(text[at]) && (at == 0 || is_ascii_space(text[at - 1]));
}

static void number_chunks(sl_axis *axis) {
    const char *text = axis->spelled.text.bytes;
    for (int word = 0, at = 0, chunk = -1; word < axis->words.count; word++) {
        for (; at <= axis->words.spans[word].start; at++)
            chunk += starts_chunk(text, at);
        axis->chunks[word] = chunk;
        for (; at < axis->words.spans[word].end; at++)
            chunk += starts_chunk(text, at);
        axis->last_chunks[word] = chunk;
    }
}

static int count_words(const sl_axis *axis, sl_span bytes) {
    sl_span words = bytes.start < 0 ? bytes : sl_words_touched(axis->words, bytes);
    return words.end - words.start;
}

/* `joins` says for each word whether it is one with the word before it. */
static void mark_joins(const sl_axis *axis, sl_span bytes, bool *joins) {
    sl_span words = bytes.start < 0 ? bytes : sl_words_touched(axis->words, bytes);
    for (int word = words.start + 1; word < words.end; word++)
        joins[word] = true;
}

/* Leaves `joins` clear. */
static void join_words(sl_words *words, bool *joins) {
    int count = 0;
    for (int word = 0; word < words->count; word++) {
        if (joins[word])
            words->spans[count - 1].end = words->spans[word].end;
        else
            words->spans[count++] = words->spans[word];
        joins[word] = false;
    }
    words->count = count;
}

/* Each carried string of more than `most` words becomes one, on both sides. */
static void join_carried(sl_grid *grid, int most, bool *source_joins, bool *target_joins) {
    sl_axis *source = &grid->source, *target = &grid->target;
    for (int i = 0; i < SL_MIN(source->spelled.carried_count, target->spelled.carried_count); i++) {
        sl_span from = source->spelled.carried[i], to = target->spelled.carried[i];
        if (count_words(source, from) <= most && count_words(target, to) <= most)
            continue;
        mark_joins(source, from, source_joins);
        mark_joins(target, to, target_joins);
    }
    join_words(&source->words, source_joins);
    join_words(&target->words, target_joins);
}

static bool is_crowded(const sl_axis *axis) {
    return axis->spelled.count && axis->words.count > axis->spelled.count + MOST_SPARE_WORDS;
}

static void join_by_tokens(sl_axis *axis, bool *joins) {
    for (int token = 0; token < axis->spelled.count; token++)
        mark_joins(axis, axis->spelled.spans[token], joins);
    join_words(&axis->words, joins);
}

/* A stand-in or an unknown token may stand for any number of words, and a table has a row and a column for
 * each. So long strings count as one word; and if there are still far more words than tokens, so does each
 * token. */
static bool bound_words(sl_grid *grid, sl_arena *arena) {
    bool *source_joins = SL_NEW(arena, bool, grid->source.words.count);
    bool *target_joins = SL_NEW(arena, bool, grid->target.words.count);
    if (!source_joins || !target_joins)
        return false;
    join_carried(grid, MOST_CARRIED_WORDS, source_joins, target_joins);
    if (is_crowded(&grid->source) || is_crowded(&grid->target))
        join_carried(grid, 1, source_joins, target_joins);
    if (is_crowded(&grid->source))
        join_by_tokens(&grid->source, source_joins);
    if (is_crowded(&grid->target))
        join_by_tokens(&grid->target, target_joins);
    return true;
}

static bool index_axis(sl_axis *axis, sl_arena *arena) {
    axis->tokens = SL_NEW(arena, sl_span, axis->words.count);
    axis->chunks = SL_NEW(arena, int, axis->words.count);
    axis->last_chunks = SL_NEW(arena, int, axis->words.count);
    axis->shares = SL_NEW(arena, float, axis->spelled.count);
    if (!axis->tokens || !axis->chunks || !axis->last_chunks || !axis->shares)
        return false;
    for (int token = 0; token < axis->spelled.count; token++)
        assign_token(axis, token);
    number_chunks(axis);
    return true;
}

sl_status sl_grid_create(sl_spelled source, sl_spelled target, sl_arena *arena, sl_grid *grid,
                         sl_error *error) {
    *grid = (sl_grid){{.spelled = source}, {.spelled = target}};
    SL_TRY(sl_words_find(source.text, arena, &grid->source.words, error));
    SL_TRY(sl_words_find(target.text, arena, &grid->target.words, error));
    return bound_words(grid, arena) && index_axis(&grid->source, arena) && index_axis(&grid->target, arena)
               ? SL_OK
               : sl_no_memory(error);
}

static void add_token_row(const sl_axis *source, const float *tokens, float *words) {
    for (int word = 0; word < source->words.count; word++)
        for (int token = source->tokens[word].start; token < source->tokens[word].end; token++)
            words[word] += tokens[token] * source->shares[token];
}

void sl_grid_pool(const sl_grid *grid, const float *matrix, float *words) {
    const sl_axis *source = &grid->source, *target = &grid->target;
    int width = source->words.count;
    for (int word = 0; word < target->words.count; word++) {
        float *row = words + (size_t)word * width;
        memset(row, 0, sizeof(float) * (size_t)width);
        int used = 0;
        for (int token = target->tokens[word].start; token < target->tokens[word].end; token++)
            if (target->shares[token] > 0) {
                add_token_row(source, matrix + (size_t)token * source->spelled.count, row);
                used++;
            }
        for (int i = 0; used > 1 && i < width; i++)
            row[i] /= (float)used;
    }
}

sl_word *sl_axis_words(const sl_axis *axis, sl_arena *arena) {
    sl_word *words = SL_NEW(arena, sl_word, axis->words.count);
    for (int i = 0; words && i < axis->words.count; i++) {
        sl_span span = axis->words.spans[i];
        words[i] = (sl_word){.text = {axis->spelled.text.bytes + span.start, (size_t)(span.end - span.start)},
                             .span = span,
                             .chunks = {axis->chunks[i], axis->last_chunks[i] + 1}};
    }
    return words;
}

sl_span sl_words_touched(sl_words words, sl_span bytes) {
    int first = sl_spans_after(words.spans, words.count, bytes.start);
    int end = sl_spans_after(words.spans, words.count, bytes.end);
    return (sl_span){
        first, end + (bytes.start < bytes.end && end < words.count && words.spans[end].start < bytes.end)};
}

sl_status sl_check_word_pairs(int source_words, int target_words, sl_error *error) {
    const int most = 4096 * 4096;
    if ((int64_t)source_words * target_words <= most)
        return SL_OK;
    return sl_fail(error, SL_TOO_LARGE,
                   "a sentence has %d words and its translation %d, and at most %d pairs of words can be "
                   "aligned; shorten it",
                   source_words, target_words, most);
}
