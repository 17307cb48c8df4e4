#include "translate/pivot/unchanged.h"

#include "base/status.h"
#include "text/offsets.h"
#include "text/unicode.h"
#include "translate/review/risks.h"

static sl_status review_copy(const sl_request *request, sl_sentence *sentence, sl_arena *arena,
                             sl_error *error) {
    sl_review *review = sentence->review = SL_NEW(arena, sl_review, 1);
    sl_ruler ruler;
    if (!review || !sl_ruler_create(sentence->source.text, request->offsets, 0, arena, &ruler))
        return sl_no_memory(error);
    SL_TRY(sl_risks_of_copy(sentence->source.text, arena, review, error));
    for (int word = 0; word < review->source_word_count; word++)
        review->source_words[word].span = review->target_words[word].span =
            sl_ruler_measure(&ruler, review->source_words[word].span);
    return SL_OK;
}

sl_status sl_leave_unchanged(const sl_request *request, const sl_item *item, sl_arena *arena,
                             sl_result *result, sl_error *error) {
    if (!sl_is_utf8(item->text))
        return sl_fail(error, SL_INVALID, "text is not valid UTF-8");
    sl_sentence *sentence = SL_NEW(arena, sl_sentence, 1);
    sl_warning *warning = SL_NEW(arena, sl_warning, 1);
    float *no_logprobs = SL_NEW(arena, float, 0);
    sl_text text = {sl_arena_copy(arena, item->text.bytes, item->text.length), item->text.length};
    if (!sentence || !warning || !no_logprobs || !text.bytes)
        return sl_no_memory(error);
    *warning =
        (sl_warning){"same_language", "the text is in the target language already, and was left as it is"};
    sl_side side = {.text = text, .span = {0, sl_length_in(request->offsets, text)}};
    *sentence = (sl_sentence){.source = side,
                              .best = {.target = side, .finish = SL_FINISH_COPIED},
                              .warnings = warning,
                              .warning_count = 1};
    sentence->best.target.logprobs = no_logprobs;
    if (item->spans.values) {
        size_t bytes = sizeof(sl_span) * (size_t)item->spans.count;
        result->projected =
            (sl_span_list){(sl_span *)sl_arena_copy(arena, item->spans.values, bytes), item->spans.count};
        if (!result->projected.values)
            return sl_no_memory(error);
    }
    result->translation = text;
    result->sentences = sentence;
    result->sentence_count = 1;
    return request->review ? review_copy(request, sentence, arena, error) : SL_OK;
}
