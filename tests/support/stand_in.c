#include "support/stand_in.h"

#include "base/numbers.h"
#include "text/spans.h"
#include "text/unicode.h"
#include "text/words.h"
#include "translate/format/tags.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    sl_stand_in_translator *translator;
    sl_arena *arena;
    const sl_markup *markup;
    sl_manner manner;
} job;

static void require(bool condition, const char *what) {
    if (condition)
        return;
    fprintf(stderr, "stand-in translator: %s\n", what);
    abort();
}

int sl_stand_in_below(sl_stand_in_translator *translator, int limit) {
    translator->seed = translator->seed * 1664525 + 1013904223;
    return (int)((translator->seed >> 8) % (uint32_t)limit);
}

static bool is_kept(const sl_markup *markup, int32_t at) {
    int next = sl_spans_after(markup->kept, markup->kept_count, at);
    return next < markup->kept_count && markup->kept[next].start <= at;
}

static const char *const MARKS[] = {"*",  "_", "`", "[",  "]",   "(",  "<b>", "&amp;", "&",
                                    "\\", "#", "|", "'",  "{",   "}",  "\"",  "!",     ":",
                                    "1.", "-", ">", "~~", "]]>", "\n", "===", "$"};

/* `origins` gets the place in the sentence of each byte. */
static sl_text reverse_words(const job *j, sl_span sentence, sl_buffer *origins) {
    const char *plain = j->markup->text.bytes;
    sl_buffer out = {0};
    int32_t nowhere = -1;
    for (int32_t end = sentence.end, start; end > sentence.start; end = start - 1) {
        for (start = end;
             start > sentence.start && (plain[start - 1] != ' ' || is_kept(j->markup, start - 1));)
            start--;
        if (j->manner == SL_PUNCTUATE && sl_stand_in_below(j->translator, 2)) {
            const char *mark = MARKS[sl_stand_in_below(j->translator, SL_COUNT(MARKS))];
            sl_buffer_printf(&out, "%s%s", *mark == '\n' && !out.length ? "" : mark,
                             *mark != '\n' && sl_stand_in_below(j->translator, 2) ? " " : "");
        }
        while (origins->length < out.length * sizeof nowhere)
            sl_buffer_append(origins, &nowhere, sizeof nowhere);
        for (int32_t at = start; at < end; at++) {
            char c = !is_kept(j->markup, at) ? (char)toupper((unsigned char)plain[at])
                     : j->manner == SL_LOSE  ? 'Z'
                                             : plain[at];
            sl_buffer_append(origins, &(int32_t){at - sentence.start}, sizeof at);
            sl_buffer_append(&out, &c, 1);
        }
        sl_buffer_puts(&out, start > sentence.start ? " " : "");
    }
    sl_text target = {sl_arena_copy(j->arena, out.bytes, out.length), out.length};
    sl_buffer_free(&out);
    return target;
}

static sl_word *find_words(const job *j, sl_text text, int *count) {
    sl_words found;
    sl_error error;
    require(sl_words_find(text, j->arena, &found, &error) == SL_OK, "no words");
    sl_word *words = SL_NEW(j->arena, sl_word, found.count);
    for (int i = 0; i < found.count; i++)
        words[i] = (sl_word){.span = found.spans[i], .plain = sl_slice(text, found.spans[i])};
    *count = found.count;
    return words;
}

static sl_alignment *link_words(const job *j, sl_text source, sl_text target, const int32_t *origins) {
    require(origins, "no origins");
    sl_alignment *a = SL_NEW(j->arena, sl_alignment, 1);
    a->source_words = find_words(j, source, &a->source_word_count);
    a->target_words = find_words(j, target, &a->target_word_count);
    a->candidates = SL_NEW(j->arena, sl_link, (size_t)a->source_word_count * (size_t)a->target_word_count);
    for (int s = 0; s < a->source_word_count; s++)
        for (int t = 0; t < a->target_word_count; t++)
            if (j->manner == SL_SCRAMBLE
                    ? sl_stand_in_below(j->translator, 3) == 0
                    : origins[a->target_words[t].span.start] == a->source_words[s].span.start)
                a->candidates[a->candidate_count++] = (sl_link){.source = s, .target = t, .weight = 1};
    return a;
}

static void check_spans(const sl_tagged *tagged, sl_text target) {
    for (int32_t at = 0; (size_t)at < target.length; at++) {
        if (!isalpha((unsigned char)target.bytes[at]))
            continue;
        sl_span span = sl_tagged_span(tagged, (sl_span){at, at + 1});
        require(span.start < span.end && (size_t)span.end <= tagged->text.length &&
                    (span.end > span.start + 1 || tagged->text.bytes[span.start] == target.bytes[at] ||
                     tagged->text.bytes[span.start] == '#'),
                "a span does not lead to its letter");
    }
}

static void add_sentence(const job *j, sl_span sentence, sl_buffer *out) {
    sl_text source = sl_slice(j->markup->text, sentence);
    sl_buffer origins = {0};
    bool is_linked = j->manner != SL_COPY && j->manner != SL_MUTTER;
    sl_text target = is_linked              ? reverse_words(j, sentence, &origins)
                     : j->manner == SL_COPY ? source
                                            : SL_TEXT("HM");
    sl_alignment *alignment = is_linked && j->manner != SL_UNALIGNED
                                  ? link_words(j, source, target, (const int32_t *)origins.bytes)
                                  : NULL;
    sl_buffer_free(&origins);
    sl_tagged tagged;
    sl_error error;
    require(sl_tags_place(j->markup, sentence, target, alignment, j->arena, &tagged, &error) == SL_OK,
            "no tags placed");
    check_spans(&tagged, target);
    sl_buffer_append(out, tagged.text.bytes, tagged.text.length);
}

/* The blocks that lie in `plain`. */
static sl_text translate_part(const job *j, sl_piece_range part, sl_span plain) {
    const sl_markup *markup = j->markup;
    sl_buffer out = {0};
    sl_span before = SL_NO_SPAN;
    for (int i = 0; i < markup->block_count; i++) {
        sl_span block = markup->blocks[i];
        for (int32_t start = block.start, end; start >= plain.start && start < SL_MIN(block.end, plain.end);
             start = end + 1) {
            for (end = start;
                 end < block.end && (markup->text.bytes[end] != '|' || is_kept(markup, end) ||
                                     markup->pieces[sl_markup_piece_at(markup, end)].kind != SL_PIECE_TEXT);)
                end++;
            sl_span sentence = sl_trim(markup->text, (sl_span){start, end});
            if (sentence.start == sentence.end)
                continue;
            sl_tags_gap(markup, part, before, sentence, &out);
            add_sentence(j, sentence, &out);
            before = sentence;
        }
    }
    sl_tags_gap(markup, part, before, SL_NO_SPAN, &out);
    sl_text text = {sl_arena_copy(j->arena, out.length ? out.bytes : "", out.length), out.length};
    sl_buffer_free(&out);
    return text;
}

sl_text sl_stand_in_translate(sl_stand_in_translator *translator, const sl_markup *markup, sl_manner manner) {
    job j = {translator, &translator->arena, markup, manner};
    for (int i = 0; i < markup->inset_count; i++)
        markup->insets[i].translation = translate_part(&j, markup->insets[i].pieces, markup->insets[i].plain);
    int32_t end = markup->inset_count ? markup->insets[0].plain.start : (int32_t)markup->text.length;
    return translate_part(&j, markup->body, (sl_span){0, end});
}
