#include "calibrate/corpus.h"

#include "base/buffer.h"
#include "base/status.h"
#include "text/spans.h"
#include "text/unicode.h"

#include <assert.h>
#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MOST_FILE_BYTES = 64 << 20,
    CHUNK = 1 << 16,
    MOST_DIGITS = 6
};

/* Each without the spaces, or byte order mark, at its ends. */
typedef struct {
    sl_text text;
    sl_spans spans;
} lines;

static sl_status read_file(const char *path, sl_arena *arena, sl_text *text, sl_error *error) {
    FILE *file = fopen(path, "re");
    if (!file)
        return sl_fail(error, SL_IO, "cannot open %s: %s", path, strerror(errno));
    sl_buffer bytes = {.ceiling = MOST_FILE_BYTES + CHUNK};
    for (char *room; !feof(file) && !ferror(file) && (room = sl_buffer_reserve(&bytes, CHUNK));)
        sl_buffer_commit(&bytes, fread(room, 1, CHUNK, file));
    sl_status status = SL_OK;
    if (ferror(file))
        status = sl_fail(error, SL_IO, "cannot read %s: %s", path, strerror(errno));
    else if (bytes.length > MOST_FILE_BYTES)
        status = sl_fail(error, SL_TOO_LARGE, "%s is larger than %d MiB; a few hundred lines are enough",
                         path, MOST_FILE_BYTES >> 20);
    else if (bytes.failed || !(text->bytes = sl_arena_copy(arena, bytes.bytes, bytes.length)))
        status = sl_no_memory(error);
    text->length = bytes.length;
    sl_buffer_free(&bytes);
    fclose(file);
    return status;
}

static sl_status read_lines(const char *path, sl_arena *arena, lines *out, sl_error *error) {
    *out = (lines){0};
    SL_TRY(read_file(path, arena, &out->text, error));
    const char *bytes = out->text.bytes;
    for (int32_t start = 0, end; (size_t)start < out->text.length;
         start = end + 1 + !strncmp(bytes + end, "\r\n", 2)) {
        end = start + (int32_t)strcspn(bytes + start, "\r\n");
        if (((size_t)end < out->text.length && !bytes[end]) ||
            !sl_is_utf8(sl_slice(out->text, (sl_span){start, end})))
            return sl_fail(error, SL_INVALID, "%s, line %d: this is not UTF-8 text; save the file as UTF-8",
                           path, out->spans.count + 1);
        if (!sl_spans_add(&out->spans, arena, sl_trim(out->text, (sl_span){start, end})))
            return sl_no_memory(error);
    }
    return SL_OK;
}

static sl_text line_at(const lines *file, int index) {
    assert(index >= 0 && index < file->spans.count && file->spans.spans);
    return sl_slice(file->text, file->spans.spans[index]);
}

static int filled_lines(const lines *file) {
    int count = 0;
    for (int i = 0; i < file->spans.count; i++)
        count += line_at(file, i).length > 0;
    return count;
}

static sl_corpus_pair split_pair(sl_text line, int number) {
    const char *bars = memmem(line.bytes, line.length, "|||", 3);
    const char *separator = bars ? bars : memchr(line.bytes, '\t', line.length);
    if (!separator)
        return (sl_corpus_pair){.line = number, .source = line};
    int32_t at = (int32_t)(separator - line.bytes);
    return (sl_corpus_pair){
        .line = number,
        .source = sl_slice(line, sl_trim(line, (sl_span){0, at})),
        .target = sl_slice(line, sl_trim(line, (sl_span){at + (bars ? 3 : 1), (int32_t)line.length}))};
}

static bool has_third_column(sl_text line) {
    sl_text target = split_pair(line, 0).target;
    const char *separator = memmem(line.bytes, line.length, "|||", 3) ? "|||" : "\t";
    return target.bytes && memmem(target.bytes, target.length, separator, strlen(separator));
}

static int count_words(sl_text text) {
    int count = 0;
    for (size_t at = 0; at < text.length; at++)
        count += !isspace((unsigned char)text.bytes[at]) &&
                 (at == 0 || isspace((unsigned char)text.bytes[at - 1]));
    return count;
}

static bool parse_index(sl_text line, int32_t *at, int *index) {
    int32_t start = *at;
    for (*index = 0; *at - start < MOST_DIGITS && sl_is_one_of(sl_char_at(line, *at), "0123456789"); ++*at)
        *index = *index * 10 + line.bytes[*at] - '0';
    return *at > start;
}

static bool parse_link(sl_text line, int32_t *at, sl_gold_link *link) {
    if (!parse_index(line, at, &link->source) || !sl_is_one_of(sl_char_at(line, *at), "-pP?"))
        return false;
    link->sure = line.bytes[(*at)++] == '-';
    return parse_index(line, at, &link->target) &&
           ((size_t)*at == line.length || sl_is_space(sl_char_at(line, *at)));
}

static void sort_links(sl_gold *gold) {
    qsort(gold->links, (size_t)gold->count, sizeof(sl_gold_link), sl_gold_compare);
    int kept = 0;
    for (int i = 0; i < gold->count; i++) {
        if (kept > 0 && sl_gold_compare(&gold->links[kept - 1], &gold->links[i]) == 0)
            gold->links[kept - 1].sure |= gold->links[i].sure;
        else
            gold->links[kept++] = gold->links[i];
    }
    gold->count = kept;
}

static sl_status parse_gold(const char *path, int number, sl_text line, sl_arena *arena, sl_gold *gold,
                            sl_error *error) {
    if (!(gold->links = SL_NEW(arena, sl_gold_link, line.length / 3 + 1)))
        return sl_no_memory(error);
    for (int32_t at = 0; (size_t)at < line.length;) {
        if (sl_is_space(sl_char_at(line, at)))
            sl_char_next(line, &at);
        else if (!parse_link(line, &at, &gold->links[gold->count++]))
            return sl_fail(
                error, SL_INVALID,
                "%s, line %d: link %d is malformed; write 1-2 for a sure link and 1p2 for a possible one",
                path, number, gold->count);
    }
    sort_links(gold);
    return SL_OK;
}

/* The first pair that has a link outside its words when they count from `base`, or NULL. */
static const sl_corpus_pair *first_misfit(const sl_corpus *corpus, int base) {
    for (const sl_corpus_pair *pair = corpus->pairs; pair < corpus->pairs + corpus->count; pair++) {
        int sources = count_words(pair->source), targets = count_words(pair->target);
        for (const sl_gold_link *link = pair->gold.links; link < pair->gold.links + pair->gold.count; link++)
            if (link->source < base || link->target < base || link->source >= sources + base ||
                link->target >= targets + base)
                return pair;
    }
    return NULL;
}

static sl_status count_from_zero(sl_corpus *corpus, sl_error *error) {
    const sl_corpus_pair *misfits[] = {first_misfit(corpus, 0), first_misfit(corpus, 1)};
    if (!corpus->gold_base && !misfits[0] && !misfits[1])
        return sl_fail(error, SL_INVALID,
                       "the links in %s could count from 0 or from 1; say which with --gold-base",
                       corpus->gold_path);
    /* Where neither fits, the one that holds for longer points to the faulty line. */
    int base = corpus->gold_base ? corpus->gold_base[0] == '1'
                                 : misfits[0] && (!misfits[1] || misfits[1] > misfits[0]);
    if (misfits[base])
        return sl_fail(error, SL_INVALID,
                       "%s: counting from %d, a link lies outside the %d and %d words of %s, line %d; links "
                       "are source-target, over words split on ASCII spaces",
                       corpus->gold_path, base, count_words(misfits[base]->source),
                       count_words(misfits[base]->target), corpus->text_path, misfits[base]->line);
    for (const sl_corpus_pair *pair = corpus->pairs; pair < corpus->pairs + corpus->count; pair++)
        for (sl_gold_link *link = pair->gold.links; link < pair->gold.links + pair->gold.count; link++)
            link->source -= base, link->target -= base;
    return SL_OK;
}

/* An empty gold line is a pair with no links, unless the files match only with their empty lines left out. */
static sl_status read_gold(sl_corpus *corpus, sl_arena *arena, sl_error *error) {
    lines gold;
    SL_TRY(read_lines(corpus->gold_path, arena, &gold, error));
    int filled = filled_lines(&gold), used = 0;
    bool skip_empty = filled == corpus->count;
    for (int i = 0, index = -1; i < corpus->count; i++) {
        sl_corpus_pair *pair = &corpus->pairs[i];
        if (!pair->target.bytes)
            return sl_fail(error, SL_INVALID,
                           "%s, line %d: gold links need a pair; write `source ||| target`",
                           corpus->text_path, pair->line);
        index = skip_empty ? index + 1 : pair->line - 1;
        while (skip_empty && index < gold.spans.count && line_at(&gold, index).length == 0)
            index++;
        if (index >= gold.spans.count) {
            used = -1;
            break;
        }
        SL_TRY(parse_gold(corpus->gold_path, index + 1, line_at(&gold, index), arena, &pair->gold, error));
        used += pair->gold.count > 0;
    }
    if (used != filled || filled == 0)
        return sl_fail(error, SL_INVALID,
                       "%s has %d pairs, but %s has %d lines of links; they must match line for line",
                       corpus->text_path, corpus->count, corpus->gold_path, filled);
    return count_from_zero(corpus, error);
}

sl_status sl_corpus_read(sl_corpus *corpus, sl_arena *arena, sl_error *error) {
    lines text;
    SL_TRY(read_lines(corpus->text_path, arena, &text, error));
    if (!(corpus->pairs = SL_NEW(arena, sl_corpus_pair, text.spans.count)))
        return sl_no_memory(error);
    for (int i = 0; i < text.spans.count; i++) {
        if (has_third_column(line_at(&text, i)))
            return sl_fail(error, SL_INVALID,
                           "%s, line %d: there are more than two columns; keep the source and the target",
                           corpus->text_path, i + 1);
        if (line_at(&text, i).length > 0)
            corpus->pairs[corpus->count++] = split_pair(line_at(&text, i), i + 1);
    }
    if (corpus->count == 0)
        return sl_fail(error, SL_INVALID, "%s has no sentences; write one on each line", corpus->text_path);
    return corpus->gold_path ? read_gold(corpus, arena, error) : SL_OK;
}
