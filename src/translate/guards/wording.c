#include "translate/guards/wording.h"

#include "base/numbers.h"
#include "base/status.h"
#include "text/unicode.h"

enum {
    MOST_TEXTS = 4,
    FORMS = 5, /* of one text, by what stands before it */
    MOST_AVOIDED = 4,
    TELLING = 3,       /* bytes of a word's start, which tell it from most others */
    SHORTEST_RIVAL = 5 /* bytes; a shorter word that attends to the source term is likely its article */
};

static const float LEAST_SHARE = 0.25f, MAIN_SHARE = 0.5f;

typedef struct {
    const sl_written *written;
    const sl_tokenizer *tokenizer;
    sl_arena *arena;
    sl_wording *wordings;
    sl_ints *avoided;
    sl_steer *steer;
} builder;

static sl_span tokens_of(const sl_written *written, sl_span stretch) {
    return sl_tokens_touching(written->tokens.spans, written->tokens.count, 0, stretch);
}

static sl_ints copy_ids(builder *b, sl_span tokens) {
    int count = tokens.end - tokens.start;
    const int32_t *ids = b->written->tokens.ids + tokens.start;
    return (sl_ints){(const int32_t *)sl_arena_copy(b->arena, ids, (size_t)count * sizeof *ids), count};
}

static bool avoid(builder *b, sl_span word) {
    sl_span tokens = tokens_of(b->written, (sl_span){word.start, SL_MIN(word.end, word.start + TELLING)});
    if (tokens.start == tokens.end || b->steer->avoided_count == MOST_AVOIDED)
        return true;
    b->avoided[b->steer->avoided_count] = copy_ids(b, tokens);
    return b->avoided[b->steer->avoided_count++].values;
}

static sl_span word_at(sl_text text, sl_span token) {
    return (sl_span){
        sl_is_in_word(sl_char_at(text, token.start)) ? sl_skip_back(text, token.start, sl_is_in_word)
                                                     : token.start,
        sl_is_in_word(sl_char_before(text, token.end)) ? sl_skip(text, token.end, sl_is_in_word) : token.end};
}

/* Avoids the words that were written for those source tokens, and finds the first. */
static bool avoid_rivals(builder *b, sl_span columns, sl_span *first) {
    const sl_written *written = b->written;
    sl_span best = SL_NO_SPAN, last = SL_NO_SPAN;
    float most = LEAST_SHARE;
    for (int token = 0; written->attention && token < written->tokens.count; token++) {
        sl_span span = written->tokens.spans[token];
        if (span.start >= span.end || !sl_is_wordy(sl_char_at(written->text, span.start)))
            continue;
        sl_span word = word_at(written->text, span);
        float share = sl_written_share(written, token, columns);
        bool is_long = word.end - word.start >= SHORTEST_RIVAL;
        if (share + (is_long && share > LEAST_SHARE ? LEAST_SHARE : 0) > most) {
            most = share + (is_long ? LEAST_SHARE : 0);
            best = word;
        }
        if (share < MAIN_SHARE || !is_long || word.start == last.start)
            continue;
        *first = first->start < 0 ? word : *first;
        if (!avoid(b, last = word))
            return false;
    }
    if (first->start >= 0 || best.start < 0)
        return true;
    return avoid(b, *first = best);
}

/* The text's tokens after `lead`, which is tokenised with it and should not merge with it. None if they
 * cannot be had. */
static sl_status add_form(builder *b, const char *lead, sl_text text, int32_t after, sl_error *error) {
    const char *joined = sl_arena_printf(b->arena, "%s%.*s", lead, (int)text.length, text.bytes);
    if (!joined)
        return sl_no_memory(error);
    sl_tokens tokens;
    SL_TRY(sl_tokenizer_encode(b->tokenizer, (sl_text){joined, strlen(joined)}, b->arena, &tokens, error));
    int32_t edge = (int32_t)strcspn(lead, " ");
    int first = 0;
    while (edge && first < tokens.count && tokens.spans[first].end <= edge)
        first++;
    for (int i = first; i < tokens.count; i++)
        if (tokens.ids[i] == sl_tokenizer_unknown(b->tokenizer) || tokens.spans[i].start < edge)
            return SL_OK;
    if (first < tokens.count)
        b->wordings[b->steer->wording_count++] =
            (sl_wording){{tokens.ids + first, tokens.count - first}, after};
    return SL_OK;
}

/* A word has other tokens where no space stands before it: after an elision, a bracket or an ideograph. */
static sl_status add_forms(builder *b, sl_text text, sl_span wrong, sl_error *error) {
    const sl_written *written = b->written;
    UChar32 before = wrong.start > 0 ? sl_char_before(written->text, wrong.start) : ' ';
    SL_TRY(add_form(b, "1 ", text, -1, error));
    if (sl_is_unspaced(sl_char_at(text, 0)) || sl_is_unspaced(before))
        return add_form(b, "\"", text, -1, error);
    int previous = sl_is_space(before) ? -1 : tokens_of(written, wrong).start - 1;
    int32_t joiners[] = {sl_tokenizer_id(b->tokenizer, "'"), sl_tokenizer_id(b->tokenizer, "’"),
                         previous < 0 ? -1 : written->tokens.ids[previous]};
    for (int i = 0; i < SL_COUNT(joiners); i++)
        if (joiners[i] >= 0 && (i < 2 || (joiners[i] != joiners[0] && joiners[i] != joiners[1])))
            SL_TRY(add_form(b, "\"", text, joiners[i], error));
    return SL_OK;
}

static bool is_bare_space(const sl_written *written, int token) {
    sl_span span = written->tokens.spans[token];
    return span.start >= 0 && span.start == span.end;
}

/* Adds the token that followed the wrong words, so that the model takes up its sentence where it was. */
static bool bridge(builder *b, sl_wording *wording, int next) {
    int32_t *ids = SL_NEW(b->arena, int32_t, wording->ids.count + 1);
    if (!ids)
        return false;
    for (int i = 0; i < wording->ids.count; i++)
        ids[i] = wording->ids.values[i];
    if (next < b->written->tokens.count)
        ids[wording->ids.count++] = b->written->tokens.ids[next];
    wording->ids.values = ids;
    return true;
}

/* What an invention hangs on: the source words around the one that was written before it. */
static sl_span anchor_of(const sl_written *written, int token) {
    float share;
    int column = token < 0 ? -1 : sl_written_focus(written, token, &share);
    return column < 0 ? (sl_span){0, 0} : written->source_spans[column];
}

/* The texts, or nothing, go just where the model would begin the wrong words. */
static sl_status replace(builder *b, sl_wish wish, int32_t start, int *place, sl_error *error) {
    const sl_written *written = b->written;
    sl_span tokens = tokens_of(written, wish.wrong);
    if (tokens.start == tokens.end)
        return SL_OK;
    sl_span whole = {written->tokens.spans[tokens.start].start, written->tokens.spans[tokens.end - 1].end};
    tokens.start -= tokens.start > 0 && is_bare_space(written, tokens.start - 1);
    *place = tokens.start;
    int32_t cue[] = {tokens.start ? written->tokens.ids[tokens.start - 1] : start,
                     written->tokens.ids[tokens.start]};
    b->avoided[b->steer->avoided_count++] =
        (sl_ints){(const int32_t *)sl_arena_copy(b->arena, cue, sizeof cue), 2};
    b->steer->is_exact = true;
    bool is_spaced = whole.start == 0 || sl_is_space(sl_char_before(written->text, whole.start));
    for (int i = 0; i < SL_MIN(wish.text_count, MOST_TEXTS); i++) {
        const char *text =
            sl_arena_printf(b->arena, "%.*s%.*s%.*s", SL_MAX(wish.wrong.start - whole.start, 0),
                            written->text.bytes + whole.start, (int)wish.texts[i].length, wish.texts[i].bytes,
                            SL_MAX(whole.end - wish.wrong.end, 0), written->text.bytes + wish.wrong.end);
        if (!text)
            return sl_no_memory(error);
        SL_TRY(add_form(b,
                        is_spaced                                             ? "1 "
                        : sl_is_wordy(sl_char_at(written->text, whole.start)) ? "\""
                                                                              : "a",
                        (sl_text){text, strlen(text)}, -1, error));
    }
    if (wish.source.start < 0 && tokens.end < written->tokens.count && whole.start >= wish.wrong.start &&
        whole.end <= wish.wrong.end) {
        b->wordings[b->steer->wording_count++] = (sl_wording){.after = -1};
        b->steer->source = anchor_of(written, tokens.start - 1);
    }
    for (int i = 0; i < b->steer->wording_count; i++)
        if (!bridge(b, &b->wordings[i], tokens.end))
            return sl_no_memory(error);
    return b->avoided[0].values ? SL_OK : sl_no_memory(error);
}

sl_status sl_wish_to_steer(sl_wish wish, const sl_written *written, const sl_tokenizer *tokenizer,
                           int32_t start, sl_arena *arena, sl_steer *steer, int *place, sl_error *error) {
    builder b = {written,
                 tokenizer,
                 arena,
                 SL_NEW(arena, sl_wording, MOST_TEXTS * FORMS + 1),
                 SL_NEW(arena, sl_ints, MOST_AVOIDED),
                 steer};
    *steer = (sl_steer){.source = wish.source, .wordings = b.wordings, .avoided = b.avoided};
    if (!b.wordings || !b.avoided)
        return sl_no_memory(error);
    if (wish.wrong.start >= 0)
        return replace(&b, wish, start, place, error);
    if (!avoid_rivals(&b, sl_written_columns(written, wish.source), &wish.wrong))
        return sl_no_memory(error);
    *place = wish.wrong.start < 0 ? 0 : tokens_of(written, wish.wrong).start;
    for (int i = 0; i < SL_MIN(wish.text_count, MOST_TEXTS); i++)
        SL_TRY(add_forms(&b, wish.texts[i], wish.wrong, error));
    if (wish.opening.length)
        SL_TRY(add_form(&b, "", wish.opening, start, error));
    return SL_OK;
}
