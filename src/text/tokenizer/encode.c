/* Text to tokens: added words are cut out first, and the tokenizer's own model cuts what lies between. */
#include "text/tokenizer/internal.h"

#include <string.h>
#include <unicode/utf8.h>

static sl_status encode_between(const sl_tokenizer *tokenizer, sl_text text, sl_span range,
                                const sl_added *before, const sl_added *after, sl_token_list *list) {
    sl_span bare = sl_token_span_tidy(text, range);
    bool eat_start = before && before->eats_right, eat_end = after && after->eats_left;
    if (range.start == range.end || ((eat_start || eat_end) && bare.start == bare.end))
        return SL_OK;
    range = (sl_span){eat_start ? bare.start : range.start, eat_end ? bare.end : range.end};
    return (tokenizer->spm ? sl_pieces_encode : sl_bpe_encode)(tokenizer, text, range, list);
}

static sl_status encode_all(const sl_tokenizer *tokenizer, sl_text text, sl_token_list *list) {
    const sl_added *before = NULL;
    int32_t length = (int32_t)text.length, done = 0;
    for (int32_t at = 0; tokenizer->added.length && at < length;) {
        const sl_added *added = sl_added_match(tokenizer, (sl_text){text.bytes + at, (size_t)(length - at)});
        if (!added) {
            at++;
            continue;
        }
        SL_TRY(encode_between(tokenizer, text, (sl_span){done, at}, before, added, list));
        done = at + (int32_t)strlen(added->text);
        if (!sl_token_list_add(list, added->id, (sl_span){at, done}))
            return SL_NO_MEMORY;
        at = done;
        before = added;
    }
    return encode_between(tokenizer, text, (sl_span){done, length}, before, NULL, list);
}

/* Where one character becomes several pieces, SentencePiece gives it to the last alone; here they share it.
 */
static sl_span place(const sl_tokenizer *tokenizer, sl_text text, int32_t id, sl_span span) {
    span = sl_token_span_tidy(text, span);
    if (tokenizer->spm && span.start == span.end && span.end < (int32_t)text.length &&
        strcmp(tokenizer->pieces[id].text.bytes, SL_SPACE_MARK) != 0) {
        sl_span shared = sl_token_span_tidy(text, (sl_span){span.start, span.start + 1});
        if (shared.start < shared.end)
            return shared;
    }
    return span;
}

static sl_status publish(const sl_tokenizer *tokenizer, sl_text text, const sl_token_list *list,
                         sl_arena *arena, sl_tokens *tokens) {
    int count = (int)(list->ids.length / sizeof(int32_t));
    int32_t *ids = SL_NEW(arena, int32_t, count);
    sl_span *spans = ids ? SL_NEW(arena, sl_span, count) : NULL;
    if (!spans)
        return SL_NO_MEMORY;
    for (int i = 0; i < count; i++) {
        ids[i] = ((const int32_t *)list->ids.bytes)[i];
        spans[i] = place(tokenizer, text, ids[i], ((const sl_span *)list->spans.bytes)[i]);
    }
    *tokens = (sl_tokens){count, ids, spans};
    return SL_OK;
}

sl_status sl_tokenizer_encode(const sl_tokenizer *tokenizer, sl_text text, sl_arena *arena, sl_tokens *tokens,
                              sl_error *error) {
    *tokens = (sl_tokens){0};
    if (text.length > SL_TOKENIZER_MAX_TEXT)
        return sl_fail(error, SL_TOO_LARGE,
                       "text: %zu bytes is more than the %zu that can be tokenised at once", text.length,
                       SL_TOKENIZER_MAX_TEXT);
    sl_token_list list = {.ids.budget = arena->budget, .spans.budget = arena->budget};
    sl_status status = encode_all(tokenizer, text, &list);
    if (status == SL_OK)
        status = publish(tokenizer, text, &list, arena, tokens);
    sl_buffer_free(&list.ids);
    sl_buffer_free(&list.spans);
    if (status == SL_TOO_LARGE)
        return sl_fail(error, SL_TOO_LARGE,
                       "text has more than the %d tokens that can be tokenised at once; send it in parts",
                       SL_TOKENIZER_MAX_TOKENS);
    if (status == SL_BAD_MODEL)
        return sl_fail(error, SL_BAD_MODEL, "the model's SentencePiece file cannot tokenise this text");
    return status == SL_OK ? SL_OK : sl_no_memory(error);
}
