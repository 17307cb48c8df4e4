#include "translate/align/grid.h"

#include "base/status.h"
#include "text/spans.h"

#include <string.h>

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

static void number_chunks(sl_axis *axis) {
    const char *text = axis->spelled.text.bytes;
    int chunk = -1;
    for (int word = 0, at = 0; word < axis->words.count; word++) {
        for (; at <= axis->words.spans[word].start; at++)
            chunk += !is_ascii_space(text[at]) && (at == 0 || is_ascii_space(text[at - 1]));
        axis->chunks[word] = chunk;
    }
}

static sl_status create_axis(sl_spelled spelled, sl_arena *arena, sl_axis *axis, sl_error *error) {
    axis->spelled = spelled;
    SL_TRY(sl_words_find(spelled.text, arena, &axis->words, error));
    axis->tokens = SL_NEW(arena, sl_span, axis->words.count);
    axis->chunks = SL_NEW(arena, int, axis->words.count);
    axis->shares = SL_NEW(arena, float, spelled.count);
    if (!axis->tokens || !axis->chunks || !axis->shares)
        return sl_no_memory(error);
    for (int token = 0; token < spelled.count; token++)
        assign_token(axis, token);
    number_chunks(axis);
    return SL_OK;
}

sl_status sl_grid_create(sl_spelled source, sl_spelled target, sl_arena *arena, sl_grid *grid,
                         sl_error *error) {
    SL_TRY(create_axis(source, arena, &grid->source, error));
    return create_axis(target, arena, &grid->target, error);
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
